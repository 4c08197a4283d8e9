package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"

	"mvdan.cc/sh/v3/syntax"
)

// The files that a start-up file sources are found without running it. No parser
// takes all of zsh and fish, so this reads a statement at a time and ignores what it
// does not know. It takes every branch, so a variable has a list of possible values.

const (
	maxStartupFiles = 2000
	// maxGuessed is how many files a path with an unknown part may stand for.
	maxGuessed = 16

	// firstFiles are those that shells read by themselves. Zsh's come after ~/.zshenv, which may set ZDOTDIR.
	firstFiles = `. ~/.{profile,bash_profile,bash_login,bashrc,bash_aliases,zshenv,kshrc,cshrc,tcshrc,xprofile} $BASH_ENV
		. {~,$ZDOTDIR}/.z{shenv,profile,shrc,login}
		. $__fish_config_dir/{fish_variables,conf.d/*.fish,config.fish,functions/*.fish} ${XDG_CONFIG_HOME:-~/.config}/environment.d/*.conf`
	// prefixes are the words that another statement follows.
	prefixes = " { ! if then elif else do and or begin export local typeset declare readonly builtin command emulate sh zsh-defer bass "
)

// startupReader follows the start-up files.
type startupReader struct {
	home      string
	variables map[string][]string
	// loaders holds, for each function that sources its argument, the paths that it sources.
	loaders map[string][]string
	// texts and stamps are the result. settled is unset if a file was too new for its stamp to be trusted.
	texts   map[string]string
	stamps  map[string]uint64
	settled bool

	disk   disk
	parser *syntax.Parser
	// file is being read, and function is the last that it began.
	file, function string
}

// newStartupReader takes only a few variables from env, so that its result holds for every process of the user's.
func newStartupReader(s Spec, env environment) *startupReader {
	r := &startupReader{
		home: s.Home, variables: map[string][]string{"HOME": {s.Home}}, loaders: map[string][]string{},
		texts: map[string]string{}, stamps: map[string]uint64{}, settled: true, disk: disk{},
	}
	for name := range strings.FieldsSeq("ZDOTDIR XDG_CONFIG_HOME XDG_DATA_HOME BASH_ENV DOTFILES ZSH ZSH_CUSTOM") {
		if value := env.get(name); filepath.IsAbs(value) {
			r.variables[name] = []string{value}
		}
	}
	r.variables["__fish_config_dir"] = s.inConfig(env, "fish")
	return r
}

func (r *startupReader) readAll() {
	r.parser = syntax.NewParser(syntax.Variant(syntax.LangZsh))
	r.read(firstFiles)
}

// ownPath matches how fish and zsh name the running file, where the parser would not see it.
var ownPath = chars.Pattern(`(\(dirname )?\(status (?:(dirname)|[\w-]+)\)\)?|\$0((?::[AaPh])+)`)

// respelled returns a script in the forms that read knows.
func respelled(text string) string {
	text = strings.NewReplacer("\ufeff", "", "\\\r\n", " ", "\\\n", " ", "\r", "\n", "${(%):-%x}", "${0}", "${(%):-%N}", "${0}").Replace(text)
	if !anyOf(strings.Contains, text, "(status ", "$0:") {
		return text
	}
	return ownPath().ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(found, "dirname") {
			return "${0:h}"
		}
		return "${0" + ownPath().FindStringSubmatch(found)[3] + "}"
	})
}

func (r *startupReader) read(text string) {
	for before := ""; text != ""; {
		text = strings.TrimLeft(text, " \t\n;&|()\\")
		word := text[:indexOrEnd(text, " \t\n;&|()=")]
		rest := text[len(word):]
		switch {
		case strings.HasPrefix(word, "#"):
			text = rest[indexOrEnd(rest, "\n"):]
		case word != "" && (word[0] == '-' || strings.Contains(prefixes, " "+word+" ")):
			text, before = rest, word
		default:
			// As in `export $(cat FILE)`, where "$" is a statement of its own.
			if (word == "cat" || word == "grep") && (before == "export" || before == "eval") {
				word = "source"
			}
			r.statement(word, rest)
			if text = rest[indexOrEnd(rest, "\n;&|()"):]; strings.Trim(word, `"`) != "$" {
				before = word
			}
		}
	}
}

func indexOrEnd(text, marks string) int {
	if i := strings.IndexAny(text, marks); i >= 0 {
		return i
	}
	return len(text)
}

// statement acts on one that starts with word. rest is the rest of the file.
func (r *startupReader) statement(word, rest string) {
	line := strings.TrimLeft(rest[:indexOrEnd(rest, "\n")], " \t")
	next, after := line[:indexOrEnd(line, " \t(")], strings.TrimLeft(line[indexOrEnd(line, " \t("):], " \t")
	switch {
	case strings.HasPrefix(rest, "=("):
		r.assign(strings.TrimSuffix(word, "+"), r.words(rest[2:], maxValues))
	case strings.HasPrefix(rest, "="):
		r.assign(word, r.words(line[1:], 1))
	case word == "set" && strings.HasPrefix(next, "-"):
		r.statement(word, after)
	case word == "set":
		r.assign(next, r.words(after, maxValues))
	case word == "for" || word == "foreach":
		r.variables[next] = r.words(strings.TrimPrefix(strings.TrimPrefix(after, "in "), "("), maxValues)
	case word == "function":
		r.function = next
	case strings.HasPrefix(line, "()"):
		r.function = word
	case word == ":":
		r.words(line, 1)
	case word == "alias":
		r.read(strings.Trim(line[indexOrEnd(line, "="):], `='"`))
	case word == "source" || word == ".":
		for _, pattern := range r.words(line, maxValues) {
			r.source(pattern)
		}
	case r.loaders[word] != nil:
		for _, pattern := range substituted(r.loaders[word], argument, r.words(line, maxValues)) {
			r.source(pattern)
		}
	}
}

func (r *startupReader) assign(name string, values []string) {
	r.variables[name] = distinct(append(values, r.variables[name]...))
}

// source reads the files in home that a pattern matches, and one elsewhere that it names in full.
func (r *startupReader) source(pattern string) {
	if strings.Contains(pattern, argument) {
		r.loaders[r.function] = distinct(append(r.loaders[r.function], pattern))
		return
	}
	dir, name := filepath.Split(filepath.Clean(pattern))
	guessed := strings.Contains(pattern, unknown)
	// No guess is worth a search of home, or of several levels of folders.
	top, _, _ := strings.Cut(strings.TrimPrefix(dir+name, r.home+"/"), "/")
	if !filepath.IsAbs(dir) || strings.Count(dir, unknown) > 1 || top == "**" || strings.Contains(top, unknown) && strings.Trim(top, "."+unknown) == "" {
		return
	}
	pattern = strings.ReplaceAll(dir+name, unknown, "*")
	if _, done := r.stamps[pattern]; done || strings.Contains(pattern, "*") && !within(r.disk.find(dir).path, r.home) && !within(pattern, r.home) {
		return
	}
	paths, stamp, settled := filesMatching(pattern, time.Now())
	if guessed && len(paths) > maxGuessed {
		return
	}
	r.stamps[pattern], r.settled = stamp, r.settled && settled
	for _, path := range paths {
		if _, done := r.texts[path]; done || len(r.texts) >= maxStartupFiles {
			continue
		}
		if text, ok := r.disk.read(path); ok {
			outer := r.file
			r.texts[path], r.file = text, path
			r.read(respelled(text))
			r.file = outer
		}
	}
}

// filesMatching returns the files that a pattern matches, a stamp of them all, and whether they had settled by now.
func filesMatching(pattern string, now time.Time) (paths []string, stamp uint64, settled bool) {
	const deepest = 4
	if stampOf, err := fspath.StampOf(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
		if err != nil {
			return nil, 0, true
		}
		return []string{pattern}, stampOf.Hash(), stampOf.SettledBy(now)
	}
	settled = true
	for depth := range deepest {
		for _, path := range globbed(strings.Replace(pattern, "/**/", strings.Repeat("/*", depth)+"/", 1)) {
			if found, err := fspath.StampOf(path); err == nil && found.Mode&syscall.S_IFMT == syscall.S_IFREG {
				paths, stamp, settled = append(paths, path), fspath.Mix(stamp, found.Hash()), settled && found.SettledBy(now)
			}
		}
		if !strings.Contains(pattern, "/**/") {
			break
		}
	}
	return paths, stamp, settled
}

// globbed is filepath.Glob, but as in a shell a star passes over hidden names, such as .git.
func globbed(pattern string) (paths []string) {
	if !strings.ContainsAny(pattern, "*?[") || fspath.Exists(pattern) {
		return []string{pattern}
	}
	name := filepath.Base(pattern)
	for _, dir := range globbed(filepath.Dir(pattern)) {
		if !strings.ContainsAny(name, "*?[") {
			paths = append(paths, filepath.Join(dir, name))
			continue
		}
		for _, entry := range firstEntries(dir, maxStartupFiles) {
			if matches(entry.Name(), name) && (name[0] == '.' || entry.Name()[0] != '.') {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(paths)
	return paths
}
