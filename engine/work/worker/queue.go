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
	// Tip is its last commit, if it has made any.
	Tip  string
	Pull *models.PullRequest
}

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

// resumeQueued has a worker wait again. If it was told that its predecessor is gone, it starts now.
func (m *Manager) resumeQueued(ctx context.Context, l *Log) error {
	switch o := l.Origin; {
	case l.waitsInQueue() && l.alive():
		return fmt.Errorf("%s is queued already; it starts once the work of %s has merged", o.Name, o.After)
	case !l.waitsInQueue() && m.byName(o.Repo, o.After) == nil:
		return m.startQueued(ctx, l, o.Base)
	}
	return m.startWaiter(ctx, l)
}

// startQueued makes a queued worker's worktree and starts its agent. If that
// fails, the worker keeps its task, and says why. The caller has claimed it.
func (m *Manager) startQueued(ctx context.Context, l *Log, base string) error {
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
	why := firstLine(cause)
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
	return predecessor{Tip: m.Trees.OwnTip(ctx, treeOf(l)), Pull: l.Pull}
}

// successors returns the workers that are queued after one.
func (m *Manager) successors(of *Log) (folders []Folder) {
	for _, w := range Origins(m.Dirs) {
		if w.After == of.Origin.Name && w.Repo.Is(of.Origin.Repo) {
			if l, err := m.Load(w.ID); err == nil && l.Stage == queued && l.AfterRemoved == nil {
				folders = append(folders, l.Folder)
			}
		}
	}
	return folders
}

// tellSuccessors passes on what is known of a worker, before its log goes.
func tellSuccessors(folders []Folder, last predecessor) (err error) {
	for _, f := range folders {
		if failed := f.Append(models.Event{Type: models.EventAfterRemoved, Hash: last.Tip, Pull: last.Pull}); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
