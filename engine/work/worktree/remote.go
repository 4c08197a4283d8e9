package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/models"
)

// A stale base is better than a long wait, but a branch to adopt cannot be done without.
const (
	basePatience  = 5 * time.Second
	adoptPatience = 2 * time.Minute
)

// fetchFirst brings the base's remote up to date, and returns its name. If that fails, it only warns.
func fetchFirst(ctx context.Context, h *git.Handle, r Request) string {
	remote := remoteOf(ctx, h, r.Base)
	if remote == "" || r.Fetched {
		return remote
	}
	r.Report.Tell(models.StepBegun, "fetching %s", remote)
	brief, cancel := context.WithTimeout(ctx, basePatience)
	defer cancel()
	err := h.Fetch(brief, remote)
	if err != nil && strings.Contains(err.Error(), "lock") { // another fetch was writing the same refs
		err = h.Fetch(brief, remote)
	}
	if errors.Is(brief.Err(), context.DeadlineExceeded) && err != nil {
		err = fmt.Errorf("no answer in %s", basePatience)
	}
	if err != nil && ctx.Err() == nil {
		r.Report.Tell(models.StepWarning, "%s could not be fetched (%s), so the worker starts from what was fetched before", remote, git.Complaint(err))
	}
	return remote
}

// remoteOf returns the remote that a base names, or else the usual one, if there is one.
func remoteOf(ctx context.Context, h *git.Handle, base string) string {
	current, _ := h.Branch(ctx)
	named, _, _ := strings.Cut(git.Short(base), "/")
	for _, remote := range []string{named, h.Settings.FetchRemote(git.Short(current)), "origin"} {
		if slices.Contains(h.Settings.Remotes(), remote) {
			return remote
		}
	}
	return ""
}

// remotesWith names the remotes that had a branch at the last fetch, origin first.
func remotesWith(h *git.Handle, refs git.Refs, branch string) []string {
	remotes := slices.DeleteFunc(h.Settings.Remotes(), func(remote string) bool {
		ref := refs[git.Remotes+remote+"/"+branch]
		return ref.Hash == "" || ref.Target != ""
	})
	if i := slices.Index(remotes, "origin"); i > 0 {
		remotes[0], remotes[i] = remotes[i], remotes[0]
	}
	return remotes
}

// aheadOf returns the remote's copy of a local branch, if that has all its commits and more.
func aheadOf(ctx context.Context, h *git.Handle, refs git.Refs, branch string) string {
	ref := git.Remotes + h.Settings.FetchRemote(branch) + "/" + branch
	ours, theirs := refs[git.Heads+branch].Hash, refs[ref].Hash
	if ours != "" && theirs != "" && ours != theirs && h.IsAncestor(ctx, ours, theirs) {
		return ref
	}
	return ""
}

// checkRemoteFree refuses a new branch whose push would meet another of its name.
// jig's fetches prune nothing, so the remote is asked whether that is still there.
func checkRemoteFree(ctx context.Context, h *git.Handle, refs git.Refs, branch string) error {
	remote := cmp.Or(h.Settings.Get("remote.pushdefault"), h.Settings.FetchRemote(branch))
	if !slices.Contains(remotesWith(h, refs, branch), remote) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, basePatience)
	defer cancel()
	if has, err := h.RemoteHas(ctx, remote, git.Heads+branch); err == nil && !has {
		return nil
	}
	return fmt.Errorf("%s already has a branch %s; work on it with --branch %s, or choose another name", remote, branch, proc.Quote(branch))
}

// adopt plans for a branch that exists: the local one, or else a new copy of the remote's.
func (p *Planned) adopt(ctx context.Context, h *git.Handle, refs git.Refs, r Request, remote string) error {
	if p.Start = refs[p.ref()].Hash; p.Start != "" {
		p.Adopted = true
		if newer := aheadOf(ctx, h, refs, p.Branch); newer != "" {
			r.Report.Tell(models.StepWarning, "your %s is behind %s; run `git pull` in the worktree to catch up", p.Branch, git.Short(newer))
		} else if r.Pull != nil && !h.IsAncestor(ctx, r.Pull.Head, p.Start) {
			r.Report.Tell(models.StepWarning, "your %s lacks commits of #%d; run `git pull` in the worktree to catch up", p.Branch, r.Pull.Number)
		}
		return checkNotCheckedOut(ctx, h, p.Branch)
	}
	if err := checkBranchFree(refs, p.Branch); err != nil {
		if prefix, rest, _ := strings.Cut(p.Branch, "/"); slices.Contains(remotesWith(h, refs, rest), prefix) {
			return fmt.Errorf("name the branch without its remote, as --branch %s", proc.Quote(rest))
		}
		return err
	}
	p.remote, p.merge = append(remotesWith(h, refs, p.Branch), remote)[0], p.ref()
	if r.Pull != nil {
		p.remote = r.Pull.BranchRemote
	}
	tip := git.Remotes + p.remote + "/" + p.Branch
	spec := "+" + p.merge + ":" + tip // a clone of one branch fetches no other by itself
	if r.Pull != nil && r.Pull.Fork != "" {
		p.remote, p.merge, tip = r.Pull.Remote, fmt.Sprintf("refs/pull/%d/head", r.Pull.Number), r.Pull.Head
		spec = p.merge
	}
	var unfetched error
	if p.remote != "" && (r.Pull != nil || refs[tip].Hash == "") {
		patient, cancel := context.WithTimeout(ctx, adoptPatience)
		defer cancel()
		unfetched = h.Fetch(patient, p.remote, spec)
	}
	start, err := h.Resolve(ctx, tip+"^{commit}")
	switch p.Start = start; {
	case err != nil || start != "":
		return err
	case unfetched != nil && !strings.Contains(unfetched.Error(), "find remote ref"):
		return fmt.Errorf("%s is not here, and %s could not be fetched (%s); try again once it can", p.Branch, p.remote, git.Complaint(unfetched))
	case r.Pull != nil:
		return fmt.Errorf("%s does not have the commits of #%d; check that its branch still exists, and try again", p.remote, r.Pull.Number)
	}
	return fmt.Errorf("there is no branch %s here or on a remote; `git branch -a` lists them, and without --branch jig makes a new one", p.Branch)
}

func checkNotCheckedOut(ctx context.Context, h *git.Handle, branch string) error {
	out, err := h.Text(ctx, "worktree", "list", "--porcelain")
	var folder string
	for _, record := range lines(out) {
		if path, ok := strings.CutPrefix(record, "worktree "); ok {
			folder = path
		}
		if record == "branch "+git.Heads+branch {
			return fmt.Errorf("%s is checked out in %s; switch to another branch there, or start a new one from it with --base %s", branch, folder, proc.Quote(branch))
		}
	}
	return err
}

// track makes a copy of a remote's branch pull from that.
func (p Planned) track(ctx context.Context, repo *git.Handle) error {
	if p.remote == "" {
		return nil
	}
	unlock, err := lock(ctx, p.Repo) // git does not wait for another writer of its config
	if err != nil {
		return err
	}
	defer unlock()
	for key, value := range map[string]string{"remote": p.remote, "merge": p.merge} {
		if _, err := repo.Text(ctx, "config", "--local", "--", "branch."+p.Branch+"."+key, value); err != nil {
			return err
		}
	}
	return nil
}
