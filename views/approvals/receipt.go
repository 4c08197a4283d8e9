package approvals

import (
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// receipt tells when a frame has reached the terminal, however slow the link or
// the machine. A terminal's reply to a query comes in line with the keys, so
// every key that was pressed on an earlier frame arrives before it.
type receipt struct {
	// due counts the replies to wait for. One query is out at a time.
	due int
	// heard is set once the terminal has replied. Some never do.
	heard bool
}

// trips is two because a query may be written just ahead of the frame. The one
// after its reply cannot be.
const trips = 2

var query = tea.Raw(ansi.RequestPrimaryDeviceAttributes)

// request asks for a receipt for the next frame.
func (r *receipt) request() tea.Cmd {
	if r.due > 0 {
		r.due = trips + 1 // the query that is out says nothing of this frame
		return nil
	}
	r.due = trips
	return query
}

func (r *receipt) reply() tea.Cmd {
	if r.heard, r.due = true, max(r.due-1, 0); r.due == 0 {
		return nil
	}
	return query
}

// forget stops waiting for a reply that may have gone to another program.
func (r *receipt) forget() { r.due = 0 }

func (r *receipt) awaited() bool { return r.heard && r.due > 0 }
