package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/worktree"
	"jig/models"
)

const (
	journalVersion = 1
	journalEnding  = ".json"
	// swapPatience is how long a git that outlived its jig may take to move a branch.
	swapPatience = 30 * time.Second
)

// journal describes a move of a branch that has begun. It is a released format.
type journal struct {
	V      int         `json:"v"`
	Repo   models.Repo `json:"repo"`
	Branch string      `json:"branch"`
	// Old is empty for a branch that is being made.
	Old string `json:"old,omitempty"`
	New string `json:"new"`
	// Checkouts are the worktrees whose files follow.
	Checkouts []string  `json:"checkouts,omitempty"`
	Workers   []Arrival `json:"workers,omitempty"`
}

// Arrival is a worker whose work has landed. Created tells it from a later one of its name.
type Arrival struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	models.Landed
}

func (ld *Lander) folder() string { return filepath.Join(ld.Workers.Dirs.State, "landings") }

// journalOf returns the file of a repository's journal. Its locks lie beside it.
func (ld *Lander) journalOf(repo models.Repo) string {
	return filepath.Join(ld.folder(), store.ShortHash(cmp.Or(repo.ID, repo.GitDir), 16)+journalEnding)
}

func turnLock(journal string) string { return journal + ".turn" }

// takeTurn waits until no other landing goes on in a repository.
func (ld *Lander) takeTurn(ctx context.Context, repo models.Repo, report models.Reporter) (unlock func(), err error) {
	if err := store.MakeDir(ld.folder()); err != nil {
		return nil, err
	}
	lock := turnLock(ld.journalOf(repo))
	if unlock, err = store.TryLock(lock); err == nil {
		return unlock, nil
	}
	report.Tell(models.StepBegun, "waiting for another landing in %s", repo.Name)
	return store.Lock(ctx, lock)
}

// holdSwap takes the lock that git inherits while it moves the branch.
func holdSwap(journal string) (*os.File, error) {
	held, err := os.OpenFile(journal+".swap", os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := store.LockOpen(int(held.Fd()), swapPatience); err != nil {
		return nil, errors.Join(fmt.Errorf("the git of an earlier landing still runs: %w", err), held.Close())
	}
	return held, nil
}

// move takes the branch, and the files where it is checked out, from old to tip.
// Once a file has changed, it goes on to the end or back to the start, whatever becomes of ctx.
func (r *run) move(ctx context.Context, tip string, steps []step) error {
	j := journal{V: journalVersion, Repo: r.Repo, Branch: r.target.Branch, Old: r.old, New: tip}
	var landing []*entry
	for _, s := range steps {
		j.Workers = append(j.Workers, Arrival{s.ID, s.Created, models.Landed{Head: s.Change.Head, As: s.tip}})
		if len(s.commits) > 0 {
			landing = append(landing, s.entry)
		}
	}
	if now, err := r.Resolve(ctx, j.Branch); err != nil || now != r.old {
		return cmp.Or(err, errMoved)
	}
	if tip == r.old {
		for i, s := range steps { // the commit that an earlier landing made is still the one with the work
			if last, _ := r.lastLanded(s.Worker); last.Head == s.Change.Head && r.IsAncestor(ctx, last.As, tip) {
				j.Workers[i].Landed = last
			}
		}
		if err := r.logLanded(ctx, j); err != nil {
			return err
		}
	} else if err := r.swap(ctx, j, cmp.Or(names(landing), "fast-forward")); err != nil {
		return err
	}
	for _, s := range steps {
		s.outcome.Branch, s.outcome.Commit, s.outcome.Already = r.target.Name(), s.tip, len(s.commits) == 0
	}
	if r.old == "" && tip != "" {
		r.track(context.WithoutCancel(ctx))
	}
	r.old = tip
	return nil
}

func (r *run) swap(ctx context.Context, j journal, what string) error {
	r.report.Tell(models.StepBegun, "moving %s", r.target.Name())
	// This comes before the journal, so that a file which then looks like the new one is never the person's.
	updates, err := r.planUpdates(ctx, j)
	if err != nil {
		return err
	}
	mover := r.Handle
	for _, u := range updates {
		j.Checkouts, mover = append(j.Checkouts, u.Root), u.Handle // so that its HEAD's reflog has the move
	}
	file := r.journalOf(r.Repo)
	held, err := holdSwap(file)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := cmp.Or(ctx.Err(), store.WriteJSON(file, j)); err != nil {
		return errors.Join(err, os.RemoveAll(file))
	}
	for _, u := range updates {
		if err == nil {
			err = u.write(ctx)
		}
	}
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = mover.MoveBranch(ctx, j.Branch, j.Old, j.New, worktree.LandReason+": "+what, held)
	}
	moved, unfinished := r.conclude(ctx, r.Handle, file, j)
	switch now, _ := r.Resolve(ctx, j.Branch); {
	case moved && unfinished != nil:
		r.report.Tell(models.StepWarning, "The work has landed, and jig could not note that (%s). The next landing will.", unfinished)
		return nil
	case moved:
		return nil
	case unfinished != nil:
		return errors.Join(err, fmt.Errorf("some files are not put back yet (%w); `jig land` tries again", unfinished))
	case now != j.Old:
		return errMoved
	}
	return err
}

// conclude ends a journal. If the branch has moved, the workers have landed, and otherwise the files go back.
func (ld *Lander) conclude(ctx context.Context, h *git.Handle, file string, j journal) (moved bool, err error) {
	now, err := h.Resolve(ctx, j.Branch)
	if err != nil {
		return false, err
	}
	if moved = now != "" && now != j.Old && h.IsAncestor(ctx, j.New, now); moved {
		err = ld.logLanded(ctx, j)
	} else {
		for _, root := range j.Checkouts {
			err = errors.Join(err, ld.putBack(ctx, root, j))
		}
	}
	if err != nil {
		return moved, err
	}
	return moved, os.Remove(file)
}

// logLanded reaches no host.
func (ld *Lander) logLanded(ctx context.Context, j journal) (err error) {
	for _, a := range j.Workers {
		if host, _ := models.SplitHost(a.ID); host == "" {
			err = errors.Join(err, ld.Local().Arrive(ctx, a, j.Branch))
		} else {
			err = errors.Join(err, ld.keepReceipt(j, a))
		}
	}
	return err
}

// FinishAll sees to every landing that was killed halfway. While there is none, it reads one folder.
func (ld *Lander) FinishAll(ctx context.Context) (err error) {
	files, _ := os.ReadDir(ld.folder())
	for _, f := range files {
		file := filepath.Join(ld.folder(), f.Name())
		if !strings.HasSuffix(file, journalEnding) {
			continue
		}
		if unlock, busy := store.TryLock(turnLock(file)); busy == nil {
			err = errors.Join(err, ld.finish(ctx, file, nil))
			unlock()
		}
	}
	return err
}

// finish concludes a journal, if there is one. The caller has its turn.
func (ld *Lander) finish(ctx context.Context, file string, report models.Reporter) error {
	var j journal
	if err := store.ReadJSON(file, journalVersion, &j); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	report.Tell(models.StepBegun, "finishing an earlier landing on %s", git.Short(j.Branch))
	held, err := holdSwap(file)
	if err != nil {
		return err
	}
	defer held.Close()
	repo := ld.Workers.Dirs.Follow(j.Repo)
	if !git.IsGitDir(repo.GitDir) {
		return nil // its disk may come back
	}
	if i := slices.Index(j.Checkouts, j.Repo.Checkout); i >= 0 {
		j.Checkouts[i] = repo.Checkout
	}
	h, err := ld.Workers.Git.Open(ctx, repo.Checkout)
	if err == nil {
		dropDeadLocks(repo, j, file)
		_, err = ld.conclude(context.WithoutCancel(ctx), h, file, j)
	}
	if err != nil {
		return fmt.Errorf("an earlier landing on %s was cut off, and could not be finished: %w. If `git status` shows nothing amiss, delete %s", git.Short(j.Branch), err, file)
	}
	return nil
}

// dropDeadLocks deletes those that the landing's git left, if it was killed too. Such
// a lock was made after the journal, names no other commit, and has outlasted any live git's.
func dropDeadLocks(repo models.Repo, j journal, file string) {
	const held = time.Second
	began, err := os.Stat(file)
	locks := []string{filepath.Join(repo.GitDir, j.Branch+".lock")}
	for _, root := range j.Checkouts {
		locks = append(locks, filepath.Join(store.GitDirOf(root), "HEAD.lock"))
	}
	for _, lock := range locks {
		info, missing := os.Stat(lock)
		if err != nil || missing != nil || info.ModTime().Before(began.ModTime()) {
			continue
		}
		time.Sleep(min(held, time.Until(info.ModTime().Add(held))))
		still, err := os.Stat(lock)
		if err == nil && os.SameFile(info, still) && info.ModTime().Equal(still.ModTime()) && strings.HasPrefix(j.New+"\n", string(store.ReadSmall(lock, 1<<10))) {
			_ = os.Remove(lock) // or git will name it
		}
	}
}
