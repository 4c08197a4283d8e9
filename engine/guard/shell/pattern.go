package shell

import (
	"slices"
	"strings"
)

// The terms of a pattern that are not globs.
const (
	skipTerm  = "..."
	endTerm   = "$"
	pipedTerm = "<piped"
	inputTerm = "<input"
	emptyTerm = "''"
)

// resolve sorts a call's words by the first rule that matches them.
func (w *walker) resolve(p *program, c call) arguments {
	size := 0
	for _, arg := range c.args {
		size += 2 + len(arg.text)/16
	}
	general := splitArguments(c, p.settings, w.stdin)
	size += wordCost * len(general.options) / 4
	for _, r := range p.rules {
		if !w.spend(wordCost + size*len(r.when)) {
			break
		}
		if !slices.ContainsFunc(r.when, c.mayFit) {
			continue
		}
		a := general
		if len(general.options) > 0 && slices.ContainsFunc(r.settings, changesSplit) {
			a = splitArguments(c, r.over(p.settings), w.stdin)
		}
		if slices.ContainsFunc(r.when, a.fits) {
			a.settings, a.ruled = r.over(p.settings), true
			return a
		}
	}
	return general
}

// mayFit cheaply rules out most patterns: those that start with a subcommand
// that is none of the call's words.
func (c call) mayFit(pattern string) bool {
	first, _, _ := strings.Cut(pattern, " ")
	if first[0] < 'a' || first[0] > 'z' || strings.IndexByte(first, '*') >= 0 {
		return true
	}
	return slices.ContainsFunc(c.args[1:], func(a word) bool { return strings.Contains(first, plain(a.text)) })
}

func changesSplit(s setting) bool {
	return s.key == keyValues || s.key == keyGlobal || s.key == keyDashes || s.key == keyRuns || s.key == keyStops ||
		s.key.picks() && strings.Contains(s.value, "-")
}

// fits reports whether the arguments match a pattern. Its plain terms match the
// operands in order; the others are conditions that hold anywhere.
func (a *arguments) fits(pattern string) bool {
	var terms []string
	for term := range strings.SplitSeq(pattern, " ") {
		condition, negated := strings.CutPrefix(term, "!")
		if len(condition) < 2 || !strings.ContainsAny(condition[:1], "-$<") {
			terms = append(terms, term)
		} else if a.holds(condition) == negated {
			return false
		}
	}
	return fitOperands(terms, a.operands)
}

func fitOperands(terms []string, operands []word) bool {
	for i, term := range terms {
		switch {
		case term == endTerm:
			return len(operands) == 0
		case term == skipTerm:
			for skipped := 0; skipped <= len(operands); skipped++ {
				if fitOperands(terms[i+1:], operands[skipped:]) {
					return true
				}
			}
			return false
		case len(operands) == 0:
			return false
		}
		globs, negated := strings.CutPrefix(term, "!")
		if matchesAny(globs, plain(operands[0].text)) == negated {
			return false
		}
		operands = operands[1:]
	}
	return true
}

// holds tests "-a|--all", "-X=GET|HEAD", "-X!=GET|HEAD", and the same forms for
// a variable. With "!=", some value must match none of the globs.
func (a *arguments) holds(condition string) bool {
	switch condition {
	case inputTerm:
		return a.stdin != ""
	case pipedTerm:
		return strings.HasPrefix(a.stdin, anything)
	}
	names, globs, valued := strings.Cut(condition, "=")
	names, differs := strings.CutSuffix(names, "!")
	accepts := func(value string) bool { return !valued || matchesAny(globs, plain(value)) != differs }
	for name := range strings.SplitSeq(names, "|") {
		var ok bool
		switch variable, isVariable := strings.CutPrefix(name, "$"); {
		case isVariable:
			value, set := a.env.get(variable)
			ok = set && accepts(value)
		case valued:
			ok = slices.ContainsFunc(a.options, func(o option) bool {
				return (o.name == name || a.abbreviates(o.name, name)) && accepts(o.value.text)
			})
		default:
			ok = a.has(name)
		}
		if ok {
			return true
		}
	}
	return false
}

func matchesAny(globs, text string) bool {
	for glob := range strings.SplitSeq(globs, "|") {
		if matches(glob, text) {
			return true
		}
	}
	return false
}

// matches reports whether all of text fits a glob in which only * is special.
func matches(glob, text string) bool {
	start, glob, starred := strings.Cut(glob, "*")
	if !starred {
		return start == text || start == emptyTerm && text == ""
	}
	text, ok := strings.CutPrefix(text, start)
	for ok {
		var piece string
		if piece, glob, starred = strings.Cut(glob, "*"); !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
