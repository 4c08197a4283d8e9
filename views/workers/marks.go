package workers

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// where returns the workers in scope that are wanted, those that the filter hides too.
func (p *Pane) where(wanted func(models.Worker) bool) (found []models.Worker) {
	if p.snapshot == nil {
		return nil
	}
	for _, w := range p.snapshot.Workers {
		if (p.scope.All || w.Repo.GitDir == p.scope.Here.GitDir) && wanted(w) {
			found = append(found, w)
		}
	}
	return found
}

func (p *Pane) marked() []models.Worker {
	return p.where(func(w models.Worker) bool { return p.table.marked[w.ID] })
}

func (p *Pane) mark(id string, on bool) {
	if p.table.marked == nil {
		p.table.marked = map[string]bool{}
	}
	if on {
		if !p.table.marked[id] {
			p.bulk.order = append(slices.DeleteFunc(p.bulk.order, func(other string) bool { return other == id || !p.table.marked[other] }), id)
		}
		p.table.marked[id] = true
	} else {
		delete(p.table.marked, id)
	}
}

// dropStaleMarks keeps a new worker from getting the mark of a removed namesake, whose id it has.
func (p *Pane) dropStaleMarks() {
	for id := range p.table.marked {
		if !slices.ContainsFunc(p.snapshot.Workers, func(w models.Worker) bool { return w.ID == id }) {
			delete(p.table.marked, id)
		}
	}
}

func (p *Pane) markKeys() []ui.Key {
	w, ok := p.table.current()
	return []ui.Key{
		ui.Do(action.Mark, "mark", func() {
			p.mark(w.ID, !p.table.marked[w.ID])
			p.table.move(1)
		}).Unless(!ok, "There is no worker to mark."),
		ui.Do(action.MarkAll, "mark all that are listed, or none", func() {
			on := slices.ContainsFunc(p.table.rows, func(w models.Worker) bool { return !p.table.marked[w.ID] })
			for _, w := range p.table.rows {
				p.mark(w.ID, on)
			}
		}).Unless(!ok, "There is no worker to mark.").HelpOnly(),
	}
}

// markedKeys come before those of the selected worker, and so replace them while rows are marked.
func (p *Pane) markedKeys() []ui.Key {
	all := p.marked()
	if len(all) == 0 {
		return nil
	}
	only := func(wanted func(models.Worker) bool) []models.Worker {
		return slices.DeleteFunc(slices.Clone(all), func(w models.Worker) bool { return !wanted(w) })
	}
	running := only(func(w models.Worker) bool { return w.AgentState.Live() && !w.IsPlainProgram() })
	exited := only(func(w models.Worker) bool { return w.AgentState == models.Exited })
	stoppable := only(canStop)
	key := func(id action.ID, verb string, these []models.Worker, none string, run func([]models.Worker) tea.Cmd) ui.Key {
		return ui.Bind(id, verb+" "+strconv.Itoa(len(these)), func() tea.Cmd { return run(these) }).Unless(len(these) == 0, none)
	}
	keys := []ui.Key{
		key(action.Message, "message", running, "No marked agent is running.", p.openBroadcast),
		key(action.Land, "land", all, "", p.landMarked),
		key(action.StopWorker, "stop", stoppable, "No marked worker is running.", p.confirmKillAll),
		key(action.ResumeWorker, "resume", exited, "No marked worker has exited.", p.resumeAll),
		key(action.RemoveWorker, "remove", all, "", p.confirmRemoveAll),
	}
	if p.table.filterRows() == 0 { // the filter is cleared first
		keys = append(keys, ui.Do(action.Back, "unmark", func() { p.table.marked = nil }))
	}
	return keys
}

// landMarked lands workers in the order in which they were marked.
func (p *Pane) landMarked(workers []models.Worker) tea.Cmd {
	return p.openLanding(slices.SortedStableFunc(slices.Values(workers), func(a, b models.Worker) int {
		return slices.Index(p.bulk.order, a.ID) - slices.Index(p.bulk.order, b.ID)
	}))
}

// canStop includes a worker that was cut off, since stopping it takes it out of the offer to resume.
func canStop(w models.Worker) bool { return !w.AgentState.Ended() || w.CutOff != "" }

func (p *Pane) names(workers []models.Worker) []string {
	names := make([]string, len(workers))
	for i, w := range workers {
		names[i] = p.table.name(w)
	}
	return names
}

func (p *Pane) resumeAll(workers []models.Worker) tea.Cmd {
	return p.start(&batch{doing: "Resuming", did: "Resumed", atOnce: models.AtOnce, waiting: workers, work: func(w models.Worker) error {
		return p.engine.Resume(p.Ctx, w.ID)
	}})
}

func (p *Pane) confirmKillAll(workers []models.Worker) tea.Cmd {
	p.dialog = &confirm{
		pane: p, title: "Stop " + ui.Count(len(workers), "worker") + "?", key: action.Yes, verb: "stop", items: p.names(workers),
		text: p.Hint("The agents end and their terminals close. The worktrees stay, and %s resumes the sessions.", action.ResumeWorker),
		then: later(&batch{doing: "Stopping", did: "Stopped", atOnce: models.AtOnce, waiting: workers, work: func(w models.Worker) error {
			return p.engine.Kill(p.Ctx, w.ID)
		}}),
	}
	return nil
}

func (p *Pane) confirmRemoveAll(workers []models.Worker) tea.Cmd {
	p.dialog = &confirm{
		pane: p, title: "Remove " + ui.Count(len(workers), "worker") + "?", key: action.Yes, verb: "remove", items: p.names(workers),
		text: "The agents end, and their worktrees and branches are deleted. jig leaves any that holds work which exists nowhere else, and tells you.",
		then: later(p.removal(workers, false)),
	}
	return nil
}

// removal takes one at a time, since each of two branches may be all that keeps the other's commits.
func (p *Pane) removal(workers []models.Worker, force bool) *batch {
	b := &batch{doing: "Removing", did: "Removed", atOnce: 1, waiting: workers}
	b.work = func(w models.Worker) error {
		removal, err := p.engine.Remove(context.WithoutCancel(p.Ctx), w.ID, force)
		if removal.Task != "" {
			b.tasks = append(b.tasks, removal.Task)
		}
		return err
	}
	return b
}

// broadcastForm asks for one message to several workers. Its text is kept until all have it.
type broadcastForm struct {
	pane    *Pane
	workers []models.Worker
	text    *ui.Field
}

func (p *Pane) openBroadcast(workers []models.Worker) tea.Cmd {
	if p.bulk.draft == nil {
		p.bulk.draft = ui.NewField("What should they know?", true)
	}
	p.dialog = &broadcastForm{p, workers, p.bulk.draft}
	return nil
}

func (f *broadcastForm) keys() []ui.Key {
	return []ui.Key{
		ui.Bind(action.Submit, "send", f.send).Unless(f.text.Value() == "", "Type a message first."),
		ui.Do(action.Cancel, "close", func() { f.pane.dialog = nil }),
		ui.Do(action.Newline, "new line", func() { f.text.Update(tea.PasteMsg{Content: "\n"}) }),
	}
}

func (f *broadcastForm) send() tea.Cmd {
	p, text := f.pane, f.text.Value()
	p.dialog, p.bulk.draft = nil, nil
	return p.start(&batch{
		doing: "Sending to", did: "Sent to", atOnce: models.AtOnce, waiting: f.workers,
		work:      func(w models.Worker) error { return p.engine.Send(p.Ctx, w.ID, text) },
		onFailure: func() { p.bulk.draft = cmp.Or(p.bulk.draft, f.text) },
	})
}

func (f *broadcastForm) field() *ui.Field { return f.text }

func (f *broadcastForm) resize(size ui.Size) {
	f.text.Resize(min(size.Width, 100), max(min(size.Height/2, 10), 1))
}

func (f *broadcastForm) view(size ui.Size) (string, []string) {
	t := f.pane.Theme
	to := ui.Prose(t.Dim, "To "+strings.Join(f.pane.names(f.workers), ", "), size.Width)
	return "Message to " + ui.Count(len(f.workers), "worker"), ui.Paragraphs(f.text.View(t), to)
}
