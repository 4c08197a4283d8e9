package workers

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.dialog != nil:
		return p.dialog.keys()
	case p.table.filtering:
		return []ui.Key{
			ui.Do(action.Submit, "keep filter", func() { p.setFiltering(false) }),
			ui.Do(action.Cancel, "clear", p.clearFilter),
			ui.Do(action.NextItem, "next worker", func() { p.table.move(1) }).HelpOnly(),
			ui.Do(action.PreviousItem, "previous worker", func() { p.table.move(-1) }).HelpOnly(),
		}
	case p.zoomed:
		return slices.Concat([]ui.Key{ui.Do(action.Back, "back", func() { p.zoomed = false }).Or(action.Detail), p.nextKey()}, p.workerKeys(), p.detail.scroll.Keys())
	default:
		return slices.Concat(p.markedKeys(), []ui.Key{p.cutOffKey(), ui.Bind(action.NewWorker, "new", p.openSpawn), p.nextKey()},
			p.workerKeys(), p.markKeys(), p.listKeys(), p.detail.scroll.PageKeys())
	}
}

// workerKeys act on the selected worker.
func (p *Pane) workerKeys() []ui.Key {
	w, ok := p.table.current()
	var request models.Request
	if ok {
		request, _ = p.request(w)
	}
	ended, notRunning := w.AgentState.Ended(), p.Hint("It is not running; %s resumes it.", action.ResumeWorker)
	if w.AgentState == models.Queued {
		ended, notRunning = true, "It has not started: it waits for "+w.After+"."
	}
	resumable := w.AgentState == models.Exited || w.AgentState == models.Failed && w.After != ""
	keys := []ui.Key{
		ui.Bind(action.Review, "review request", func() tea.Cmd { return ui.Send(ui.Review{Request: request.ID}) }).
			Unless(ok && len(p.snapshot.Requests) == 0, "No request is waiting."),
		ui.Bind(action.Attach, "attach", func() tea.Cmd { return p.enter(w, models.InTerminal) }).Unless(ended, notRunning),
		ui.Bind(action.ResumeWorker, "resume", func() tea.Cmd { return p.resume(w) }).Unless(ok && !resumable, "Only a worker that has exited can be resumed."),
		ui.Do(action.NextView, "next view", func() { p.showTab((p.detail.tab + 1) % tabCount) }),
		ui.Do(action.Diff, "diff", func() { p.showTab(diffTab) }),
		ui.Bind(action.Message, "message", func() tea.Cmd { return p.openMessage(w) }).Unless(ended, notRunning),
		ui.Do(action.RemoveWorker, "remove", func() { p.confirmRemove(w) }),
		ui.Bind(action.OpenPull, "open PR", func() tea.Cmd { return p.openPull(*w.Pull) }).Unless(ok && w.Pull == nil, "It has no pull request."),
		ui.Bind(action.Shell, "shell", func() tea.Cmd { return p.enter(w, models.InShell) }),
		ui.Bind(action.Editor, "editor", func() tea.Cmd { return p.enter(w, models.InEditor) }),
		ui.Do(action.Pull, "pull request: checks and comments", func() { p.showTab(pullTab) }).HelpOnly(),
		ui.Do(action.Screen, "screen, or last message", p.showScreen).HelpOnly(),
		ui.Do(action.Timeline, "timeline", func() { p.showTab(timelineTab) }).HelpOnly(),
		ui.Do(action.StopWorker, "stop the agent, keep its work", func() { p.confirmKill(w) }).Unless(!canStop(w), notRunning).HelpOnly(),
	}
	undo := ui.Bind(action.Undo, "undo", func() tea.Cmd { return p.openUndo(w) })
	if p.detail.tab == timelineTab {
		keys = slices.Insert(keys, 4, undo)
	} else {
		keys = append(keys, undo.HelpOnly())
	}
	if _, detail := p.boxes(); detail.Width == 0 {
		keys[3] = ui.Do(action.Detail, "detail", func() { p.zoomed = true }).Or(action.NextView)
	}
	keys = slices.Insert(keys, 4, p.changeKeys(w)...)
	for i := range keys {
		keys[i] = keys[i].Unless(!ok, p.Hint("There is no worker; %s starts one.", action.NewWorker))
	}
	return keys
}

// changeKeys take a worker's change to its landing.
func (p *Pane) changeKeys(w models.Worker) []ui.Key {
	review := ui.Bind(action.ReviewChange, "review", func() tea.Cmd { return ui.Send(ui.ShowChange{Worker: w.ID}) }).
		Unless(w.AgentState == models.Queued, "It has not started, so it has no change.")
	return slices.Concat([]ui.Key{review}, p.landKeys(w), p.checkKeys(w), p.conflictsKeys(w))
}

// act selects a worker, and does what an action's key does there.
func (p *Pane) act(msg ui.Act) tea.Cmd {
	at := slices.IndexFunc(p.table.rows, func(w models.Worker) bool { return w.ID == msg.Worker })
	if at < 0 || p.dialog != nil {
		return nil
	}
	p.table.move(at - p.table.cursor)
	for _, k := range p.workerKeys() {
		switch {
		case k.Actions[0] != msg.Action:
		case k.Off != "":
			return ui.Send(ui.Notice{Text: k.Off})
		default:
			return k.Run()
		}
	}
	return nil
}

func (p *Pane) listKeys() []ui.Key {
	none := len(p.table.rows) == 0
	return []ui.Key{
		ui.Bind(action.Logs, "logs", p.openLog),
		ui.Do(action.Filter, "filter", func() { p.setFiltering(true) }).Unless(none && p.table.filterRows() == 0, "There is no worker to filter."),
		ui.Do(action.Back, "clear filter", p.clearFilter).Unless(p.table.filterRows() == 0, "There is no filter."),
		ui.Do(action.Detail, "give the detail the whole pane", func() { p.zoomed = true }).HelpOnly(),
		ui.Do(action.AllRepositories, "all repositories, or this one", func() { p.scope.All = !p.scope.All }).
			Unless(p.scope.Here.GitDir == "", "Outside a repository, all are shown.").HelpOnly(),
		ui.Do(action.Down, "next worker", func() { p.table.move(1) }).HelpOnly(),
		ui.Do(action.Up, "previous worker", func() { p.table.move(-1) }).HelpOnly(),
		ui.Do(action.Top, "first worker", func() { p.table.move(-len(p.table.rows)) }).HelpOnly(),
		ui.Do(action.End, "last worker", func() { p.table.move(len(p.table.rows)) }).HelpOnly(),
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
