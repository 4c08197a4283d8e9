package supervisor

import (
	"context"
	"errors"
	"sync"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/work/check"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

// Checks is what a tick uses to check a turn's work.
type Checks interface {
	OnIdle(ctx context.Context, id string) (models.CheckReport, error)
}

// idleChecks remembers which turns have been checked. Losing it costs only a
// look at each worker's files, since results are kept by tree.
type idleChecks struct {
	mu      sync.Mutex
	workers map[string]*idleCheck
	// turn is held by the one check that the daemon runs at a time, which leaves room for a person's.
	turn chan struct{}
}

// idleCheck is that of a worker's files as they were after some number of edits.
type idleCheck struct {
	recipe  string
	created time.Time
	edits   int
	busy    bool
	report  models.CheckReport
}

func (c *idleCheck) isOf(l *worker.Log) bool {
	return c != nil && c.created.Equal(l.Created) && c.edits == l.Edits
}

func (c *idleChecks) forget(logs []*worker.Log) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil {
		c.turn = make(chan struct{}, 1)
	}
	kept := map[string]*idleCheck{}
	for _, l := range logs {
		if last := c.workers[l.Folder.ID()]; last != nil {
			kept[l.Folder.ID()] = last
		}
	}
	c.workers = kept
}

// checkOnIdle starts the check of a turn that has ended. It returns whether one is still
// to end, or else its failure, if the agent should know of that.
func (t *tick) checkOnIdle(at *site, l *worker.Log, w models.Worker) (failure models.CheckReport, busy bool) {
	if land := at.cfg.Land; !land.CheckOnIdle || land.Check == "" || w.AgentState != models.Idle || l.Prompts == 0 || t.Checks == nil {
		return failure, false
	}
	recipe := check.Recipe(at.cfg)
	t.checks.mu.Lock()
	defer t.checks.mu.Unlock()
	switch last := t.checks.workers[w.ID]; {
	case last != nil && last.busy:
		return failure, true
	case !last.isOf(l) || last.recipe != recipe:
		next, own := &idleCheck{created: l.Created, edits: l.Edits, recipe: recipe, busy: true}, l.Copy()
		t.checks.workers[w.ID] = next
		t.jobs.Go(func() { t.runCheck(at, own, next) })
		return failure, true
	case last.report.State != models.CheckFailed || last.report.CheckResult != w.Check: // a person may have checked again
		return failure, false
	case l.Folder.Fate(nudge.CheckLetter(last.report.Tree)) != worker.Undelivered: // or have sent it
		return failure, false
	default:
		return last.report, false
	}
}

func (t *tick) runCheck(at *site, l *worker.Log, c *idleCheck) {
	var report models.CheckReport
	var err error
	select {
	case t.checks.turn <- struct{}{}:
		if l.Refresh() == nil && c.isOf(l) {
			report, err = t.Checks.OnIdle(t.ctx, l.Folder.ID())
		}
		<-t.checks.turn
	case <-t.ctx.Done():
	}
	t.checks.mu.Lock()
	c.report, c.busy = report, false
	t.checks.mu.Unlock()
	if l.Refresh() != nil || l.Origin == nil || errors.Is(err, context.Canceled) {
		return
	}
	who := at.repo.Name + "/" + l.Origin.Name
	switch {
	case err != nil:
		t.Log.Warn("check could not run", "worker", who, "error", err)
		_ = l.Folder.Append(models.Event{Type: models.EventNotice, Text: "its check could not run; `jig check " + proc.Quote(l.Origin.Name) + "` says why"})
	case report.State != "" && !report.Cached:
		t.Log.Info("checked", "worker", who, "result", report.State)
	}
	if report.State == models.CheckFailed && c.isOf(l) {
		// The agent need not wait for the next tick, unless that one is nudging just now.
		_, _, _ = t.actors.run(job{nudgeActor, at.repo}, func() error {
			return each(&site{repo: at.repo, cfg: at.cfg, logs: []*worker.Log{l}}, func(at *site, l *worker.Log) error { return t.nudge(at, l, false) })
		})
	}
}
