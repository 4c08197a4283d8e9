package workers

import (
	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// messageForm asks for a message to a worker. Its text is kept until delivered.
type messageForm struct {
	pane   *Pane
	worker models.Worker
	text   *ui.Field
	// message is what is being answered.
	message string
	ui.Scroll
	drawnAt ui.Size
}

func (p *Pane) openMessage(w models.Worker) tea.Cmd {
	if p.drafts.messages[w.ID] == nil {
		p.drafts.messages[w.ID] = &messageForm{pane: p, worker: w, text: ui.NewField("What should it know?", true)}
	}
	f := p.drafts.messages[w.ID]
	p.dialog, f.worker, f.message, f.drawnAt = f, w, "", ui.Size{}
	if !hasMessage(w) {
		return nil
	}
	return func() tea.Msg {
		message, _ := p.engine.Message(w.ID) // the detail reports the same fault
		return done(func(*Pane) tea.Cmd {
			f.message, f.drawnAt = message, ui.Size{}
			return nil
		})
	}
}

func (f *messageForm) keys() []ui.Key {
	return []ui.Key{
		ui.Bind(action.Submit, "send", f.send).Unless(f.text.Value() == "", "Type a message first."),
		ui.Do(action.Cancel, "close", func() { f.pane.dialog = nil }),
		ui.Do(action.Newline, "new line", func() { f.text.Update(tea.PasteMsg{Content: "\n"}) }),
	}
}

func (f *messageForm) send() tea.Cmd {
	p, w, text := f.pane, f.worker, f.text.Value()
	p.dialog = nil
	delete(p.drafts.messages, w.ID)
	return tea.Sequence(ui.Send(ui.Notice{Text: "Sending to " + w.Name + "…"}), func() tea.Msg {
		err := p.engine.Send(p.Ctx, w.ID, text)
		return done(func(p *Pane) tea.Cmd {
			if err != nil && p.drafts.messages[w.ID] == nil {
				p.drafts.messages[w.ID] = f
			}
			return ui.Send(ui.Outcome("Sent to "+w.Name+".", err))
		})
	})
}

func (f *messageForm) field() *ui.Field { return f.text }

func (f *messageForm) resize(size ui.Size) {
	if size == f.drawnAt {
		return
	}
	f.drawnAt = size
	said := messageLines(f.pane.Theme, f.worker, f.message, size.Width)
	height := min(size.Height, 10)
	if len(said) > 0 {
		height = min(max(size.Height/4, 1), 6)
	}
	f.text.Resize(min(size.Width, 100), height)
	f.Set(said, size.Height-height-1)
	f.By(len(said))
}

func (f *messageForm) view(ui.Size) (string, []string) {
	return "Message to " + f.worker.Name, ui.Paragraphs(f.View(f.pane.Theme), f.text.View(f.pane.Theme))
}
