package gate

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"jig/models"
)

// maxQuoted is how much of a part a reason quotes. Finding.Part has all of it.
const maxQuoted = 120

// reason says which part was judged, where it acts, and what it does.
func (c *evaluation) reason(s *subject, r ruling) string {
	text := s.tool
	switch {
	case s.Text != "":
		text = quoted(s.Text)
	case s.need:
		text = "this"
	case len(s.Files) > 0 && r.why != "":
		text = "the call" // Its tool is named for the verb that follows.
	case s.Action != "":
		text += " " + s.Action
	}
	if s.tool == models.ToolBash && s.Dir == "" {
		text += ", in a folder that is only known at run time,"
	} else if dir := c.fs.elsewhere(s.Dir); dir != "" {
		text += ", in " + dir + ","
	}
	text += " " + cmp.Or(r.why, r.describe())
	if r.why == "" && r.by.File != "" {
		text += " (by " + r.by.String() + ")"
	}
	switch {
	case r.source == models.FromSession:
		text += ", and was allowed for this session"
	case r.source == models.FromRule && r.decision == models.Ask:
		text += ", and a rule asks about it"
	case r.source == models.FromRule && r.decision == models.Allow:
		text += ", and a rule allows it"
	case r.source == models.FromRule:
		text += ", and a rule denies it"
	case r.why == "" && r.decision == models.Deny:
		text += ", which is never allowed"
	}
	return text
}

func (c class) describe() string {
	switch c.kind {
	case models.Local:
		return "is a local " + string(c.effect)
	case models.External:
		return "is an external " + string(c.effect)
	}
	verb := "writes to"
	if c.effect == models.Read {
		verb = "reads from"
	}
	if c.environment == string(c.kind) {
		return verb + " " + c.environment
	}
	return fmt.Sprintf("%s the %s environment %s", verb, c.kind, c.environment)
}

// quoted puts a part on one line, and says so if it cuts it.
func quoted(text string) string {
	end := min(len(text), maxQuoted)
	if i := strings.IndexByte(text[:end], '\n'); i >= 0 {
		end = i
	}
	if end == len(text) {
		return "`" + text + "`"
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("`%s` (and %d more characters)", text[:end], utf8.RuneCountInString(text[end:]))
}
