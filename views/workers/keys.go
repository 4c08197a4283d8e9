package workers

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.dialog != nil:
		return p.dialog.keys()
	case p.table.filtering:
		return []ui.Key{
			ui.Do("enter", "keep filter", func() { p.setFiltering(false) }),
			ui.Do("esc", "clear", p.clearFilter),
			ui.Do("down", "next worker", func() { p.table.move(1) }).HelpOnly(),
			ui.Do("up", "previous worker", func() { p.table.move(-1) }).HelpOnly(),
		}
	case p.zoomed:
		return slices.Concat([]ui.Key{ui.Do("esc space", "back", func() { p.zoomed = false })}, p.workerKeys(), p.detail.scroll.Keys())
	default:
		return slices.Concat([]ui.Key{ui.Do("n", "new", p.openSpawn)}, p.workerKeys(), p.listKeys(), p.detail.scroll.PageKeys())
	}
}

// workerKeys act on the selected worker.
func (p *Pane) workerKeys() []ui.Key {
	w, ok := p.table.current()
	var request models.Request
	if ok {
		request, _ = p.request(w)
	}
	ended, notRunning := w.AgentState.Ended(), "It is not running; r resumes it."
	keys := []ui.Key{
		ui.Bind("a", "review request", func() tea.Cmd { return ui.Send(ui.Review{Request: request.ID}) }).
			Unless(ok && len(p.snapshot.Requests) == 0, "No request is waiting."),
		ui.Bind("enter", "attach", func() tea.Cmd { return p.attach(w) }).Unless(ended, notRunning),
		ui.Bind("r", "resume", func() tea.Cmd { return p.resume(w) }).Unless(ok && w.AgentState != models.Exited, "Only a worker that has exited can be resumed."),
		ui.Do("tab", "next view", func() { p.showTab((p.detail.tab + 1) % tabCount) }),
		ui.Do("d", "diff", func() { p.showTab(diffTab) }),
		ui.Do("m", "message", func() { p.openMessage(w) }).Unless(ended, notRunning),
		ui.Do("x", "remove", func() { p.confirmRemove(w) }),
		ui.Bind("o", "open PR", func() tea.Cmd { return p.openPull(*w.Pull) }).Unless(ok && w.Pull == nil, "It has no pull request."),
		ui.Do("p", "pull request: checks and comments", func() { p.showTab(pullTab) }).HelpOnly(),
		ui.Do("s", "screen", func() { p.showTab(screenTab) }).HelpOnly(),
		ui.Do("t", "timeline", func() { p.showTab(timelineTab) }).HelpOnly(),
		ui.Do("K", "stop the agent, keep its work", func() { p.confirmKill(w) }).Unless(ended, notRunning).HelpOnly(),
	}
	if _, detail := p.boxes(); detail.Width == 0 {
		keys[3] = ui.Do("space tab", "detail", func() { p.zoomed = true })
	}
	for i := range keys {
		keys[i] = keys[i].Unless(!ok, "There is no worker; n starts one.")
	}
	return keys
}

func (p *Pane) listKeys() []ui.Key {
	none := len(p.table.rows) == 0
	return []ui.Key{
		ui.Bind("l", "logs", p.openLog),
		ui.Do("/", "filter", func() { p.setFiltering(true) }).Unless(none && p.table.filterRows() == 0, "There is no worker to filter."),
		ui.Do("esc", "clear filter", p.clearFilter).Unless(p.table.filterRows() == 0, "There is no filter."),
		ui.Do("space", "give the detail the whole pane", func() { p.zoomed = true }).HelpOnly(),
		ui.Do("g", "all repositories, or this one", func() { p.scope.All = !p.scope.All }).
			Unless(p.scope.Here.GitDir == "", "Outside a repository, all are shown.").HelpOnly(),
		ui.Do("down j", "next worker", func() { p.table.move(1) }).HelpOnly(),
		ui.Do("up k", "previous worker", func() { p.table.move(-1) }).HelpOnly(),
		ui.Do("home", "first worker", func() { p.table.move(-len(p.table.rows)) }).HelpOnly(),
		ui.Do("end", "last worker", func() { p.table.move(len(p.table.rows)) }).HelpOnly(),
	}
}

// showTab also opens the detail, where there is no room for it beside the list.
func (p *Pane) showTab(t tab) {
	_, detail := p.boxes()
	p.detail.tab, p.zoomed = t, p.zoomed || detail.Width == 0
}

func (p *Pane) setFiltering(on bool) {
	p.table.filtering = on
	p.table.filter.Focus(on)
}

func (p *Pane) clearFilter() {
	p.table.filter.Set("")
	p.setFiltering(false)
}
