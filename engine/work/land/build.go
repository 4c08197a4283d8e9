package land

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"jig/config"
	"jig/engine/sys/git"
	"jig/models"
)

// step is one entry on top of those before it.
type step struct {
	*entry
	// commits lead to tip, and are not signed yet. There is none if the
	// entry was refused, or if the branch has its work already.
	commits []draft
	tip     string
	refusal *refusal
}

// draft is a commit, with all that it takes to make it again on another first parent.
type draft struct {
	git.NewCommit
	hash string
}

// build puts an entry on top of a commit.
func (r *run) build(ctx context.Context, onto string, e *entry) (step, error) {
	s := step{entry: e, tip: onto}
	if r.hasLanded(ctx, e, onto) {
		return s, nil
	}
	merged, err := r.apply(ctx, e.From, e.Change.Head, onto)
	if err != nil {
		return s, err
	}
	if !merged.Clean {
		s.refusal = r.conflicts(e, slices.Sorted(maps.Keys(merged.Conflicts)))
		return s, nil
	}
	changes, err := changesBetween(ctx, r.Handle, onto, merged.Tree)
	if err != nil || len(changes) == 0 {
		return s, err
	}
	// The base may have renamed a file that the worker changed.
	unseen := slices.DeleteFunc(r.guard.among(changes.paths()), func(name string) bool { return slices.Contains(e.Guarded, name) })
	if len(unseen) > 0 {
		s.refusal = &refusal{entry: e, why: "would change the guarded " + list(unseen) + " once it is combined", mend: "Run {rebase}, so that a person can read that change."}
		return s, nil
	}
	var commits []draft
	if commits, s.refusal, err = r.drafts(ctx, onto, merged.Tree, e); err != nil || s.refusal != nil {
		return s, err
	}
	if !e.hooked {
		if s.refusal, err = r.runHooks(ctx, e, onto, commits); err != nil || s.refusal != nil {
			return s, err
		}
	}
	e.hooked, s.commits, s.tip = true, commits, commits[len(commits)-1].hash
	return s, nil
}

// hasLanded reports whether another landing has put this very commit there since the plan was made.
func (r *run) hasLanded(ctx context.Context, e *entry, onto string) bool {
	last, err := r.lastLanded(e.Worker)
	return err == nil && last.Head == e.Change.Head && r.IsAncestor(ctx, last.As, onto)
}

// apply merges into onto the change between two commits, and nothing else of their
// history: not what they have from an upstream that onto lacks.
func (r *run) apply(ctx context.Context, from, to, onto string) (git.Merge, error) {
	sides := []string{onto, to}
	for i, side := range sides {
		tree, err := r.Text(ctx, "rev-parse", side+"^{tree}")
		if err == nil {
			sides[i], err = r.WorkingCommit(ctx, tree, from)
		}
		if err != nil {
			return git.Merge{}, err
		}
	}
	return r.MergeTrees(ctx, sides[0], sides[1])
}

// drafts makes an entry's commits by the strategy. tree is onto with its whole change.
func (r *run) drafts(ctx context.Context, onto, tree string, e *entry) ([]draft, *refusal, error) {
	c, rules := git.NewCommit{Tree: tree, Parents: []string{onto}, Message: e.Message}, r.rules
	if r.target.Strategy != models.Squash {
		tips, err := baseTips(ctx, r.Handle, e.Candidate)
		if err != nil {
			return nil, nil, err
		}
		own, err := ownCommits(ctx, r.Handle, e.Change.Head, append(tips, e.From))
		if err != nil {
			return nil, nil, err
		}
		if refused := r.badSubjects(e, own); refused != nil {
			return nil, refused, nil
		}
		if r.target.Strategy == models.Rebase {
			return r.replay(ctx, onto, tree, e, own)
		}
		var refused *refusal
		if c.Tree, refused, err = r.merge(ctx, onto, tree, e); err != nil || refused != nil {
			return nil, refused, err
		}
		c.Parents, rules = append(c.Parents, e.Change.Head), config.Commits{}
	}
	if problem := messageProblem(c.Message, rules); problem != "" {
		return nil, &refusal{entry: e, why: "needs another commit message: " + problem}, nil
	}
	hash, err := r.Commit(ctx, c)
	return []draft{{c, hash}}, nil, err
}

// merge returns the tree of a merge commit. That says that it has all of the worker's
// history, so it must. Beyond reviewed, it may bring only what the upstream has.
func (r *run) merge(ctx context.Context, onto, reviewed string, e *entry) (tree string, _ *refusal, err error) {
	merged, err := r.MergeTrees(ctx, onto, e.Change.Head)
	switch {
	case err != nil || !merged.Clean:
		return "", r.conflicts(e, slices.Sorted(maps.Keys(merged.Conflicts))), err
	case merged.Tree != reviewed && (r.target.Upstream == "" || !r.IsAncestor(ctx, e.From, r.target.Upstream)):
		return "", &refusal{entry: e, why: "would bring more than its own change by a merge; review it, and land it again"}, nil
	}
	return merged.Tree, nil, nil
}

// replay rebases commits. They must add up to whole, the tree with the change that was reviewed.
func (r *run) replay(ctx context.Context, onto, whole string, e *entry, own []commit) (drafts []draft, _ *refusal, err error) {
	tangled := &refusal{entry: e, why: "cannot be rebased commit by commit", mend: "Run {rebase}, resolve what conflicts, and leave no merge commit."}
	tree, err := r.Text(ctx, "rev-parse", onto+"^{tree}")
	if err != nil {
		return nil, nil, err
	}
	for _, c := range own {
		if c.parent == "" {
			return nil, tangled, nil
		}
		merged, err := r.apply(ctx, c.parent, c.hash, onto)
		if err != nil || !merged.Clean {
			return nil, tangled, err
		}
		d := draft{git.NewCommit{Tree: merged.Tree, Parents: []string{onto}, Message: c.message, Author: c.author}, c.hash}
		if c.parent != onto {
			if merged.Tree == tree {
				continue // the branch has this change already
			}
			if d.hash, err = r.Commit(ctx, d.NewCommit); err != nil {
				return nil, nil, err
			}
		}
		drafts, onto, tree = append(drafts, d), d.hash, merged.Tree
	}
	if tree != whole {
		return nil, tangled, nil
	}
	return drafts, nil, nil
}

// sign makes the steps' commits again with the person's signature, if they sign, and
// returns the last. It comes after the check, so that a key is used only for what lands.
func (r *run) sign(ctx context.Context, steps []step) (tip string, err error) {
	tip = r.start
	for i, s := range steps {
		for _, d := range s.commits {
			if r.Settings.Signs() {
				r.report.Tell(models.StepBegun, "signing the work of %s", s.Name)
				d.Parents = append([]string{tip}, d.Parents[1:]...)
				if d.hash, err = signed(ctx, r.Handle, d.NewCommit, r.prompt); err != nil {
					return "", err
				}
			}
			tip = d.hash
		}
		steps[i].tip = tip
	}
	return tip, nil
}

func signed(ctx context.Context, h *git.Handle, c git.NewCommit, prompt bool) (string, error) {
	c.Sign, c.Prompt = true, prompt
	hash, err := h.Commit(ctx, c)
	if err == nil {
		return hash, nil
	}
	fix := "unlock your key, or run `jig land` in a terminal with GPG_TTY set"
	if h.Settings.Get("gpg.format") == "ssh" {
		fix = "check user.signingkey, and give a key with a passphrase to `ssh-add`"
	}
	return "", cmp.Or(ctx.Err(), fmt.Errorf("git could not sign (%s); %s", git.Complaint(err), fix))
}
