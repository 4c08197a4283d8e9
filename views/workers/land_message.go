package workers

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
	"jig/views/ui"
)

// commitForm asks for a commit's message, on the way to a landing.
type commitForm struct {
	landing     *landDialog
	title, verb string
	text        *ui.Field
	// try may be slow. If it succeeds, then follows.
	try    func(message string) error
	then   func(message string) tea.Cmd
	busy   bool
	err    error
	status []string
	// consent keeps the key that opened the form from also submitting it.
	consent consent
}

func (d *landDialog) ask(title, verb, message string, try func(string) error, then func(string) tea.Cmd) {
	f := &commitForm{landing: d, title: title, verb: verb, text: ui.NewField("What does the change do?", true), try: try, then: then}
	f.resize(d.pane.dialogBox().Inner())
	f.text.Set(ui.CleanLines(message))
	f.consent.unsettle(d.pane.Now())
	d.pane.dialog = f
}

func (f *commitForm) keys() []ui.Key {
	return []ui.Key{
		ui.Bind(action.Submit, f.verb, f.consent.to(f.landing.pane, f, f.submit)).Unless(f.busy, "It is under way.").Unless(f.text.Value() == "", "Type a message first."),
		ui.Do(action.Cancel, "back", f.landing.back),
		ui.Do(action.Newline, "new line", func() { f.text.Update(tea.PasteMsg{Content: "\n"}) }),
	}
}

func (f *commitForm) submit() tea.Cmd {
	message := f.text.Value()
	f.busy, f.err = true, nil
	return func() tea.Msg {
		err := f.try(message)
		return done(func(p *Pane) tea.Cmd {
			f.busy, f.err = false, err
			switch {
			case p.dialog == f && err == nil:
				return f.then(message)
			case p.dialog == f:
				return nil
			case p.dialog == f.landing && err == nil: // its plan is out of date
				return f.landing.load()
			}
			return ui.Send(ui.Outcome("", err))
		})
	}
}

func (f *commitForm) field() *ui.Field { return f.text }

func (f *commitForm) resize(size ui.Size) {
	t, height := f.landing.pane.Theme, max(min(size.Height/2, 14), 1)
	f.text.Resize(min(size.Width, 100), height)
	var status []string
	if f.busy {
		status = ui.Prose(t.Dim, "Working…", size.Width)
	} else if f.err != nil {
		status = t.Code(t.Bad, f.err.Error(), size.Width)
	}
	if room := size.Height - height - 1; len(status) > room && room > 2 { // a hook's output matters most at its end
		status = slices.Concat(status[:2], status[len(status)-room+2:])
	}
	f.status = status
}

func (f *commitForm) view(ui.Size) (string, []string) {
	return f.title, ui.Paragraphs(f.text.View(f.landing.pane.Theme), f.status)
}
