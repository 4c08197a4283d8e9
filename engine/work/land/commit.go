package land

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/work/worktree"
	"jig/models"
)

// CommitChanges commits all that a candidate has left uncommitted, if its files are
// still as the plan saw them. No file changes.
func (ld *Lander) CommitChanges(ctx context.Context, c models.Candidate, message string, report models.Reporter) error {
	repo, err := ld.Open(ctx, c.Repo)
	if err != nil {
		return err
	}
	if problem := ld.MessageProblem(repo.Repo, message); problem != "" {
		return fmt.Errorf("that cannot be the commit's message: %s", problem)
	}
	if _, err := mayCommit(ctx, repo); err != nil {
		return err
	}
	side := ld.begin().side(c.ID)
	if err := side.Stage(ctx, c); err != nil {
		return err
	}
	made := git.NewCommit{Tree: c.Change.Tree, Parents: []string{c.Change.Head}, Message: message}
	hash, err := repo.Commit(ctx, made)
	if err != nil {
		return err
	}
	hook, output, err := ld.askHooks(ctx, repo, hookJob{c, c.Change.Head, hash, []string{message}}, report)
	if err != nil {
		return err
	}
	if hook != "" {
		return fmt.Errorf("the %s hook refuses the changes of %s:\n%s", hook, c.Name, ld.redactOutput(c.Repo, output))
	}
	if repo.Settings.Signs() {
		if hash, err = signed(ctx, repo, made, false); err != nil {
			return err
		}
	}
	subject, _, _ := strings.Cut(message, "\n")
	return side.Adopt(ctx, c, hash, subject)
}

// Stage implements Side.
func (s Local) Stage(ctx context.Context, c models.Candidate) error {
	_, err := s.asPlanned(ctx, c)
	return err
}

// Adopt implements Side.
func (s Local) Adopt(ctx context.Context, c models.Candidate, hash, subject string) error {
	h, err := s.asPlanned(ctx, c)
	if err != nil {
		return err
	}
	// Killed in between, this leaves the changes staged.
	ctx = context.WithoutCancel(ctx)
	err = editIndex(h, func(scratch *git.Handle) error {
		_, err := scratch.Text(ctx, "read-tree", "--reset", "-i", hash)
		return err
	})
	if err != nil {
		return err
	}
	return h.MoveBranch(ctx, "HEAD", c.Change.Head, hash, "commit: "+subject, nil)
}

// asPlanned opens the worktree, if a commit of it would have the tree in the plan. It stores that tree.
func (s Local) asPlanned(ctx context.Context, c models.Candidate) (*git.Handle, error) {
	l, err := s.ld.Workers.Load(c.ID)
	if err != nil {
		return nil, err
	}
	h, err := s.ld.Workers.Git.Open(ctx, l.Origin.Worktree)
	if err != nil {
		return nil, err
	}
	if l.AtWork() || worktree.Stopped(h.GitDir) != nil || !h.Repo.Is(l.Origin.Repo) {
		return nil, fmt.Errorf("%s is at work again; land it when its turn ends", c.Name)
	}
	now, err := h.Snapshot(ctx)
	committed, unknown := h.Resolve(ctx, c.Change.Head+"^{tree}")
	switch {
	case err != nil || unknown != nil:
		return nil, cmp.Or(err, unknown)
	case len(now.Skipped) > 0:
		return nil, fmt.Errorf("jig does not commit a huge file or a nested repository, and %s has %s; commit, ignore or delete that in its worktree", c.Name, list(now.Skipped))
	case now.Head != c.Change.Head || now.Tree != c.Change.Tree:
		return nil, fmt.Errorf("%s has changed since you looked; review it, and land it again", c.Name)
	case now.Tree == committed:
		return nil, fmt.Errorf("the changes of %s are only in a submodule or in its index; `git status` in its worktree shows them", c.Name)
	}
	return h, nil
}
