package gate

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jig/config"
	"jig/models"
)

// namesTool matches a rule's tool. Agents spell the built-in tools with
// capitals, and a rule that copies them must not silently match nothing.
func namesTool(pattern, tool string) bool {
	if strings.Contains(pattern, "*") {
		return glob(pattern, tool) || strings.HasPrefix(tool, "mcp__") && glob(plainName(pattern), plainName(tool))
	}
	if sameTool(pattern, tool) {
		return true
	}
	_, known := builtIn(tool)
	return known && strings.EqualFold(pattern, tool)
}

// sameTool knows that agents spell an MCP name in different ways.
func sameTool(a, b string) bool {
	return a == b || strings.HasPrefix(a, "mcp__") && strings.HasPrefix(b, "mcp__") && plainName(a) == plainName(b)
}

// plainName spells a name as the strictest agent does, which keeps only ASCII letters and digits. A pattern keeps its stars.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '_'
	}, name)
}

func covers(r *models.Rule, s *subject, c class) bool {
	return (r.Environment == "" || r.Environment == c.environment) &&
		(r.Effect == "" || r.Effect == c.effect) && namesTool(r.Tool, s.tool)
}

// matches reports whether a rule names the subject as it stands.
func matches(r *models.Rule, s *subject, c class) bool {
	return (r.Action == "" || r.Action == s.Action) && covers(r, s, c) &&
		(r.Command == "" || len(s.Argv) > 0 && globCommand(r.Command, s.joined)) &&
		(r.Decision != models.Allow || narrowEnough(r, s))
}

// matchesLoosely is the wider match of a rule that asks or denies. A rule against
// "git push" must also stop "git -C .. push" and "git push --force", and one
// against "git commit --no-verify" must stop "git commit -am wip -n".
func matchesLoosely(r *models.Rule, s *subject, c class) bool {
	if r.Decision == models.Allow || s.tool != models.ToolBash || !covers(r, s, c) {
		return false
	}
	return (r.Action == "" || strings.HasPrefix(s.Action+" ", r.Action+" ") || s.isSpellingOf(r.Action)) &&
		(r.Command == "" || s.isSpellingOf(r.Command))
}

// isSpellingOf reports whether a part is some spelling of a command pattern.
func (s *subject) isSpellingOf(pattern string) bool {
	if slices.ContainsFunc(s.otherSpellings(), func(command string) bool { return globCommand(pattern, command) }) {
		return true
	}
	// Claude Code's settings write "git push:*" for all that starts so.
	if start, ok := strings.CutSuffix(pattern, ":*"); ok && !strings.HasSuffix(start, ":*") && s.isSpellingOf(start) {
		return true
	}
	if program, _, _ := strings.Cut(pattern, " "); program == "*" || !s.Runs(program, glob) {
		return false
	}
	return s.Includes(slices.DeleteFunc(strings.Split(asWritten(pattern), argSep), func(word string) bool { return word == "*" }), glob)
}

// otherSpellings returns a part as written, as its action, and without its
// program's folder and global options.
func (s *subject) otherSpellings() []string {
	if s.spellings != nil {
		return s.spellings
	}
	action := strings.Fields(s.Action)
	s.spellings = []string{s.joined, asWritten(s.Text), strings.Join(action, argSep)}
	if len(s.Argv) == 0 {
		return s.spellings
	}
	words, rest := []string{path.Base(s.Argv[0])}, s.Argv[1:]
	s.spellings = append(s.spellings, strings.Join(append(words, rest...), argSep))
	for _, word := range action[min(1, len(action)):] {
		i := slices.Index(rest, word)
		if i < 0 || word[0] == '-' {
			break
		}
		words, rest = append(words, word), rest[i+1:]
	}
	s.spellings = append(s.spellings, strings.Join(append(words, rest...), argSep))
	return s.spellings
}

// asWritten puts argSep for each run of blanks that is not in quotes.
func asWritten(text string) string {
	var quote rune
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
		return quote == 0 && (r == ' ' || r == '\t')
	}), argSep)
}

// firstRule returns the first rule that matches, unless a stricter one before it
// matches it loosely. So the wider match never shadows a later deny.
func firstRule(rules []config.Rule, s *subject, c class) (found *config.Rule) {
	exactOnly := false
	for i := range rules {
		r := &rules[i]
		matched := matches(&r.Rule, s, c)
		if !matched && !matchesLoosely(&r.Rule, s, c) {
			continue
		}
		if c.unknown && !sameTool(r.Tool, s.tool) && (exactOnly || r.Decision == models.Allow) {
			exactOnly = true
			continue
		}
		if found == nil || r.Decision.Stricter(found.Decision) {
			found = r
		}
		if matched {
			break
		}
	}
	return found
}

// strictestRule returns the strictest rule that asks or denies, in any order.
func strictestRule(rules []config.Rule, s *subject, c class) (found *config.Rule) {
	for i := range rules {
		r := &rules[i]
		if r.Decision != models.Allow && (found == nil || r.Decision.Stricter(found.Decision)) &&
			(matches(&r.Rule, s, c) || matchesLoosely(&r.Rule, s, c)) {
			found = r
		}
	}
	return found
}
