package shell

import (
	"slices"
	"strconv"
	"strings"
)

// invocation is a call of a program, with its words sorted by the table.
type invocation struct {
	program string
	args    arguments
}

// withInvocation calls run, and records call on each part that it emits. So a rule about a wrapper also matches what it wraps.
func (w *walker) withInvocation(call invocation, run func()) {
	outer := w.invocations
	call.program = programName(call.program)
	w.invocations = append(slices.Clip(outer), call)
	run()
	w.invocations = outer
}

// Runs reports whether the part, or a wrapper round it, is a call of a program. Its name is a pattern for match.
func (p Part) Runs(program string, match func(pattern, text string) bool) bool {
	program = programName(program)
	return slices.ContainsFunc(p.invocations, func(call invocation) bool { return match(program, call.program) })
}

// Includes reports whether the part, or a wrapper round it, does all that the
// words of a command say. It may have more options and operands, and have the
// options in another order or spelling. The words are patterns for match.
func (p Part) Includes(words []string, match func(pattern, text string) bool) bool {
	wanted := call{}
	for _, text := range words {
		wanted.args = append(wanted.args, literal(text))
	}
	return len(words) > 0 && slices.ContainsFunc(p.invocations, func(call invocation) bool {
		if !match(programName(words[0]), call.program) {
			return false
		}
		return call.args.includes(splitArguments(wanted, call.args.settings, ""), match)
	})
}

// programName drops a program's folder and version.
func programName(file string) string {
	name := strings.TrimSuffix(strings.ToLower(baseName(file)), ".exe")
	if short := strings.TrimRight(name, "0123456789.-"); short != "" {
		return short
	}
	return name
}

func (a *arguments) includes(wanted arguments, match func(pattern, text string) bool) bool {
	// The table may not know that an option takes a value, which is then an operand on one side only.
	var values []word
	for _, want := range wanted.options {
		found := want.run || want.name == "--"
		for _, o := range a.options {
			if !a.isSpelling(o.name, want.name, match) {
				continue
			}
			candidates := a.operands
			if o.valued {
				candidates, values = []word{o.value}, append(values, o.value)
			}
			found = found || !want.valued || slices.ContainsFunc(candidates, fitsPattern(want.value.text, match))
		}
		if !found {
			return false
		}
	}
	subcommands, _ := strconv.Atoi(a.settings.get(keySubcommands))
	if len(a.options) > 0 && a.options[0].global && !a.options[0].valued && a.settings.get(keyGlobal) == "" {
		subcommands = 0 // the first operand may be that option's value
	}
	rest := a.operands
	for n, want := range wanted.operands {
		switch i := slices.IndexFunc(rest, fitsPattern(want.text, match)); {
		case i == 0 || i > 0 && n >= subcommands:
			rest = rest[i+1:]
		case !slices.ContainsFunc(values, fitsPattern(want.text, match)):
			return false
		}
	}
	return true
}

func fitsPattern(pattern string, match func(pattern, text string) bool) func(word) bool {
	return func(a word) bool {
		return match(strings.TrimPrefix(pattern, "./"), strings.TrimPrefix(a.String(), "./"))
	}
}

// isSpelling reports whether the given option is the wanted one, under any of its names.
func (a *arguments) isSpelling(given, wanted string, match func(pattern, text string) bool) bool {
	if match(wanted, given) || a.means(given, wanted) {
		return true
	}
	for group := range list(a.settings.get(keySynonyms)).all() {
		names := strings.Split(group, "|")
		if slices.ContainsFunc(names, func(name string) bool { return match(wanted, name) }) &&
			slices.ContainsFunc(names, func(name string) bool { return a.means(given, name) }) {
			return true
		}
	}
	return false
}
