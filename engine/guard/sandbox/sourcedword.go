package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/chars"

	"mvdan.cc/sh/v3/syntax"
)

// The package expand gives a word one value and knows none of zsh's modifiers.
// Here a word has all its possible values, and a glob stays a pattern.

const (
	maxValues = 64
	// These stand in a value for what only running would tell, and for a function's argument.
	unknown, argument = "\x00", "\x01"
)

// words returns the values of the first few words of a text, up to the first thing that is no word.
func (r *startupReader) words(text string, most int) (values []string) {
	var words []*syntax.Word
	for word, err := range r.parser.WordsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		if words = append(words, word); len(words) == most {
			break
		}
	}
	for _, word := range words {
		values = append(values, r.values(word)...)
	}
	return distinct(values)
}

// group matches a glob's qualifier or alternatives in zsh, and a command in fish.
var group = chars.Pattern(`\([^()]*\)`)

func (r *startupReader) values(word *syntax.Word) []string {
	if word == nil {
		return []string{""}
	}
	syntax.SplitBraces(word)
	// A variable goes in last, so that it has the same value each time that the word has it.
	var names []string
	values := r.joined(word.Parts, &names)
	for _, name := range names {
		values = substituted(values, "\x02"+name+"\x02", r.variables[name])
	}
	for i, value := range values {
		if value == "~" || strings.HasPrefix(value, "~/") {
			value = r.home + value[1:]
		}
		if at := strings.LastIndexByte(value, '('); at > 0 && strings.HasSuffix(value, ")") && !strings.Contains(value[at:], "|") {
			value = value[:at]
		}
		if values[i] = value; strings.Contains(value, "(") {
			values[i] = group().ReplaceAllString(value, unknown)
		}
	}
	return values
}

func (r *startupReader) joined(parts []syntax.WordPart, names *[]string) []string {
	values := []string{""}
	for _, part := range parts {
		var longer []string
		ends := r.part(part, names)
		for _, start := range values {
			for _, end := range ends {
				longer = append(longer, start+end)
			}
		}
		values = distinct(longer)
	}
	return values
}

func (r *startupReader) part(part syntax.WordPart, names *[]string) (values []string) {
	switch part := part.(type) {
	case *syntax.Lit:
		return []string{strings.ReplaceAll(part.Value, `\`, "")}
	case *syntax.SglQuoted:
		return []string{part.Value}
	case *syntax.DblQuoted:
		return r.joined(part.Parts, names)
	case *syntax.BraceExp:
		for _, choice := range part.Elems {
			values = append(values, r.joined(choice.Parts, names)...)
		}
	case *syntax.CmdSubst:
		values = r.output(part)
	case *syntax.ParamExp:
		if part.Param != nil && part.Exp == nil && part.Modifiers == nil && len(r.variables[part.Param.Value]) > 0 {
			*names = append(*names, part.Param.Value)
			return []string{"\x02" + part.Param.Value + "\x02"}
		}
		values = r.parameter(part)
	}
	if len(values) == 0 {
		return []string{unknown}
	}
	return values
}

func (r *startupReader) parameter(p *syntax.ParamExp) (values []string) {
	switch {
	case p.Param == nil:
		values = r.values(&syntax.Word{Parts: []syntax.WordPart{p.NestedParam}})
	case p.Param.Value == "0" || p.Param.Value == "BASH_SOURCE":
		values = []string{r.file, r.disk.find(r.file).path}
	case listed("1 @ * argv", p.Param.Value):
		values = []string{argument}
	default:
		values = slices.Clone(r.variables[p.Param.Value])
	}
	for _, modifier := range p.Modifiers {
		switch modifier.Value {
		case "h":
			values = mapped(values, filepath.Dir)
		case "t":
			values = mapped(values, filepath.Base)
		}
	}
	if p.Exp == nil {
		return values
	}
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		return append(values, r.values(p.Exp.Word)...)
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if values = append(values, r.values(p.Exp.Word)...); p.Param != nil {
			r.assign(p.Param.Value, values)
		}
	case syntax.RemSmallSuffix:
		if r.values(p.Exp.Word)[0] == "/*" {
			return mapped(values, filepath.Dir)
		}
	}
	return values
}

// output returns what the few commands that name paths would print.
func (r *startupReader) output(c *syntax.CmdSubst) (values []string) {
	var call *syntax.CallExpr
	syntax.Walk(c, func(n syntax.Node) bool {
		if call == nil {
			call, _ = n.(*syntax.CallExpr)
		}
		return call == nil
	})
	if call == nil || len(call.Args) < 2 {
		return nil
	}
	switch last := call.Args[len(call.Args)-1]; call.Args[0].Lit() {
	case "dirname":
		return mapped(r.values(last), filepath.Dir)
	case "cd", "realpath", "readlink", "echo", "ls":
		return r.values(last)
	case "find":
		name := "*"
		if i := slices.IndexFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "-name" }); i > 0 && i+1 < len(call.Args) {
			name = r.values(call.Args[i+1])[0]
		}
		folder := slices.IndexFunc(call.Args[1:], func(w *syntax.Word) bool { return !strings.HasPrefix(w.Lit(), "-") })
		return mapped(r.values(call.Args[folder+1]), func(dir string) string { return dir + "/**/" + name })
	}
	return nil
}

func mapped(values []string, change func(string) string) []string {
	for i, value := range values {
		values[i] = change(value)
	}
	return values
}

// substituted returns each text with each of the values in the place of a mark.
func substituted(texts []string, mark string, values []string) (all []string) {
	for _, text := range texts {
		if !strings.Contains(text, mark) {
			all = append(all, text)
			continue
		}
		for _, value := range values {
			all = append(all, strings.ReplaceAll(text, mark, value))
		}
	}
	return distinct(all)
}

// distinct returns the first different values. It passes over what is too long for
// a path, since a variable such as PATH is built from itself again and again.
func distinct(values []string) (kept []string) {
	const longest = 512
	for _, value := range values {
		if len(value) > longest {
			value = unknown
		}
		if len(kept) < maxValues && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
