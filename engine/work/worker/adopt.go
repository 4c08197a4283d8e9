package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/worktree"
	"jig/models"
)

// Forge is what a spawn asks about a repository's pull requests.
type Forge interface {
	HasPulls(ctx context.Context, repo models.Repo) bool
	PullSource(ctx context.Context, repo models.Repo, number int) (models.PullSource, error)
}

// findWork puts the branch or pull request that a spawn takes over into its request, and names the worker after it.
func (m *Manager) findWork(ctx context.Context, s *models.Spawn, r *worktree.Request) error {
	switch r.Branch = s.Branch; {
	case s.Pull != 0 && s.Branch != "":
		return errors.New("a pull request has its own branch; give --pr or --branch, not both")
	case s.Pull != 0:
		s.Report.Tell(models.StepBegun, "looking up #%d", s.Pull)
		pull, err := m.Forge.PullSource(ctx, r.Repo, s.Pull)
		if err != nil {
			return err
		}
		r.Pull, r.Branch, r.Base = &pull, pull.Branch, cmp.Or(s.Base, pull.Remote+"/"+pull.Base)
		if pull.Fork != "" { // whose branch may have any name, such as main
			r.Branch = fmt.Sprint("pr-", pull.Number)
		}
	case s.Branch == "":
		return nil
	}
	r.Adopt = true
	if s.Name == "" {
		if s.Name = r.Branch; checkName(s.Name) != nil {
			s.Name = models.SuggestName("", r.Branch)
		}
	}
	for _, w := range Origins(m.Dirs) {
		if w.Branch == r.Branch && w.Repo.Is(r.Repo) {
			return fmt.Errorf("the worker %s has the branch %s; use that one, or remove it with `jig rm %s`", w.Name, w.Branch, proc.Quote(w.Name))
		}
	}
	return nil
}

// checkFork returns a *models.ForkError for a pull request from a fork, unless a person has agreed to this very commit.
func (m *Manager) checkFork(ctx context.Context, tree worktree.Planned, pull *models.PullSource, agreed string) error {
	const maxDiff = 200 << 10
	if pull == nil || pull.Fork == "" || agreed == tree.Start { // its author could make two commits that start alike
		return nil
	}
	h, err := m.Git.Open(ctx, tree.Repo.Checkout)
	if err != nil {
		return err
	}
	diff := []string{"diff", "--no-ext-diff", "--no-textconv", "--no-renames", "--text", "--ignore-submodules=none", tree.Base + "..." + tree.Start}
	out, err := h.Text(ctx, append(slices.Clone(diff), "--name-only", "-z", "--")...)
	if err != nil {
		return err
	}
	fork, protection := &models.ForkError{Number: pull.Number, Owner: pull.Fork, Head: tree.Start}, m.Protection(tree.Repo.Checkout)
	for _, name := range git.Records(out) {
		// Set-up clones what .gitmodules names.
		if _, guarded := protection(filepath.Join(tree.Repo.Checkout, name)); guarded || name == ".gitmodules" {
			fork.Guarded = append(fork.Guarded, name)
		} else {
			fork.Others++
		}
	}
	if len(fork.Guarded) == 0 {
		return fork
	}
	res, err := h.Run(ctx, git.Cmd{Args: slices.Concat(diff, []string{"--"}, fork.Guarded), Limit: maxDiff})
	if err != nil {
		return err
	}
	if fork.Diff = res.Text(); res.Truncated {
		fork.Diff += "\n[The changes go on; read the rest in the pull request.]"
	}
	return fork
}
