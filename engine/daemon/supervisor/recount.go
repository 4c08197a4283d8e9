package supervisor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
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
	// With more looks than fewDue to come, what the less urgent ones find shows at the next sweep.
	fewDue      = 50
	sizeVersion = 1
)

// count is what git last said of a worker, and what has happened since.
type count struct {
	gitDir   string
	progress *models.Progress
	change   models.ChangeSet
	// edits is that of the log at the last look, which ended at counted.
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
	case c.counted.IsZero() && !c.touched: // it has not changed, for all that is known
		return soon
	case c.marked, c.counted.IsZero(), !c.working && (edited || c.moved || c.touched && age > restAfter(c.took)/3):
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
// Of those that have had none, the first are those that a person is most likely to see.
func (m *Monitor) recountDue(ctx context.Context, now time.Time) {
	type due struct {
		*tracked
		need need
	}
	var all []due
	for _, t := range m.tracked {
		// Without a terminal or a keeper, the worktree is still being made.
		if n := t.need(now, t.log.Edits); n != notYet && (t.log.Terminal != nil || t.log.Keeper != 0) {
			all = append(all, due{t, n})
		}
	}
	place := func(d due) int {
		if d.log.Origin.Repo.GitDir == m.watched.GitDir {
			return d.place
		}
		return d.place + len(m.tracked)
	}
	for m.counting < gitAtOnce && len(all) > 0 {
		d := slices.MinFunc(all, func(a, b due) int { return cmp.Or(int(b.need-a.need), a.counted.Compare(b.counted), place(a)-place(b)) })
		if d.need == inItsTurn && !now.After(m.nextShared) {
			return
		}
		m.recount(ctx, d.log, &d.count, d.need == inItsTurn, d.need == atOnce || len(all) <= fewDue)
		all = slices.DeleteFunc(all, func(other due) bool { return other == d })
	}
}

// recount asks git how far a worker has come. Watching git's own folder notices commits without any git hook.
// With prompt, a change shows without waiting for the next sweep.
func (m *Monitor) recount(ctx context.Context, l *worker.Log, c *count, shared, prompt bool) {
	origin, folder, head, began := *l.Origin, l.Folder, l.Head, time.Now()
	if c.gitDir == "" {
		if at, err := git.Locate(origin.Worktree); err == nil {
			c.gitDir = at.GitDir
			m.files.Add(at.GitDir)
			m.files.Add(filepath.Join(at.GitDir, "logs"))
		}
	}
	afresh, edits, log := c.marked || c.moved, l.Edits, l.Copy()
	c.asking, c.edits, c.moved, c.marked, c.touched = true, edits, false, false, false
	if m.counting++; shared {
		m.nextShared = began.Add(longestGitRest)
	}
	m.beside(ctx, func() func() bool {
		var progress *models.Progress
		var change models.ChangeSet
		if look, err := m.Workers.Git.Look(ctx, git.Cache{Dir: string(folder), Edits: edits}, origin.Worktree, origin.Base); err == nil {
			progress, change = &look.Progress, m.sizeAt(ctx, log, look, afresh)
			if look.Commits > 0 && look.Head != head {
				_ = folder.Append(models.Event{Type: models.EventCommit, Hash: look.Head, Text: look.Subject})
			}
		}
		m.Workers.ConfirmLanding(ctx, log)
		return func() bool {
			changed := change != c.change || !reflect.DeepEqual(progress, c.progress)
			c.progress, c.change, c.asking, c.counted, c.took = progress, change, false, time.Now(), time.Since(began)
			if m.counting--; shared {
				m.nextShared = c.counted.Add(restAfter(c.took))
			}
			return changed && prompt
		}
	})
}

// size is a cached change, with all that it depends on.
type size struct {
	Files  string
	Marks  uint64
	Landed models.Landed
	Change models.ChangeSet
}

// sizeAt measures a change only if it may differ from the last that was measured, by this daemon or an earlier one.
func (m *Monitor) sizeAt(ctx context.Context, l *worker.Log, look git.Look, afresh bool) models.ChangeSet {
	file := filepath.Join(string(l.Folder), "size.cache")
	marks, _ := fspath.StampOf(l.Folder.ReviewFile()) // there is none until something is read
	now := size{Files: look.Stamp, Marks: marks.Hash(), Landed: l.LastLanded}
	if known := store.ReadCache[size](file, sizeVersion); known != nil && !afresh && look.Stamp != "" {
		if now.Change = known.Change; now == *known {
			return now.Change
		}
	}
	var err error
	if now.Change, err = m.measure(ctx, l, look); err != nil {
		_ = os.Remove(file)
		return models.ChangeSet{} // the row then shows no size
	}
	if look.Stamp != "" {
		store.WriteCache(file, sizeVersion, now)
	}
	return now.Change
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
