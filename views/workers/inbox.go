package workers

import (
	"jig/models"
	"jig/models/action"
	"jig/views/ui"
	"time"

	tea "charm.land/bubbletea/v2"
)

// readAfter is how long a person must stay on a worker for its turn to count as read.
const readAfter = 1500 * time.Millisecond

// visit is a person's stay on a turn. A cursor that merely rests on a worker is
// none: its owner may be elsewhere.
type visit struct {
	worker string
	turn   int
	since  time.Time
}

// arrive follows each key or scroll in the pane.
func (p *Pane) arrive() {
	w, ok := p.table.current()
	if !ok || !w.Unread || p.table.filtering {
		p.visit = visit{}
	} else if p.visit.worker != w.ID || p.visit.turn != w.Turns {
		p.visit = visit{w.ID, w.Turns, p.Now()}
	}
}

// markRead reports a visit that has lasted.
func (p *Pane) markRead() tea.Cmd {
	v := p.visit
	if w, _ := p.table.current(); !p.shown || w.ID != v.worker || v.worker == "" {
		p.visit = visit{}
		return nil
	}
	if p.Now().Sub(v.since) < readAfter {
		return nil
	}
	p.visit = visit{}
	return func() tea.Msg {
		_ = p.engine.MarkRead(v.worker, v.turn) // it then stays unread
		return nil
	}
}

// nextKey goes round the workers that need a person.
func (p *Pane) nextKey() ui.Key {
	rows, next := p.table.rows, -1
	for step := len(rows); step > 0; step-- {
		if i := (p.table.cursor + step) % len(rows); rows[i].Urgency() < models.NeedsNobody {
			next = i
		}
	}
	return ui.Do(action.NextNeedy, "next for you", func() {
		p.table.move(next - p.table.cursor)
		p.detail.tab, p.detail.raw = screenTab, false
	}).Unless(next < 0, "No worker needs you.")
}

// hasMessage reports whether a worker's last turn has left something to read.
func hasMessage(w models.Worker) bool { return w.Said != "" }

// messageLines draws a worker's last message.
func messageLines(t *ui.Theme, w models.Worker, message string, width int) []string {
	width = min(width, 100)
	var trouble []string
	if w.Ending == models.EndedFailing {
		trouble = ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, "Its last command failed: "+w.Did, width-2))
	}
	return ui.Paragraphs(t.Markdown(message, width), trouble)
}

// replyBox stands under a message until the person starts to type.
func (p *Pane) replyBox(w models.Worker) []string {
	if !p.detail.subject.message || w.AgentState.Ended() {
		return nil
	}
	return []string{"", p.Theme.Frame.Paint("│ ") + p.Theme.Dim.Paint(p.Hint("Press %s to reply, or %s for its screen.", action.Message, action.Screen))}
}

// showScreen shows the first tab, and there turns from the message to the screen and back.
func (p *Pane) showScreen() {
	_, box := p.boxes()
	p.detail.raw = p.detail.subject.message && box.Width > 0
	p.showTab(screenTab)
}
