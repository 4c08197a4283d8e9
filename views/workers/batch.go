package workers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// bulk is what the pane remembers of actions on many workers.
type bulk struct {
	// busy holds the ids of the workers that a batch has yet to finish with.
	busy map[string]bool
	// draft is a message that not every marked worker has had.
	draft *ui.Field
	// order holds the ids of the marked workers, the first that was marked first.
	order []string
	// landing is the one that is under way, in sight or not.
	landing *landRun
	// messages holds those that were edited for a landing, by the commit that each is for.
	messages map[string]string
	// offered is set once the first snapshot has been searched for workers that were cut off.
	offered bool
}

// batch is one action on several workers, a few at a time. A failure stops no other.
type batch struct {
	doing, did string
	atOnce     int
	work       func(models.Worker) error
	onFailure  func()

	total     int
	waiting   []models.Worker
	succeeded []models.Worker
	failed    []failure
	// tasks are those of the queued workers that it removed.
	tasks []string
}

type failure struct {
	worker models.Worker
	err    error
}

// later starts a batch from a dialog.
func later(b *batch) tea.Cmd { return ui.Send(done(func(p *Pane) tea.Cmd { return p.start(b) })) }

// start clears the marks. The workers that fail get theirs back.
func (p *Pane) start(b *batch) tea.Cmd {
	if p.bulk.busy == nil {
		p.bulk.busy = map[string]bool{}
	}
	for _, w := range b.waiting {
		p.bulk.busy[w.ID] = true
	}
	p.table.marked, b.total = nil, len(b.waiting)
	var first []tea.Cmd
	for range b.atOnce {
		first = append(first, b.next())
	}
	return tea.Sequence(b.progress(), tea.Batch(first...))
}

func (b *batch) ended() int { return len(b.succeeded) + len(b.failed) }

func (b *batch) progress() tea.Cmd {
	return ui.Send(ui.Notice{Text: fmt.Sprintf("%s %s… %d done", b.doing, ui.Count(b.total, "worker"), b.ended())})
}

func (b *batch) next() tea.Cmd {
	if len(b.waiting) == 0 {
		return nil
	}
	w := b.waiting[0]
	b.waiting = b.waiting[1:]
	return func() tea.Msg {
		err := b.work(w)
		return done(func(p *Pane) tea.Cmd {
			delete(p.bulk.busy, w.ID)
			if err == nil {
				b.succeeded = append(b.succeeded, w)
			} else {
				b.failed = append(b.failed, failure{w, err})
			}
			if b.ended() == b.total {
				return p.finish(b)
			}
			return tea.Sequence(b.progress(), b.next())
		})
	}
}

// finish reports every outcome: in a dialog if some failed and nothing else has the keys.
func (p *Pane) finish(b *batch) tea.Cmd {
	var summary string
	if len(b.succeeded) > 0 {
		summary = b.did + " " + strings.Join(slices.Sorted(slices.Values(p.names(b.succeeded))), ", ") + "."
	}
	for _, task := range b.tasks {
		p.keepTask(task)
	}
	if b.tasks != nil {
		summary += p.Hint(" The form under %s has the tasks of those that were queued.", action.NewWorker)
	}
	if len(b.failed) == 0 {
		return ui.Send(ui.Notice{Text: summary})
	}
	if b.onFailure != nil {
		b.onFailure()
	}
	var reasons []string
	var unsaved []models.Worker
	for _, f := range b.failed {
		p.mark(f.worker.ID, true)
		reason := ui.FailureOf(p.table.name(f.worker), f.err)
		if work := new(models.UnsavedError); errors.As(f.err, &work) {
			unsaved, reason = append(unsaved, f.worker), p.table.name(f.worker)+" has work that exists nowhere else:\n"+strings.Join(work.Work, "\n")
		}
		reasons = append(reasons, reason)
	}
	title := fmt.Sprintf("%d of %d failed", len(b.failed), b.total)
	if p.dialog != nil || p.Typing() || !p.shown {
		return ui.Send(ui.Notice{Text: title + ", and stay marked.\n" + strings.Join(append(reasons, summary), "\n"), Bad: true})
	}
	report := &confirm{pane: p, title: title, text: strings.TrimSpace(summary + " Those that failed stay marked."), items: reasons}
	if len(unsaved) > 0 {
		report.key, report.verb, report.then = action.Force, "remove anyway", later(p.removal(unsaved, true))
		report.text += " If you remove them anyway, jig keeps their work for 30 days, for `jig restore`."
	}
	p.dialog = report
	return ui.Send(ui.Notice{})
}

func (p *Pane) cutOff() []models.Worker {
	return p.where(func(w models.Worker) bool { return w.CutOff != "" && !p.bulk.busy[w.ID] })
}

// onSnapshot keeps the marks true, and at the first offers to resume what was cut off.
// The offer is a notice, since a dialog would take keys that were meant for the list.
func (p *Pane) onSnapshot() tea.Cmd {
	p.dropStaleMarks()
	if p.bulk.offered {
		return nil
	}
	p.bulk.offered = true
	if n := len(p.cutOff()); n > 0 && p.shown {
		return ui.Send(ui.Notice{Text: "A reboot or crash cut off " + ui.Count(n, "worker") + p.Hint(". Press %s to resume.", action.ResumeCutOff), Minor: true})
	}
	return nil
}

func (p *Pane) cutOffKey() ui.Key {
	workers := p.cutOff()
	help := "resume those that were cut off"
	if len(workers) > 0 {
		help = fmt.Sprintf("resume %d cut off", len(workers))
	}
	return ui.Do(action.ResumeCutOff, help, func() {
		items := p.names(workers)
		for i, w := range workers {
			if w.CutOff == models.CutMidTurn {
				items[i] += ", in mid-turn"
			}
		}
		p.dialog = &confirm{
			pane: p, title: "Resume " + ui.Count(len(workers), "worker") + "?", key: action.Yes, verb: "resume", items: items,
			text: p.Hint("They start a few at a time, and those in mid-turn are told to go on. To leave one out, stop it with %s first.", action.StopWorker),
			then: later(&batch{doing: "Resuming", did: "Resumed", atOnce: models.AtOnce, waiting: workers, work: func(w models.Worker) error {
				return p.engine.Revive(p.Ctx, w.ID)
			}}),
		}
	}).Unless(len(workers) == 0, "No reboot or crash has cut off a worker.")
}
