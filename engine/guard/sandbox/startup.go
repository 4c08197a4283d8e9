package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/chars"

	"mvdan.cc/sh/v3/syntax"
)

// People export tokens in their shell's start-up files, from which a command
// would get back the variables that the sandbox drops.

// Unset returns the statement that drops the same variables again, after a shell's start-up files have run.
func (s Spec) Unset(env []string) string {
	var names []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); len(s.Lent) == 0 && syntax.ValidName(name) && dropped(name, value, s.Config.Env) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "unset " + strings.Join(names, " ") + "; "
}

// maxStartupFiles bounds what each command pays for a shell framework's many files.
const maxStartupFiles = 32

// sourced matches `. FILE` and `source FILE` for a file that is named from home.
var sourced = chars.Pattern(`(?:^|[\s;&])(?:\.|source)[ \t]+"?(?:~|\$HOME|\$\{HOME\})"?/([\w./-]+)["\s;]`)

// startupFiles lists those of bash and zsh, and the files in home that they source.
func (s Spec) startupFiles(seen disk, env environment) []string {
	paths := slices.Concat(below(cmp.Or(env.get("ZDOTDIR"), s.Home), ".zshenv", ".zprofile", ".zshrc"), below(s.Home, ".profile", ".bash_profile", ".bashrc"))
	for i := 0; i < len(paths); i++ {
		text, _ := seen.read(paths[i])
		for line := range strings.Lines(text + "\n") {
			if !anyOf(strings.Contains, line, ". ", "source") {
				continue
			}
			for _, match := range sourced().FindAllStringSubmatch(line, -1) {
				if path := filepath.Join(s.Home, match[1]); len(paths) < maxStartupFiles && !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

// addStartupFiles shows each of those without the assignments of such variables.
func (l *layout) addStartupFiles(env environment) {
	for _, path := range l.startupFiles(l.disk, env) {
		text, _ := l.disk.read(path)
		if shown := l.withoutSecrets(filepath.Base(path), text); shown != text {
			if standIn, err := l.standIn(shown); err == nil {
				l.rules = append(l.rules, rule{place: l.disk.find(path), kind: filtered, standIn: standIn})
			}
		}
	}
}

// withoutSecrets takes a script that it cannot parse one line at a time.
func (s Spec) withoutSecrets(name, text string) string {
	language := syntax.LangBash
	if strings.HasPrefix(name, ".z") || strings.HasSuffix(name, ".zsh") {
		language = syntax.LangZsh
	}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), "")
	if err != nil {
		lines := slices.Collect(strings.Lines(text))
		for i := 0; len(lines) > 1 && i < len(lines); i++ {
			lines[i] = s.withoutSecrets(name, lines[i])
		}
		return strings.Join(lines, "")
	}
	var assigned []*syntax.Assign
	syntax.Walk(file, func(n syntax.Node) bool {
		a, ok := n.(*syntax.Assign)
		if !ok || a.Name == nil || a.Value == nil || !dropped(a.Name.Value, text[a.Value.Pos().Offset():a.Value.End().Offset()], s.Config.Env) {
			return true
		}
		assigned = append(assigned, a)
		return false
	})
	for _, a := range slices.Backward(assigned) {
		text = text[:a.Pos().Offset()] + "JIG_HIDDEN=1" + text[a.End().Offset():]
	}
	return text
}
