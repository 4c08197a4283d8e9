package admission

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/sys/chars"
	"jig/models"
	"jig/models/markdown"
)

// excerptLength is how many characters an event holds of a prompt, a command or a reply.
const excerptLength = 300

// title names the call for the timeline, without its arguments.
func (e *Event) title(action string) string {
	if e.Call.Path == "" {
		return cmp.Or(strings.Trim(action, "<>&|"), e.Call.Tool) // a redirection alone says too little
	}
	return e.Call.Tool + " " + e.relative(e.Call.Path)
}

func (e *Event) relative(path string) string {
	if rel, err := filepath.Rel(e.Worktree, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return chars.Clip(path, 200)
}

// entry is the call's event. Its detail is cleaned as the call's output would be, but
// for the secrets in files: the model was never shown those, and finding them would slow every call.
func (e *Event) entry(verdict models.Verdict) models.Event {
	entry := models.Event{Type: models.EventCall, Text: e.title(chars.Clip(verdict.Action, 64))}
	switch call := e.Call; {
	case e.Folder == "":
	case call.Plan != "":
		entry.Detail = "its plan, for your approval"
	case len(call.Questions) > 0:
		entry.Detail = excerpt(e.cleaner(false, nil), call.Questions[0].Text)
	case len(call.Changes) > 0:
		entry.Text = call.Tool + " " + e.relative(call.Changes[0].Path)
	case call.Command != "" || call.URL != "":
		entry.Detail = excerpt(e.cleaner(verdict.Mask, nil), cmp.Or(call.Command, call.URL))
	}
	return entry
}

// Excerpt returns the start of a text, redacted and on one line, or nothing if it cannot be cleaned.
func (e *Event) Excerpt(text string) string {
	if text == "" || e.Folder == "" {
		return ""
	}
	return excerpt(e.NewCleaner(false), text)
}

func excerpt(cleaner *mask.Cleaner, text string) string {
	text, _ = cleaner.Text(text)
	return chars.Clip(oneLine(text), excerptLength)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// EndTurn logs the end of a worker's turn, and keeps its last message.
func (e *Event) EndTurn() {
	entry := models.Event{Type: models.EventIdle, Text: e.Excerpt(e.Error), Background: e.Background}
	if e.Folder != "" && !e.Reminder && e.Error != agent.Interrupted {
		said, _ := e.NewCleaner(false).Text(strings.TrimSpace(e.Said)) // what cannot be redacted is left out
		_ = e.Folder.SaveMessage(said)
		entry.Detail, entry.Ending = chars.ClipStart(oneLine(said), excerptLength), models.EndedDone
		switch {
		case e.Error != "":
			entry.Ending = models.EndedInError
		case endsInQuestion(said):
			entry.Ending = models.EndedQuestion
		}
	}
	e.Log(entry)
}

var (
	// questionMark matches a question mark that ends a sentence, as one in an address does not.
	questionMark = chars.Pattern(`\S\?[*_"')”]*(\s|$)|\s\?$|[？؟]`)
	listItem     = chars.Pattern(`^\s*([-*+•]|\**\w{1,2}[.)]\**)\s`)
	blankLines   = chars.Pattern(`\n\s*\n`)
	codeSpans    = chars.Pattern("`[^`\n]*`")
)

// endsInQuestion reports whether the last paragraph asks something, or the
// one before it does and a list of choices follows. Code asks nothing.
func endsInQuestion(message string) bool {
	message = chars.ClipStart(message, 8<<10)
	prose := codeSpans().ReplaceAllString(markdown.Prose(message, true), "code")
	paragraphs := blankLines().Split(strings.TrimSpace(prose), -1)
	for _, paragraph := range slices.Backward(paragraphs) {
		if questionMark().MatchString(paragraph) {
			return true
		}
		if !listItem().MatchString(paragraph) {
			return false
		}
	}
	return false
}
