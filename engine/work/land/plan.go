package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/work/forge"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// planner works out one Landing.
type planner struct {
	*Lander
	strategy models.Strategy
	sites    []*site
	// earlier holds the candidates that have been examined.
	earlier []models.Candidate
}

// site is a target, with what its candidates share.
type site struct {
	target *models.Target
	*git.Handle
	guard guard
	// email is the person's.
	email string
}

// Plan says what landing these workers, in this order, would do. With no
// strategy, each repository's own holds. It uses only what has been fetched.
func (ld *Lander) Plan(ctx context.Context, ids []string, strategy models.Strategy) (plan models.Landing, err error) {
	if !slices.Contains([]models.Strategy{"", models.Squash, models.Rebase, models.Merge}, strategy) {
		return plan, fmt.Errorf("there is no strategy %q; use squash, rebase or merge", strategy)
	}
	_ = ld.FinishAll(ctx) // Land reports the same fault
	p := planner{Lander: ld, strategy: strategy}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		l, err := ld.Workers.Load(id)
		if err != nil {
			return plan, err
		}
		c := models.Candidate{Worker: l.Worker(time.Now(), ld.Workers.Config(l.Origin.Repo.Checkout).Health.Silence())}
		if c.Refusal, err = p.examine(ctx, l, &c); err != nil || ctx.Err() != nil {
			return plan, cmp.Or(ctx.Err(), err)
		}
		p.earlier = append(p.earlier, c)
	}
	plan.Candidates = p.earlier
	for i := range plan.Candidates {
		weighOrder(&plan.Candidates[i], plan.Candidates[i+1:])
		p.weighSiblings(&plan.Candidates[i], plan.Candidates)
	}
	return plan, nil
}

// examine fills a candidate in, as far as it gets. An error is about more than this worker.
func (p *planner) examine(ctx context.Context, l *worker.Log, c *models.Candidate) (refusal string, err error) {
	switch {
	case l.Queued():
		return "has not started, so it has nothing to land", nil
	case c.AgentState == models.Starting && l.Terminal == nil:
		return "is still being set up", nil
	case l.AtWork():
		return "is in the middle of a turn; land it when that ends", nil
	}
	h, err := p.Open(ctx, c.Repo)
	if err != nil {
		return "cannot land: " + err.Error(), nil
	}
	refs, err := h.Refs(ctx)
	if err != nil {
		return "", err
	}
	base := refs.Expand(c.Base)
	if len(base) == 0 && !git.IsHash(c.Base) {
		return p.lostBase(*c), nil
	}
	if !isBranch(base) {
		return fmt.Sprintf("started from %.40s, which is no branch to land on; merge its branch %s yourself", git.Short(c.Base), c.Branch), nil
	}
	s, refusal, err := p.destination(ctx, h, refs, *c)
	if s == nil {
		return refusal, err
	}
	c.Target = s.target
	if pull := p.openPull(ctx, s, refs, l); pull != nil {
		return fmt.Sprintf("has the open pull request #%d, so it lands there: %s", pull.Number, pull.URL), nil
	}
	if refusal, err = p.measure(ctx, s, l, c); err != nil {
		return "cannot be read: " + git.Complaint(err), nil
	}
	return refusal, nil
}

// isBranch reports whether the first of the full names that a base may mean is a branch.
func isBranch(meant []string) bool {
	return len(meant) > 0 && (strings.HasPrefix(meant[0], git.Heads) || strings.HasPrefix(meant[0], git.Remotes))
}

// site returns the one for a base, which is a full name.
func (p *planner) site(ctx context.Context, h *git.Handle, refs git.Refs, base string) (s *site, err error) {
	branch := h.Settings.BaseBranch(base)
	if i := slices.IndexFunc(p.sites, func(s *site) bool { return s.target.Repo.Is(h.Repo) && s.target.Branch == branch }); i >= 0 {
		return p.sites[i], nil
	}
	t := &models.Target{Repo: h.Repo, Branch: branch, Upstream: h.Settings.Upstream(branch)}
	if t.Upstream == "" && strings.HasPrefix(base, git.Remotes) {
		t.Upstream = base
	}
	t.Strategy = cmp.Or(p.strategy, models.Strategy(p.Workers.Config(h.Repo.Checkout).Land.Strategy))
	if t.Check, err = p.Checks.Command(h.Repo); err != nil {
		return nil, err
	}
	s = &site{target: t, Handle: h, guard: p.guardOf(h)}
	if s.email, err = mayCommit(ctx, h); err != nil {
		return nil, err
	}
	if t.Check == "" {
		s.warn("No check is set, so the work lands unchecked. Name your test command in land.check.")
	} else if _, missing := p.Workers.Sandbox(ctx); missing != nil {
		s.warn("There is no sandbox, so the check runs the workers' code unconfined; `jig doctor` says why.")
	}
	if _, note := startOf(ctx, h, t, refs[t.Branch].Hash, refs[t.Upstream].Hash); note != "" {
		s.warn(note)
	}
	p.sites = append(p.sites, s)
	return s, nil
}

// mayCommit returns the person's address, or what keeps jig from committing and checking out as them.
func mayCommit(ctx context.Context, h *git.Handle) (email string, err error) {
	programs := h.UntrustedSigners()
	if untrusted, is := errors.AsType[*git.UntrustedError](h.Trusted()); is {
		programs = append(programs, untrusted.Programs...)
	}
	if programs != nil {
		return "", &models.UntrustedError{Repo: h.Repo, Programs: programs}
	}
	if email, err = h.Committer(ctx); err != nil && ctx.Err() == nil {
		err = fmt.Errorf("git does not know who you are (%s); set user.name and user.email with `git config --global`", git.Complaint(err))
	}
	return email, err
}

func (s *site) warn(text string) {
	if !slices.Contains(s.target.Warnings, text) {
		s.target.Warnings = append(s.target.Warnings, text)
	}
}

// openPull returns a worker's open pull request. The forge is asked about a branch
// that has been pushed, since only a running daemon keeps the log up to date.
func (p *planner) openPull(ctx context.Context, s *site, refs git.Refs, l *worker.Log) *models.PullRequest {
	pull, o := l.Pull, l.Origin
	pushed := slices.ContainsFunc(s.Settings.Remotes(), func(remote string) bool { return refs[git.Remotes+remote+"/"+o.Branch].Hash != "" })
	if open := pull != nil && !pull.State.Ended(); open || pushed || o.PullNumber != 0 {
		branch := forge.Branch{Name: o.Branch, Since: l.Created, Number: o.PullNumber}
		if open {
			branch.Number = pull.Number
		}
		brief, cancel := context.WithTimeout(ctx, networkPatience)
		defer cancel()
		switch found := p.Pulls(brief, o.Repo, []forge.Branch{branch})[0]; {
		case found.Err != nil && !open:
			s.warn(o.Name + " has been pushed, and jig could not ask whether it has a pull request.")
		case found.PR != nil:
			pull = found.PR
		}
	}
	if pull == nil || pull.State.Ended() {
		return nil
	}
	return pull
}

// measure finds a worker's own change.
func (p *planner) measure(ctx context.Context, s *site, l *worker.Log, c *models.Candidate) (refusal string, err error) {
	at, err := git.Locate(c.Worktree)
	if err != nil {
		return "", err
	}
	if stopped := worktree.Stopped(at.GitDir); stopped != nil {
		return "has " + stopped[0] + " in its worktree; finish that first", nil
	}
	progress, err := p.Workers.Git.Progress(ctx, c.Worktree, c.Base)
	if err != nil {
		return "", err
	}
	if c.Change, err = p.Measure(ctx, c.ID, &progress); err != nil {
		return "", err
	}
	tips, err := baseTips(ctx, s.Handle, *c)
	if err != nil {
		return "", err
	}
	if _, err := s.Text(ctx, append([]string{"merge-base", c.Change.Head}, tips...)...); git.SaidNo(err) {
		return "shares no history with " + s.target.Name(), nil
	}
	if c.From, err = s.Fork(ctx, tips, c.Change.Head); err != nil {
		return "", err
	}
	c.From = s.SinceLanding(ctx, c.From, c.Change.Head, s.target.Branch, l.LastLanded)
	commits, err := ownCommits(ctx, s.Handle, c.Change.Head, append(tips, c.From))
	if err != nil {
		return "", err
	}
	c.Commits, c.Message = len(commits), s.message(c.Worker, commits, p.Workers.Config(c.Repo.Checkout).Commits)
	switch {
	case progress.Dirty:
		c.Uncommitted = true
		if s.target.Strategy == models.Merge && len(commits) > 0 {
			c.Message = commits[0].subject()
		}
		return "has uncommitted changes", nil
	case c.From == c.Change.Head && l.LastLanded.Head != c.From && !p.Workers.Merged(ctx, l):
		return "has no commits to land", nil
	case c.From == c.Change.Head: // nothing new would land, so there is nothing to read
		c.Change.UnreadFiles, c.Change.UnreadLines = 0, models.Lines{}
	case c.Change.Files == 0 && l.LastLanded.As == "":
		return "has commits that add up to no change", nil
	}
	return "", s.findGuarded(ctx, c)
}

// weighSiblings keeps two answers to one task from landing together.
func (p *planner) weighSiblings(c *models.Candidate, all []models.Candidate) {
	if c.Refusal != "" && !c.Uncommitted {
		return
	}
	if i := slices.IndexFunc(all, func(other models.Candidate) bool { return areSiblings(c.Worker, other.Worker) }); i >= 0 {
		c.Refusal, c.Uncommitted = "has the same task as "+all[i].Name+"; land only one of them", false
		return
	}
	for _, l := range p.siblings(c.Worker) {
		if l.LastLanded.As != "" {
			c.Target.Warnings = append(c.Target.Warnings, fmt.Sprintf("%s has the same task as %s, which has landed.", c.Name, l.Origin.Name))
		}
	}
}

// list names the first few items.
func list(items []string) string {
	const shown = 6
	text := strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		text += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(text)
}
