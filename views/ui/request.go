package ui

import (
	"slices"
	"strings"

	"jig/models"
)

// Look is a request's preview, as far as it has come.
type Look struct {
	models.Preview
	Loaded bool
	Err    error
}

// Wants says in a few words what a request is for.
func Wants(r models.Request, look Look) string {
	switch {
	case look.Summary != "":
		return "wants to " + look.Summary
	case r.Plan:
		return "wants to go on with this plan"
	case len(r.Asks) > 0 && r.Asks[0].Action != "":
		return "wants to run " + r.Asks[0].Action
	default:
		return "wants to use " + r.Tool
	}
}

// Request draws all that a person needs to decide: the call, the parts that ask
// and why, and the preview. Nothing is cut; the caller scrolls.
func (t *Theme) Request(r models.Request, look Look, width int) []string {
	head := Prose(t.Bold, Wants(r, look), width)
	if r.Warning != "" {
		head = append(head, t.Warnings([]string{r.Warning}, width)...)
	}
	var causes []string
	whole := r.Subject != ""
	for _, ask := range r.Asks {
		if ask.Part != "" {
			causes = append(causes, Hang(t.Warn.Paint("▸ "), t.Code(t.Warn, ask.Part, width-2))...)
			whole = whole && ask.Part != strings.TrimSpace(r.Subject)
		}
		causes = append(causes, Hang("  ", Prose(t.Plain, Because(ask), width-2))...)
	}
	var subject []string
	switch {
	case whole && r.Tool == models.ToolBash:
		subject = slices.Concat(Prose(t.Dim, "The whole command:", width), Hang("$ ", t.Code(t.Plain, r.Subject, width-2)))
	case whole:
		head = append(head, Hang(t.Warn.Paint("▸ "), t.Code(t.Warn, r.Subject, width-2))...)
	}
	for _, q := range r.Questions {
		causes = append(causes, Hang(t.Warn.Paint("? "), Prose(t.Plain, q.Text, width-2))...)
	}
	return Paragraphs(append(head, causes...), subject, t.look(look, width))
}

// Because says why a part asks, without quoting it again, and names the rule or gate that says so.
func Because(f models.Finding) string {
	reason := strings.TrimLeft(strings.TrimPrefix(f.Reason, "`"+f.Part+"`"), ", ")
	if reason != f.Reason && !strings.HasPrefix(reason, "in ") {
		reason = "asks because it " + reason
	}
	reason = strings.Replace(reason, "is an external write", "changes something outside its worktree", 1)
	if f.Source == models.FromRule || f.Source == models.FromGate {
		reason += " (" + f.Origin + ")"
	}
	return reason
}

func (t *Theme) look(look Look, width int) []string {
	switch {
	case !look.Loaded:
		return Prose(t.Dim, "Working out what it would do…", width)
	case look.Err != nil:
		return t.Warnings([]string{"No preview: " + look.Err.Error() + ". You can still decide."}, width)
	default:
		return t.Preview(look.Preview, width)
	}
}

// Preview draws a preview, the most telling things first.
func (t *Theme) Preview(p models.Preview, width int) []string {
	return Paragraphs(t.Warnings(p.Warnings, width), t.Markdown(p.Page, min(width, 100)), t.Commits(p.Commits, width), t.Facts(p.Facts, width), t.Diff(p.Diff, width))
}
