package shell

import (
	"strings"

	"jig/assets"
)

// The built-in files are read where they lie, by a reader for the plain TOML
// that they keep to: decoding git's entry in full would cost a hook more than
// all the rest. A test holds this reader to what go-toml makes of every entry.

const (
	programStart = "[[program]]\nname = "
	ruleHeader   = "[[program.rule]]"
)

// builtInProgram returns the built-in entry for a name, or nil.
func builtInProgram(name string) *program {
	for file := range assets.Commands {
		for from := 0; ; {
			i := indexOfWord(file[from:], name)
			if i < 0 {
				break
			}
			from += i + len(name)
			// The name counts if the string around it is an entry's first.
			before := strings.TrimRight(file[:strings.LastIndexByte(file[:from], '"')+1], `"`)
			if strings.HasSuffix(before, programStart) {
				var own rule
				rest := readSection(file[len(before)-len("name = "):], &own)
				return &program{settings: own.settings, builtInRules: rest}
			}
		}
	}
	return nil
}

// allRules yields a program's rules in order. Each is valid until the next.
func (p *program) allRules(yield func(rule) bool) {
	for _, r := range p.rules {
		if !yield(r) {
			return
		}
	}
	var r rule
	for text := p.builtInRules; strings.HasPrefix(text, ruleHeader); {
		r.when, r.settings = r.when[:0], r.settings[:0]
		if text = readSection(text[len(ruleHeader):], &r); !yield(r) {
			return
		}
	}
}

// readSection reads keys into r, and returns the text from the next header on.
func readSection(text string, r *rule) string {
	for text != "" && text[0] != '[' {
		if text[0] == '#' || text[0] == '\n' {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		var name, value string
		name, text, _ = strings.Cut(text, " = ")
		if key(name) == keyWhen {
			text = readPatterns(text, r)
			continue
		}
		value, text = readValue(text)
		r.settings = append(r.settings, setting{key(name), value})
	}
	return text
}

func readPatterns(text string, r *rule) string {
	text, isList := strings.CutPrefix(text, "[")
	for text != "" {
		switch text[0] {
		case ']':
			return text[1:]
		case ' ', '\n', ',':
			text = text[1:]
		default:
			var pattern string
			pattern, text = readValue(text)
			if r.when = append(r.when, pattern); !isList {
				return text
			}
		}
	}
	return text
}

// readValue reads a string in any quotes, or a number up to the end of its line.
func readValue(text string) (value, rest string) {
	start, end := 0, "\n"
	if strings.HasPrefix(text, `"""`) {
		start, end = 3, `"""`
	} else if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, `'`) {
		start, end = 1, text[:1]
	}
	value, rest, _ = strings.Cut(text[start:], end)
	return value, rest
}
