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
}

func (p *Pane) openMessage(w models.Worker) {
	if p.drafts.messages[w.ID] == nil {
		p.drafts.messages[w.ID] = &messageForm{pane: p, worker: w, text: ui.NewField("What should it know?", true)}
	}
	p.dialog = p.drafts.messages[w.ID]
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

func (f *messageForm) resize(size ui.Size) { f.text.Resize(min(size.Width, 100), min(size.Height, 10)) }

func (f *messageForm) view(ui.Size) (string, []string) {
	return "Message to " + f.worker.Name, f.text.View(f.pane.Theme)
}
