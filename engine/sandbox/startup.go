package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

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

func (s Spec) startupFiles(env environment) []string {
	return slices.Concat(below(cmp.Or(env.get("ZDOTDIR"), s.Home), ".zshenv", ".zprofile", ".zshrc"), below(s.Home, ".profile", ".bash_profile", ".bashrc"))
}

// addStartupFiles shows each of those without the assignments of such variables.
func (l *layout) addStartupFiles(env environment) {
	for _, path := range l.startupFiles(env) {
		text, _ := l.disk.read(path)
		if shown := l.withoutSecrets(filepath.Base(path), text); shown != text {
			if standIn, err := l.standIn(shown); err == nil {
				l.rules = append(l.rules, rule{place: l.disk.find(path), kind: filtered, standIn: standIn})
			}
		}
	}
}

// withoutSecrets leaves alone a script that it cannot parse.
func (s Spec) withoutSecrets(name, text string) string {
	language := syntax.LangBash
	if strings.HasPrefix(name, ".z") {
		language = syntax.LangZsh
	}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(text), "")
	if err != nil {
		return text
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
