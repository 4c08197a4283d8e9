// Package review shows a worker's change, and remembers what a person has read
// of it and said about it.
//
// Every scope is a pair of git trees. What has been read is a tree too: the base
// with the hunks that were marked, much as git's index holds those that were
// staged. So a mark belongs to content and not to a commit, and what is unread is
// the difference from that tree. The trees are kept with the checkpoints, and the
// repository gets no object or ref.
package review

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
	"jig/models"
)

// Review is one worker's change, with its read marks and comments. Any number of processes may use it at once.
type Review struct {
	Origin      models.Origin
	Folder      worker.Folder
	Checkpoints *checkpoint.Worker
	// Pull is its pull request, whose open threads are shown.
	Pull *models.PullRequest
	// Landed is its last landing. Once it has changed again, that much is the base's.
	Landed models.Landed
	// Seen, if set, is a look at the worktree that was just taken. Only the list's sizes may rest on one.
	Seen git.Look
}

// Of returns the review of a worker that has started.
func Of(m *worker.Manager, l *worker.Log) Review {
	// No checkpoint is taken, so their limits do not matter.
	return Review{Origin: *l.Origin, Folder: l.Folder, Pull: l.Pull, Landed: l.LastLanded, Checkpoints: m.Checkpoints(*l.Origin, config.Checkpoints{})}
}

const stateVersion = 1

// state is what a person has done in a review. It is a released format.
type state struct {
	V int `json:"v"`
	// Read is the tree of the commit Fork, with all that has been read applied to it. Both are empty until something is.
	Fork     string    `json:"fork,omitempty"`
	Read     string    `json:"read,omitempty"`
	Comments []comment `json:"comments,omitempty"`
	// letters are to be posted once the state is stored.
	letters []worker.Letter
}

func (r Review) state() (s state, err error) {
	if err = store.ReadJSON(r.Folder.ReviewFile(), stateVersion, &s); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
}

// update changes the state under a lock, and keeps the objects that it then names.
// It posts the state's new letters last, so that no comment is both on its way and still a draft.
func (r Review) update(ctx context.Context, change func(*git.Handle, *state) error) error {
	unlock, err := store.Lock(ctx, r.Folder.ReviewFile()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	s, err := r.state()
	if err != nil {
		return err
	}
	r.followPost(&s)
	return r.Checkpoints.Read(ctx, func(h *git.Handle) error {
		if err := change(h, &s); err != nil {
			return err
		}
		objects := []string{s.Fork, s.Read}
		for _, c := range s.Comments {
			objects = append(objects, c.Tree)
		}
		if err := r.Checkpoints.Pin(slices.DeleteFunc(objects, func(id string) bool { return id == "" })...); err != nil {
			return err
		}
		s.V = stateVersion
		err := store.WriteJSON(r.Folder.ReviewFile(), s)
		for _, letter := range s.letters {
			if err == nil {
				err = r.Folder.Post(letter)
			}
		}
		return err
	})
}

// look is a worker's files at one moment.
type look struct {
	Review
	// repo takes attributes from the person's checkout, so a worker cannot have its own lines hidden.
	repo, worktree *git.Handle
	git.Snapshot
	state state
	tips  []string
	fork  string
	// read is the state's tree, carried over to fork. It is fork itself while nothing is read.
	read string
}

// look calls use with the files as they are now. If a caller knows that the
// worktree is clean, it gives the commit, and git is spared a look at every file.
func (r Review) look(ctx context.Context, cleanAt string, use func(*look) error) error {
	s, err := r.state()
	if err != nil {
		return err
	}
	r.followPost(&s)
	return r.Checkpoints.ReadWorktree(ctx, func(repo, worktree *git.Handle) error {
		l := &look{Review: r, repo: repo, worktree: worktree, state: s}
		var both errgroup.Group
		both.Go(func() (err error) {
			l.tips, err = repo.BaseTips(ctx, r.Origin.Base, r.Origin.Branch)
			return err
		})
		both.Go(func() (err error) {
			if l.Head = cleanAt; cleanAt == "" {
				l.Snapshot, err = worktree.WithIndexIn(string(r.Folder)).SnapshotAfter(ctx, r.Seen)
			} else {
				l.Tree, err = repo.Text(ctx, "rev-parse", cleanAt+"^{tree}")
			}
			return err
		})
		if err := both.Wait(); err != nil {
			return err
		}
		// What a stopped merge has brought in from the base is not the worker's either.
		merging := strings.Fields(string(store.ReadSmall(filepath.Join(worktree.GitDir, "MERGE_HEAD"), 1<<10)))
		heads := append([]string{l.Head}, slices.DeleteFunc(merging, func(hash string) bool { return !git.IsHash(hash) })...)
		if l.fork, err = repo.Fork(ctx, l.tips, heads...); err != nil {
			return err
		}
		if l.Head != r.Landed.Head || len(l.Uncommitted) > 0 {
			l.fork = repo.SinceLanding(ctx, l.fork, l.Head, repo.Settings.BaseBranch(r.Origin.Base), r.Landed)
		}
		l.read = s.readAt(ctx, repo, l.fork)
		return use(l)
	})
}

// readAt returns what has been read, as a change to fork. If its objects are gone, nothing counts as read.
func (s state) readAt(ctx context.Context, h *git.Handle, fork string) string {
	if s.Read == "" {
		return fork
	}
	read, err := carry(ctx, h, s.Read, s.Fork, fork)
	if err != nil {
		return fork
	}
	return read
}
