package supervisor

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/sys/git"
	"jig/engine/work/review"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	// gitAtOnce is how many worktrees are looked at together.
	gitAtOnce = 2
	// soonest paces the looks that someone is waiting for, and busyEvery those at a worker in mid-turn.
	soonest   = 300 * time.Millisecond
	busyEvery = 2 * time.Second
	// Edits that no hook announces are looked for this often: more for a program that has no hooks.
	unheardEvery = 10 * time.Second
	byHandEvery  = 50 * time.Second
	// After a look at a worker in mid-turn, the next waits gitRest times as long as
	// that took, up to longestGitRest. So a large repository costs no more than a small one.
	gitRest        = 30
	longestGitRest = 10 * time.Second
)

// count is what git last said of a worker, and what has happened since.
type count struct {
	gitDir   string
	progress *models.Progress
	change   models.ChangeSet
	// stamp and edits are those of the files and of the log at the last look, which ended at counted.
	stamp   string
	edits   int
	counted time.Time
	took    time.Duration
	asking  bool

	// Since then git has moved, a person has marked something as read, or the files have changed while a person looked.
	moved, marked, touched bool
	// working is set in mid-turn, and unheard for a program without hooks.
	working, unheard bool
}

// need is how soon a worker's files should be looked at.
type need int

const (
	notYet need = iota
	inItsTurn
	soon
	atOnce
)

// need is notYet after a call that only reads.
func (c *count) need(now time.Time, edits int) need {
	age, edited := now.Sub(c.counted), edits != c.edits
	switch {
	case c.asking || age < soonest:
		return notYet
	case c.marked, !c.working && (edited || c.moved || c.touched && age > restAfter(c.took)/3):
		return atOnce
	case c.moved && age > busyEvery, c.touched && age > max(busyEvery, restAfter(c.took)), age > byHandEvery:
		return soon
	case edited && age > busyEvery, c.unheard && age > unheardEvery:
		return inItsTurn
	default:
		return notYet
	}
}

func restAfter(took time.Duration) time.Duration { return min(gitRest*took, longestGitRest) }

// recountDue starts the looks that are due, for those workers first that have waited longest.
func (m *Monitor) recountDue(ctx context.Context, now time.Time, logs []*worker.Log) {
	type due struct {
		log  *worker.Log
		c    *count
		need need
	}
	var all []due
	for _, l := range logs {
		c := &m.tracked[l.Folder.ID()].count
		// Without a terminal or a keeper, the worktree is still being made.
		if n := c.need(now, l.Edits); n != notYet && (l.Terminal != nil || l.Keeper != 0) {
			all = append(all, due{l, c, n})
		}
	}
	slices.SortFunc(all, func(a, b due) int { return cmp.Or(int(b.need-a.need), a.c.counted.Compare(b.c.counted)) })
	for _, d := range all {
		if m.counting < gitAtOnce && (d.need != inItsTurn || now.After(m.nextShared)) {
			m.recount(ctx, d.log, d.c, d.need == inItsTurn)
		}
	}
}

// recount asks git how far a worker has come. Watching git's own folder notices commits without any git hook.
func (m *Monitor) recount(ctx context.Context, l *worker.Log, c *count, shared bool) {
	origin, folder, head, began := *l.Origin, l.Folder, l.Head, time.Now()
	if c.gitDir == "" {
		if at, err := git.Locate(origin.Worktree); err == nil {
			c.gitDir = at.GitDir
			m.files.Add(at.GitDir)
			m.files.Add(filepath.Join(at.GitDir, "logs"))
		}
	}
	last, edits, log := *c, l.Edits, l.Copy()
	c.asking, c.edits, c.moved, c.marked, c.touched = true, edits, false, false, false
	if m.counting++; shared {
		m.nextShared = began.Add(longestGitRest)
	}
	m.beside(ctx, func() func() {
		look, err := m.Workers.Git.Look(ctx, git.Cache{Dir: string(folder), Edits: edits}, origin.Worktree, origin.Base)
		progress, change := &look.Progress, last.change
		switch {
		case err != nil:
			progress, change = nil, models.ChangeSet{}
		case look.Stamp == "" || look.Stamp != last.stamp || last.marked || last.moved || change.Tree == "":
			change, _ = m.measure(ctx, log, look) // the row then shows no size
		}
		if err == nil && look.Commits > 0 && look.Head != head {
			_ = folder.Append(models.Event{Type: models.EventCommit, Hash: look.Head, Text: look.Subject})
		}
		return func() {
			c.progress, c.change, c.stamp, c.asking, c.counted, c.took = progress, change, look.Stamp, false, time.Now(), time.Since(began)
			if m.counting--; shared {
				m.nextShared = c.counted.Add(restAfter(c.took))
			}
		}
	})
}

// measure spares a large worktree a second look at every file.
func (m *Monitor) measure(ctx context.Context, l *worker.Log, look git.Look) (models.ChangeSet, error) {
	if !look.NamesChanges() || l.Queued() {
		return m.Measure(ctx, l.Folder.ID(), &look.Progress)
	}
	r := review.Of(m.Workers, l)
	r.Seen = look
	return r.Measure(ctx, "")
}
