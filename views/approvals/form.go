package approvals

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// form walks through an agent's questions, one at a time.
type form struct {
	questions []models.Question
	// replies holds one for each question before the present one.
	replies []string
	// cursor is an option, or one past the last for an answer in one's own words.
	cursor int
	ticked []bool
	own    *ui.Field
}

func newForm(questions []models.Question) *form {
	f := &form{questions: questions}
	f.begin()
	return f
}

func (f *form) question() models.Question { return f.questions[len(f.replies)] }

func (f *form) begin() { f.cursor, f.own, f.ticked = 0, nil, make([]bool, len(f.question().Options)) }

// chosen is the ticked options, or else the one under the cursor.
func (f *form) chosen() []string {
	var labels []string
	for i, option := range f.question().Options {
		if f.ticked[i] || i == f.cursor && !slices.Contains(f.ticked, true) {
			labels = append(labels, option.Label)
		}
	}
	return labels
}

func (p *Pane) formKeys(later, back ui.Key) []ui.Key {
	f := p.open.form
	q, verb := f.question(), "next"
	if len(f.replies) == len(f.questions)-1 {
		verb = "submit"
	}
	if f.own != nil {
		return []ui.Key{
			ui.Bind("enter", verb, func() tea.Cmd { return p.reply(append(f.chosen(), f.own.Value())) }).Unless(f.own.Value() == "", "Type an answer first."),
			ui.Bind("esc", "cancel", p.stopTyping),
		}
	}
	onOwn := f.cursor == len(q.Options)
	enter := ui.Bind("enter", verb, func() tea.Cmd { return p.reply(f.chosen()) })
	if onOwn {
		enter = ui.Do("enter", "type", func() { f.own = ui.NewField("Your answer", false) })
	}
	return append([]ui.Key{
		enter,
		ui.Do("space", "tick", func() { f.ticked[f.cursor] = !f.ticked[f.cursor] }).Unless(!q.Multi || onOwn, "Only one answer fits here."),
		ui.Do("down j", "choose", func() { f.cursor = min(f.cursor+1, len(q.Options)) }),
		ui.Do("up k", "choose the one above", func() { f.cursor = max(f.cursor-1, 0) }).HelpOnly(),
		ui.Do("left", "previous", func() {
			f.replies = f.replies[:len(f.replies)-1]
			f.begin()
		}).Unless(len(f.replies) == 0, "This is the first question."),
		ui.Bind("n", "decline", p.choose(models.Decline)), later, back,
	}, p.open.scroll.PageKeys()...)
}

// reply answers the present question, and submits the form after the last.
func (p *Pane) reply(labels []string) tea.Cmd {
	f := p.open.form
	replies := append(slices.Clone(f.replies), strings.Join(labels, ", "))
	if len(replies) == len(f.questions) {
		return p.answer(models.Answer{Choice: models.AllowOnce, Replies: replies})
	}
	f.replies = replies
	f.begin()
	p.open.scroll.Reset()
	return nil
}

// view returns the present question, and the lines that the cursor's option takes.
func (f *form) view(t *ui.Theme, width int) (lines []string, from, to int) {
	q := f.question()
	lines = ui.Prose(t.Dim, strings.TrimSuffix(fmt.Sprintf("Question %d of %d · %s", len(f.replies)+1, len(f.questions), q.Header), " · "), width)
	lines = append(append(lines, ui.Prose(t.Bold, q.Text, width)...), "")
	for i, option := range append(slices.Clone(q.Options), models.Option{Label: "Something else…"}) {
		mark, label := "  ", t.Plain
		if i == f.cursor {
			mark, label, from = t.Accent.Paint("▶ "), t.Title, len(lines)
		}
		if q.Multi && i < len(q.Options) {
			mark += map[bool]string{true: "[x] ", false: "[ ] "}[f.ticked[i]]
		}
		text := ui.Prose(label, option.Label, width-ui.Width(mark))
		if option.Description != "" {
			text = append(text, ui.Prose(t.Dim, option.Description, width-ui.Width(mark))...)
		}
		if lines = append(lines, ui.Hang(mark, text)...); i == f.cursor {
			to = len(lines)
		}
	}
	if f.cursor == 0 {
		from = 0
	}
	return lines, from, to
}
