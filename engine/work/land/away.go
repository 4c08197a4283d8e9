package land

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/check"
	"jig/models"
)

// Host is the Side of another machine. Its word counts only for how its own workers stand.
// What would land is worked out here, from the commits.
type Host interface {
	Side
	// Sent reports whether a worker's base is a branch that a person has sent there.
	Sent(repo models.Repo, base string) bool
	// Send brings its copy of a branch up to date.
	Send(ctx context.Context, repo models.Repo, branch string) error
	// Fetch gets objects of a worker's into h, once git has checked them.
	Fetch(ctx context.Context, h *git.Handle, id string, wanted git.Wanted) error
}

// begin returns a Lander for one job, which waits only once for a host that does not answer.
func (ld *Lander) begin() *Lander {
	one := *ld
	one.hosts = map[string]Host{}
	return &one
}

func (ld *Lander) host(name string) Host {
	if ld.hosts[name] == nil {
		ld.hosts[name] = ld.Reach(name)
	}
	return ld.hosts[name]
}

func (ld *Lander) side(id string) Side {
	if name, _ := models.SplitHost(id); name != "" {
		return ld.host(name)
	}
	return ld.Local()
}

// standing takes the last landing of a host's worker from this machine's own receipt.
func (ld *Lander) standing(ctx context.Context, id string) (Standing, error) {
	now, err := ld.side(id).Standing(ctx, id)
	if err != nil || now.Worker.Host == "" {
		return now, err
	}
	now.LastLanded, err = ld.lastLanded(now.Worker)
	return now, err
}

func (ld *Lander) lastLanded(w models.Worker) (models.Landed, error) {
	if w.Host == "" {
		l, err := ld.Workers.Load(w.ID)
		if err != nil {
			return models.Landed{}, err
		}
		return l.LastLanded, nil
	}
	r, err := readReceipt(ld.receiptOf(w.ID))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !r.Created.Equal(w.Created):
		return models.Landed{}, nil
	default:
		return r.Landed, err
	}
}

// unreached is the candidate for a worker whose host has not said how it stands.
func (ld *Lander) unreached(ctx context.Context, id string, why error) models.Candidate {
	c := models.Candidate{Worker: models.Worker{ID: id, Origin: models.Origin{Name: id}}, Refusal: "cannot be read: " + why.Error()}
	for _, w := range ld.side(id).Workers(ctx) {
		if w.ID == id {
			c.Worker = w
		}
	}
	return c
}

// footing returns the base by which a host's worker finds its destination, or else why it cannot land.
// If it builds on another worker there, whose branch is not here, it gets that one's commit as BaseTip.
func (p *planner) footing(ctx context.Context, h *git.Handle, c *models.Candidate) (base, refusal string) {
	host := p.host(c.Host)
	if lower := baseAmong(p.earlier, *c); lower != nil && lower.Host != "" {
		if lower.Refusal != "" {
			return "", "builds on " + lower.Name + ", which cannot land yet"
		}
		c.BaseTip = lower.Change.Head
		return lower.Target.Branch, ""
	}
	if git.IsHash(c.Base) || host.Sent(c.Repo, c.Base) {
		return c.Base, ""
	}
	workers := host.Workers(ctx)
	i := slices.IndexFunc(workers, func(w models.Worker) bool { return buildsOn(c.Worker, w) })
	if i < 0 {
		return "", fmt.Sprintf("started from %.40s, which is no branch that was sent to %s from here; push its branch %s, and merge that yourself", git.Short(c.Base), c.Host, c.Branch)
	}
	r, err := readReceipt(p.receiptOf(workers[i].ID))
	if err != nil || !r.Created.Equal(workers[i].Created) || !r.Repo.Is(c.Repo) || !h.StillHas(ctx, r.Branch, r.Landed) {
		return "", fmt.Sprintf("builds on %s, whose branch is on %s; land that first, or name both in that order", workers[i].Name, c.Host)
	}
	c.BaseTip = r.Head
	return r.Branch, ""
}

// prepare has a host measure against the base as it is here. It returns why a worker there cannot land on it.
func (p *planner) prepare(ctx context.Context, s *site, c models.Candidate) (refusal string) {
	if _, missing := p.Workers.Sandbox(ctx); missing != nil && s.target.Check != "" {
		return "comes from " + c.Host + ", and there is no sandbox here to check its code in; `jig doctor` says why"
	}
	if !slices.Contains(s.sentTo, c.Host) {
		s.sentTo = append(s.sentTo, c.Host)
		_ = p.tellHost(ctx, c.Host, p.host(c.Host)) // Land reports the same fault
		local, _ := s.Resolve(ctx, s.target.Branch)
		_ = p.host(c.Host).Send(ctx, c.Repo, sendable(s.target, local)) // asMeasured notices if that matters
	}
	return ""
}

// sendable names a target's branch, or its upstream while there is no local commit.
func sendable(t *models.Target, local string) string {
	if local == "" {
		return t.Upstream
	}
	return t.Branch
}

// fetchWork gets the commits of a host's worker. They may build only on its base, and on work that the host has sent.
func (p *planner) fetchWork(ctx context.Context, s *site, c models.Candidate, last models.Landed) error {
	tips, _ := s.BaseTips(ctx, s.target.Branch, "") // without them the host sends more
	more, _ := s.BaseTips(ctx, cmp.Or(c.BaseTip, c.Base), "")
	wanted := git.Wanted{Commits: []string{c.Change.Head}, Haves: append(s.Haves(ctx, append(tips, more...), c.Change.Fork), last.Head)}
	if c.BaseTip != "" {
		wanted.Commits = append(wanted.Commits, c.BaseTip)
	}
	return p.host(c.Host).Fetch(ctx, s.Handle, c.ID, wanted)
}

// admit has a candidate's policy hold in a job, until done is called. For a host's worker, that is
// the repository's policy where it leaves its base, and its code never runs outside the sandbox.
func (ld *Lander) admit(ctx context.Context, h *git.Handle, job *check.Job, c models.Candidate) (done func(), err error) {
	if c.Host == "" {
		job.Worktrees = append(job.Worktrees, c.Worktree)
		return func() {}, nil
	}
	job.Unasked, job.Hosts = true, append(job.Hosts, c.Host)
	// One byte too many, so that a file which is too large is refused when it is read.
	policy, err := h.FileAt(ctx, c.From, config.RepoFile, config.MaxFileSize+1)
	if err != nil {
		return nil, fmt.Errorf("read %s in the commit that %s started from: %w", config.RepoFile, c.Name, err)
	}
	if policy.Link != "" { // it leads out of the commit, so it means what it does in the main checkout
		job.Started = append(job.Started, fspath.From(h.Repo.Checkout, policy.Link))
		return func() {}, nil
	}
	file := filepath.Join(ld.folder(), "policy-"+rand.Text()+".toml")
	job.Started = append(job.Started, file)
	return func() { _ = os.Remove(file) }, cmp.Or(store.MakeDir(ld.folder()), store.WriteUnsynced(file, policy.Data))
}

// asMeasured returns a refusal unless what would land is the change that the host shows in a review.
func (s *site) asMeasured(ctx context.Context, c *models.Candidate) (refusal string, err error) {
	tree, err := s.Resolve(ctx, c.Change.Head+"^{tree}")
	switch {
	case err != nil:
		return "", err
	case tree != c.Change.Tree:
		return "has a commit that is not what " + c.Host + " shows of it; review it, and land it again", nil
	case c.From == c.Change.Fork || c.From == c.Change.Head:
	case git.IsHash(c.Change.Fork) && s.IsAncestor(ctx, c.Change.Fork, c.From): // what was read is another difference
		c.Change.UnreadFiles, c.Change.UnreadLines = max(c.Change.Files, 1), c.Change.Lines
	default:
		return fmt.Sprintf("has commits that %s takes for its base's, and that %s lacks here, so no review has shown them; run `git fetch`, and land it again", c.Host, s.target.Name()), nil
	}
	return "", nil
}
