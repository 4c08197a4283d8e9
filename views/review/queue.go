package review

import tea "charm.land/bubbletea/v2"

// queue calls the engine one job at a time, in the order of the keys. So a mark
// is stored before the next one, before a reload, and before a landing asks what is unread.
type queue struct {
	waiting []job
	busy    bool
}

// A job runs in Update when its turn comes, and returns its slow part, which
// must leave the pane alone. What that returns runs in Update again.
type (
	job      func() slowPart
	slowPart func() finished
	finished func() tea.Cmd
)

func (q *queue) add(j job) { q.waiting = append(q.waiting, j) }

func (q *queue) start() tea.Cmd {
	if q.busy || len(q.waiting) == 0 {
		return nil
	}
	slow := q.waiting[0]()
	q.waiting, q.busy = q.waiting[1:], true
	return func() tea.Msg { return slow() }
}

func (q *queue) finish(rest finished) tea.Cmd {
	q.busy = false
	return rest()
}

// then runs last in Update, once all that was asked for before it is done.
func (q *queue) then(last finished) {
	q.add(func() slowPart { return func() finished { return last } })
}
