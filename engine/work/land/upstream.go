package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// networkPatience is short, since work can land without the network.
const networkPatience = 10 * time.Second

// upstreamOf returns the remote that a target follows, and the branch there.
func upstreamOf(s git.Settings, t *models.Target) (remote, branch string) {
	for _, remote := range s.Remotes() {
		if name, found := strings.CutPrefix(t.Upstream, git.Remotes+remote+"/"); found {
			return remote, git.Heads + name
		}
	}
	return "", ""
}

func (r *run) fetch(ctx context.Context) {
	remote, _ := upstreamOf(r.Settings, r.target)
	if remote == "" {
		return
	}
	r.report.Tell(models.StepBegun, "fetching %s", remote)
	brief, cancel := context.WithTimeout(ctx, networkPatience)
	defer cancel()
	err := r.Fetch(brief, remote)
	if err != nil && strings.Contains(err.Error(), "lock") { // another fetch was writing the same refs
		err = r.Fetch(brief, remote)
	}
	if err != nil && brief.Err() != nil {
		err = fmt.Errorf("no answer in %s", networkPatience)
	}
	if err != nil && ctx.Err() == nil {
		r.report.Tell(models.StepWarning, "%s could not be fetched (%s), so the work lands on what was fetched before.", remote, git.Complaint(err))
	}
}

// position reads where the branch is now.
func (r *run) position(ctx context.Context) error {
	refs, err := r.Refs(ctx, git.Heads, git.Remotes)
	if err != nil {
		return err
	}
	var note string
	r.old = refs[r.target.Branch].Hash
	if r.start, note = startOf(ctx, r.Handle, r.target, r.old, refs[r.target.Upstream].Hash); r.start == "" {
		return fmt.Errorf("%s no longer exists; fetch it, or create it again", r.target.Name())
	}
	if note != "" && !slices.Contains(r.target.Warnings, note) {
		r.report.Tell(models.StepWarning, "%s", note)
	}
	return nil
}

// startOf returns the commit that work goes on top of, and what a person should know of that.
func startOf(ctx context.Context, h *git.Handle, t *models.Target, local, upstream string) (start, note string) {
	theirs := git.Short(t.Upstream)
	switch {
	case upstream == "" || local == upstream:
		return local, ""
	case local == "":
		return upstream, fmt.Sprintf("There is no local %s yet, so it is made from %s.", t.Name(), theirs)
	case h.IsAncestor(ctx, local, upstream):
		return upstream, ""
	case h.IsAncestor(ctx, upstream, local):
		return local, ""
	}
	return local, fmt.Sprintf("%s and %s have diverged, so the work lands on the local %[1]s.", t.Name(), theirs)
}

// track makes a branch that the landing has created follow its upstream.
func (r *run) track(ctx context.Context) {
	if remote, branch := upstreamOf(r.Settings, r.target); remote != "" {
		for key, value := range map[string]string{"remote": remote, "merge": branch} {
			_, _ = r.Text(ctx, "config", "--local", "--", "branch."+r.target.Name()+"."+key, value) // the work has landed without it
		}
	}
}

// pushTarget returns where `git push` would send the branch. A branch that was
// cut from origin/main follows that, and like git, jig does not take it as leave to push there.
func (r *run) pushTarget() (remote, branch string, err error) {
	name, mode := r.target.Name(), r.Settings.Get("push.default")
	followed, theirs := upstreamOf(r.Settings, r.target)
	remote = cmp.Or(r.Settings.Get("branch."+name+".pushremote"), r.Settings.Get("remote.pushdefault"), followed, r.Settings.FetchRemote(name))
	switch {
	case !slices.Contains(r.Settings.Remotes(), remote):
		return "", "", errors.New("it has no remote to push to; add one with `git remote add`, or leave out --push")
	case remote != followed || theirs == r.target.Branch || mode == "current" || mode == "matching":
		return remote, r.target.Branch, nil
	case mode == "upstream" || mode == "tracking":
		return remote, theirs, nil
	}
	return "", "", fmt.Errorf("it follows %s, which has another name, so where to push is unclear; leave out --push, or set git's push.default", git.Short(r.target.Upstream))
}

// push never forces.
func (r *run) push(ctx context.Context, remote, branch string) (pushed string, err error) {
	name := r.target.Name()
	pushed = remote + "/" + git.Short(branch)
	r.report.Tell(models.StepBegun, "pushing to %s", pushed)
	if hook := filepath.Join(r.hookFolder(r.Handle), "pre-push"); isProgram(hook) && !isLFSHook(hook) {
		r.report.Tell(models.StepWarning, "The pre-push hook is not run, since a push cannot happen in the sandbox.")
	}
	// It is that hook which would send LFS's files.
	if stored, _ := os.ReadDir(filepath.Join(r.Repo.GitDir, "lfs", "objects")); len(stored) > 0 {
		_, err = r.Run(ctx, git.Cmd{Checkout: true, Args: []string{"lfs", "push", "--", remote, r.old}})
	}
	if err == nil {
		_, err = r.Run(ctx, git.Cmd{Checkout: true, Args: []string{
			"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", remote, r.old + ":" + branch,
		}})
	}
	switch {
	case err == nil:
		return pushed, nil
	case strings.Contains(err.Error(), "[rejected]"):
		return "", fmt.Errorf("the work is on %s, and was not pushed: %s has commits that it lacks; run `git pull --rebase` there, and push", name, pushed)
	}
	return "", fmt.Errorf("the work is on %s, and was not pushed: %s; run `git push` there", name, git.Complaint(err))
}

// isLFSHook reports whether a hook is the three lines that `git lfs install` writes.
func isLFSHook(file string) bool {
	text := string(store.ReadSmall(file, 4<<10))
	return strings.Count(text, "\n") == 3 && strings.HasSuffix(text, "\ngit lfs pre-push \"$@\"\n")
}

func isProgram(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
