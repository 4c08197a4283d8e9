package approvals

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// form walks through an agent's questions, one at a time.
type form struct {
	pages []*formPage
	at    int
	// typing is set while the present page's own answer has the keys.
	typing bool
}

// formPage is one question, and all that was chosen and typed for it.
type formPage struct {
	models.Question
	// cursor is an option, or one past the last for an answer in one's own words.
	cursor int
	ticked []bool
	own    *ui.Field
}

func newForm(questions []models.Question) *form {
	f := &form{}
	for _, q := range questions {
		f.pages = append(f.pages, &formPage{Question: q, ticked: make([]bool, len(q.Options)), own: ui.NewField("Your answer", false)})
	}
	return f
}

func (f *form) page() *formPage { return f.pages[f.at] }

// reply is the ticked options, or else the one under the cursor, and any own words.
func (q *formPage) reply() string {
	var labels []string
	for i, option := range q.Options {
		if q.ticked[i] || i == q.cursor && !slices.Contains(q.ticked, true) {
			labels = append(labels, option.Label)
		}
	}
	if q.cursor == len(q.Options) {
		labels = append(labels, q.own.Value())
	}
	return strings.Join(labels, ", ")
}

func (p *Pane) formKeys(later, back ui.Key) []ui.Key {
	f := p.open.form
	q, turn := f.page(), "next"
	if f.at == len(f.pages)-1 {
		turn = "submit"
	}
	if f.typing {
		return []ui.Key{
			ui.Bind(action.Submit, turn, p.turnPage).Unless(q.own.Value() == "", "Type an answer first."),
			ui.Bind(action.Cancel, "cancel", p.stopTyping),
		}
	}
	enter, onOwn := ui.Bind(action.Choose, turn, p.turnPage), q.cursor == len(q.Options)
	if onOwn {
		enter = ui.Do(action.Choose, "type", func() { f.typing = true })
	}
	return append([]ui.Key{
		enter,
		ui.Do(action.Tick, "tick", func() { q.ticked[q.cursor] = !q.ticked[q.cursor] }).Unless(!q.Multi || onOwn, "Only one answer fits here."),
		ui.Do(action.Down, "choose", func() { q.cursor = min(q.cursor+1, len(q.Options)) }),
		ui.Do(action.Up, "choose the one above", func() { q.cursor = max(q.cursor-1, 0) }).HelpOnly(),
		ui.Do(action.Left, "previous", func() { f.at-- }).Unless(f.at == 0, "This is the first question."),
		ui.Bind(action.Decline, "decline", p.choose(models.Decline)), later, back,
	}, p.open.scroll.PageKeys()...)
}

// turnPage goes on to the next question, and submits the form after the last.
func (p *Pane) turnPage() tea.Cmd {
	f := p.open.form
	if f.at < len(f.pages)-1 {
		f.at, f.typing = f.at+1, false
		p.open.scroll.Reset()
		return nil
	}
	answer := models.Answer{Choice: models.AllowOnce}
	for _, q := range f.pages {
		answer.Replies = append(answer.Replies, q.reply())
	}
	return p.answer(answer)
}

// view returns the present question, and the lines that the cursor's option takes.
func (f *form) view(t *ui.Theme, width int) (lines []string, from, to int) {
	q := f.page()
	lines = ui.Prose(t.Dim, strings.TrimSuffix(fmt.Sprintf("Question %d of %d · %s", f.at+1, len(f.pages), q.Header), " · "), width)
	lines = append(append(lines, ui.Prose(t.Bold, q.Text, width)...), "")
	for i, option := range append(slices.Clone(q.Options), models.Option{Label: "Something else…"}) {
		mark, label := "  ", t.Plain
		if i == q.cursor {
			mark, label, from = t.Accent.Paint("▶ "), t.Title, len(lines)
		}
		if q.Multi && i < len(q.Options) {
			mark += map[bool]string{true: "[x] ", false: "[ ] "}[q.ticked[i]]
		}
		text := ui.Prose(label, option.Label, width-ui.Width(mark))
		if option.Description != "" {
			text = append(text, ui.Prose(t.Dim, option.Description, width-ui.Width(mark))...)
		}
		if lines = append(lines, ui.Hang(mark, text)...); i == q.cursor {
			to = len(lines)
		}
	}
	if q.cursor == 0 {
		from = 0
	}
	return lines, from, to
}
