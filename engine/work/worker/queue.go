package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/engine/work/worktree"
	"jig/models"
)

// predecessor is what a queued worker has to know of the one that it waits for.
type predecessor struct {
	// Tip is its last commit, if it has made any, or the one that a landing made of that.
	Tip  string
	Pull *models.PullRequest
}

func (p predecessor) pullMerged() bool { return p.Pull != nil && p.Pull.State == models.PullMerged }

// waitsInQueue reports whether the worker is queued, and nothing has gone wrong with that.
func (f *Fold) waitsInQueue() bool { return f.Stage == queued && f.Note == "" }

func (f *Fold) applyQueued(e models.Event) {
	if e.Text == "" && f.Stage == queued && !f.waitsInQueue() {
		f.AfterRemoved = nil // another worker has that name now
	}
	f.setStage(queued, e, e.Text)
	f.End = RunEnd{}
}

// byName returns a repository's worker, or nil.
func (m *Manager) byName(repo models.Repo, name string) *Log {
	for _, w := range Origins(m.Dirs) {
		if w.Name == name && w.Repo.Is(repo) {
			l, _ := m.Load(w.ID)
			return l
		}
	}
	return nil
}

// checkAfter returns the origin of the worker that a new one is to wait for.
func (m *Manager) checkAfter(o models.Origin, adopts bool) (*models.Origin, error) {
	if adopts {
		return nil, errors.New("--after starts a new branch from the merged work; leave out --branch and --pr")
	}
	chain := []string{o.Name}
	for name := o.After; name != ""; {
		if slices.Contains(chain, name) {
			return nil, fmt.Errorf("%s would wait for itself (%s); leave out --after, or choose another name", o.Name, strings.Join(append(chain, name), " after "))
		}
		l := m.byName(o.Repo, name)
		if chain, name = append(chain, name), ""; l != nil && l.Stage == queued {
			name = l.Origin.After
		}
	}
	before := m.byName(o.Repo, o.After)
	if before == nil {
		return nil, fmt.Errorf("%s has no worker %s to wait for; `jig ps` lists them", o.Repo.Name, o.After)
	}
	return before.Origin, nil
}

// queue logs a new worker, and leaves a waiter to start it.
func (m *Manager) queue(ctx context.Context, l *Log, origin models.Origin) error {
	if err := l.Folder.Append(models.Event{Type: models.EventSpawned, Origin: &origin}); err != nil {
		return err
	}
	return m.startWaiter(ctx, l)
}

// resumeQueued has a worker wait again, or starts it now if its predecessor is gone.
// One that was cut off always waits first, since nobody has been told of that removal.
func (m *Manager) resumeQueued(ctx context.Context, l *Log) error {
	o, alive := l.Origin, l.alive()
	switch waitsOn := m.byName(o.Repo, o.After) != nil; {
	case alive && l.Held != "": // a person's word counts for more than the lack of room
		if err := m.closeTerminal(ctx, l); err != nil {
			return err
		}
		return m.startQueued(ctx, l, l.HeldBase, func() {})
	case waitsOn && alive:
		return fmt.Errorf("%s is queued already; it starts once the work of %s has merged", o.Name, o.After)
	case waitsOn || l.cutOff(alive) != "":
		return m.startWaiter(ctx, l)
	}
	if err := m.closeTerminal(ctx, l); err != nil { // its waiter may have yet to notice
		return err
	}
	last := cmp.Or(l.AfterRemoved, &predecessor{})
	base, _ := m.Trees.BaseWith(ctx, treeOf(l), last.Tip, last.Pull) // with none, it starts without that work
	return m.startQueued(ctx, l, cmp.Or(base, o.Base), func() {})
}

// startQueued makes a queued worker's worktree and starts its agent. If that
// fails, the worker keeps its task, and says why. The caller has claimed it.
// left is called once the worker is no longer queued.
func (m *Manager) startQueued(ctx context.Context, l *Log, base string, left func()) error {
	o := *l.Origin
	cfg := m.Config(o.Repo.Checkout)
	var warnings []string
	p := spawnPlan{report: func(kind models.ReportKind, text string) {
		if kind == models.StepWarning {
			warnings = append(warnings, text)
		}
	}}
	var err error
	p.mux, err = m.ChooseMux(cfg.Spawn.Mux)
	if err = cmp.Or(err, m.checkProgram(o), m.checkTrust(ctx, o, cfg)); err == nil {
		p.tree, err = m.Trees.Plan(ctx, worktree.Request{Repo: o.Repo, Path: o.Worktree, Branch: o.Branch, Base: base, Report: p.report})
	}
	if o.Base = p.tree.Base; err == nil {
		err = m.logSpawn(ctx, l, o)
	}
	if err == nil {
		left()
		err = m.create(ctx, l, cfg, p)
	}
	if err != nil {
		return l.giveUp(err)
	}
	if err := m.begin(ctx, l, cfg, p); err != nil {
		ctx = context.WithoutCancel(ctx)
		if cmp.Or(l.Refresh(), m.stop(ctx, l)) != nil || m.Trees.Discard(ctx, treeOf(l)) != nil {
			// It has a worktree, so it must not pass for queued.
			return errors.Join(err, l.Folder.Append(models.Event{Type: models.EventFailed, Text: firstLine(err)}))
		}
		return l.giveUp(err)
	}
	if len(warnings) == 0 {
		return nil
	}
	return l.Folder.Append(models.Event{Type: models.EventNotice, Text: chars.Clip(strings.Join(warnings, "; "), 1000)})
}

// giveUp logs why a queued worker could not start, and returns that.
func (l *Log) giveUp(cause error) error {
	why := strings.TrimSuffix(firstLine(cause), "; "+mendSetUp)
	if errors.As(cause, new(*models.UntrustedError)) {
		why = "its repository needs `jig trust`"
	}
	text := fmt.Sprintf("could not start (%s); `jig resume %s` tries again", why, proc.Quote(l.Origin.Name))
	return errors.Join(cause, l.Folder.Append(models.Event{Type: models.EventQueued, Text: text}))
}

// firstLine leaves out what set-up printed, which may hold a secret.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// describe says how far a worker's work has come.
func (m *Manager) describe(ctx context.Context, l *Log) predecessor {
	if l.Stage == queued {
		return predecessor{}
	}
	tip := m.Trees.OwnTip(ctx, treeOf(l))
	if l.LastLanded.As != "" && (tip == l.LastLanded.Head || l.Landed()) {
		tip = l.LastLanded.As
	}
	return predecessor{Tip: tip, Pull: l.Pull}
}

// successors returns the workers that are queued after one.
func (m *Manager) successors(of *Log) (logs []*Log) {
	for _, w := range Origins(m.Dirs) {
		if w.After == of.Origin.Name && w.Repo.Is(of.Origin.Repo) {
			if l, err := m.Load(w.ID); err == nil && l.Stage == queued && l.AfterRemoved == nil {
				logs = append(logs, l)
			}
		}
	}
	return logs
}

// tellSuccessors passes on what is known of a worker, before its log goes. It names those that have waited in vain.
func (m *Manager) tellSuccessors(ctx context.Context, logs []*Log, last predecessor) (stranded []string, err error) {
	for _, l := range logs {
		failed := l.Folder.Append(models.Event{Type: models.EventAfterRemoved, Hash: last.Tip, Pull: last.Pull})
		if errors.Is(failed, fs.ErrNotExist) {
			continue
		}
		err = errors.Join(err, failed)
		if last.pullMerged() {
			continue
		}
		if base, unknown := m.Trees.BaseWith(ctx, treeOf(l), last.Tip, nil); base == "" && unknown == nil {
			stranded = append(stranded, l.Origin.Name)
		}
	}
	return stranded, err
}

// dequeue removes a queued worker. It has no worktree, and any branch of its name is someone else's.
func (m *Manager) dequeue(ctx context.Context, l *Log) (models.Removal, error) {
	if err := m.stop(ctx, l); err != nil {
		return models.Removal{}, err
	}
	stranded, err := m.tellSuccessors(ctx, m.successors(l), predecessor{})
	return models.Removal{Stranded: stranded, Unstarted: true, Task: l.Origin.Task}, errors.Join(err, l.Folder.remove())
}
