package app

import (
	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// quiet keeps from the program those ticks and snapshots that change nothing on
// the screen. Any message that reaches it wakes its renderer for half a second.
type quiet struct {
	*Model
	// frame is the view as of the last message.
	frame tea.View
}

// handled stands in for a message that the model has already had.
type handled struct{ cmd tea.Cmd }

func (q *quiet) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	switch msg.(type) {
	case ui.Tick, models.Snapshot:
		before := q.frame
		_, cmd := q.Update(msg)
		if cmd == nil && q.frame.Content == before.Content && q.frame.WindowTitle == before.WindowTitle {
			return nil
		}
		return handled{cmd}
	default:
		return msg
	}
}

// Init implements tea.Model.
func (q *quiet) Init() tea.Cmd {
	cmd := q.Model.Init()
	q.frame = q.Model.View()
	return cmd
}

// Update implements tea.Model.
func (q *quiet) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if done, ok := msg.(handled); ok {
		return q, done.cmd
	}
	_, cmd := q.Model.Update(msg)
	q.frame = q.Model.View()
	return q, cmd
}

// View implements tea.Model.
func (q *quiet) View() tea.View { return q.frame }
