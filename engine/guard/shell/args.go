package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// arguments are a call's words, sorted into options and operands by the
// settings of its program.
type arguments struct {
	settings settings
	options  []option
	operands []word
	env      state
	stdin    string
	// ruled is set if a rule chose the settings.
	ruled bool
}

type option struct {
	name  string
	value word
	// valued is set if it has a value, and global if no operand precedes it.
	valued, global bool
	// run is set for a word such as -rf, whose letters are listed after it.
	run bool
}

func splitArguments(c call, s settings, stdin string) arguments {
	a := arguments{settings: s, env: c.env, stdin: stdin}
	stop, _ := strconv.Atoi(cmp.Or(s.get(keyRuns), s.get(keyStops), "0"))
	for rest := c.args[1:]; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		switch text := arg.text; {
		case text == "--":
			a.options = append(a.options, option{name: text})
			a.operands = append(a.operands, rest...)
			return a
		case len(text) > 1 && (text[0] == '-' || text[0] == '+' && list(s.get(keyValues)).has("+o")):
			rest = a.addOption(arg, rest)
		default:
			a.operands = append(a.operands, arg)
			if len(a.operands) == stop {
				a.operands = append(a.operands, rest...)
				return a
			}
		}
	}
	return a
}

// takesValue reports whether the word after an option belongs to it: it does if
// the option is listed as such, or is used as a selector.
func (a *arguments) takesValue(name string) bool {
	for _, s := range a.settings {
		switch {
		case s.key == keyValues, s.key == keyGlobal && len(a.operands) == 0:
		case s.key == keyDir && list(a.settings.get(keyGlobal)).has(name):
			continue
		case s.key.picks():
		default:
			continue
		}
		if !strings.Contains(s.value, name) {
			continue
		}
		for listed := range list(s.value).all() {
			if listed = strings.TrimSuffix(listed, "@"); listed == name || a.abbreviates(name, listed) {
				return true
			}
		}
	}
	return false
}

// means reports whether an option as given is one that the table's glob names.
func (a *arguments) means(given, glob string) bool {
	return matches(glob, given) || a.abbreviates(given, glob)
}

// abbreviates knows that git and the GNU tools take the start of a long option for all of it.
func (a *arguments) abbreviates(given, listed string) bool {
	letters, long := strings.CutPrefix(given, "--")
	if !long || !strings.HasPrefix(listed, given) {
		return false
	}
	shortest, _ := strconv.Atoi(a.settings.get(keyShortest))
	return shortest > 0 && len(letters) >= shortest
}

// takesAnyValue serves programs with too many options to list, whose "values"
// hold "--*": after the subcommand, a long option takes the plain word after it.
func (a *arguments) takesAnyValue(name string, rest []word) bool {
	return len(a.operands) > 0 && len(rest) > 0 && strings.HasPrefix(name, "--") &&
		!strings.HasPrefix(rest[0].text, "-") && list(a.settings.get(keyValues)).has("--*")
}

// addOption adds the options in arg, and returns the words that are left.
func (a *arguments) addOption(arg word, rest []word) []word {
	add := func(name string, value word, valued bool) {
		a.options = append(a.options, option{name: name, value: value, valued: valued, global: len(a.operands) == 0})
	}
	next := func(name string) []word {
		if len(rest) == 0 {
			add(name, word{}, false)
			return nil
		}
		add(name, rest[0], true)
		return rest[1:]
	}
	text := plain(arg.text)
	name, value, joined := strings.Cut(text, "=")
	if takes := a.takesValue(name) || a.takesAnyValue(name, rest); takes && !joined {
		return next(name)
	} else if takes || len(name) <= 2 || name[1] == '-' || a.settings.get(keyDashes) == "1" {
		add(name, arg.with(value), joined)
		return rest
	}
	// Programs mix runs of short options with long ones after a single dash, so
	// it is listed as both.
	add(name, arg.with(value), joined)
	a.options[len(a.options)-1].run = true
	const longestRun = 32
	for i := 1; i < min(len(text), longestRun) && text[i] != '='; i++ {
		short := text[:1] + text[i:i+1]
		switch {
		case !a.takesValue(short):
			add(short, word{}, false)
		case i+1 == len(text):
			return next(short)
		default:
			add(short, arg.with(text[i+1:]), true)
			return rest
		}
	}
	return rest
}

// has reports whether an option that matches the glob is given and is not
// switched off again.
func (a *arguments) has(glob string) bool {
	on := false
	for _, o := range a.options {
		if a.means(o.name, glob) {
			on = !o.valued || a.takesValue(o.name) || !list("false none 0").has(o.value.text)
		} else if negated, ok := strings.CutPrefix(o.name, "--no-"); ok && a.means("--"+negated, glob) {
			on = false
		}
	}
	return on
}

// pick returns the words that a key's selectors name.
func (a *arguments) pick(k key) (words []word) {
	for selector := range list(a.settings.get(k)).all() {
		switch {
		case selector == ".":
			words = append(words, literal("."))
		case selector == "stdin":
			if a.stdin != "" {
				words = append(words, word{a.stdin, "standard input"})
			}
		case selector[0] == '$':
			if value, ok := a.env.get(selector[1:]); ok {
				words = append(words, word{value, selector})
			}
		case selector[0] == '-':
			words = append(words, a.valuesOf(selector, k == keyDir)...)
		case selector == "@" || strings.HasSuffix(selector, "="):
			words = append(words, a.prefixed(selector)...)
		default:
			from, to, _ := span(selector, len(a.operands))
			words = append(words, a.operands[from:to]...)
		}
	}
	return words
}

// valuesOf returns an option's values. With a trailing "@" it returns the files
// that they name instead, as in "@body.json" and "photo=@a.png;type=image/png".
func (a *arguments) valuesOf(selector string, isDir bool) (words []word) {
	name, files := strings.CutSuffix(selector, "@")
	onlyGlobal := isDir && list(a.settings.get(keyGlobal)).has(name)
	for _, o := range a.options {
		if o.name != name && !a.abbreviates(o.name, name) || !o.valued || onlyGlobal && !o.global {
			continue
		}
		if !files {
			words = append(words, o.value)
		} else if file, ok := attached(o.value.text); ok {
			words = append(words, o.value.with(file))
		}
	}
	return words
}

// attached returns the file in a value such as "@body.json", "photo=@a.png" or "text=<a.txt".
func attached(text string) (file string, ok bool) {
	i := strings.IndexAny(text, "@<")
	if i < 0 || strings.ContainsAny(text[:i], " {\"/") || strings.Contains(strings.TrimSuffix(text[:i], "="), "=") {
		return "", false
	}
	file, _, _ = strings.Cut(text[i+1:], ";")
	return file, text[i] == '@' || strings.HasSuffix(text[:i], "=")
}

func (a *arguments) prefixed(prefix string) (words []word) {
	for _, operand := range a.operands {
		value, ok := strings.CutPrefix(operand.text, prefix)
		if prefix == "@" {
			value, ok = attached(operand.text)
		}
		if ok {
			words = append(words, operand.with(value))
		}
	}
	return words
}

// span returns the bounds of "2", "2..", "last" or "1..last-1" among n operands.
func span(selector string, n int) (from, to int, ok bool) {
	position := func(text string) (int, bool) {
		switch text {
		case "last":
			return n, true
		case "last-1":
			return n - 1, true
		}
		i, err := strconv.Atoi(text)
		return i, err == nil && i > 0
	}
	first, last, isRange := strings.Cut(selector, "..")
	if !isRange {
		last = first
	}
	from, okFrom := position(first)
	to, okTo := position(cmp.Or(last, "last"))
	if to = min(to, n); !okFrom || !okTo || from < 1 || from > to {
		return 0, 0, okFrom && okTo
	}
	return from - 1, to, true
}

func isSelector(text string) bool {
	_, _, isSpan := span(text, 0)
	return isSpan || slices.Contains([]string{".", "@", "stdin"}, text) ||
		len(text) > 1 && (text[0] == '-' || text[0] == '$' || strings.HasSuffix(text, "="))
}
