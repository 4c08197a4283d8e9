package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/work/forge"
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
	// sentTo names the hosts that have been sent the branch.
	sentTo []string
}

// Plan says what landing these workers, in this order, would do. With no
// strategy, each repository's own holds. It uses only what has been fetched.
func (ld *Lander) Plan(ctx context.Context, ids []string, strategy models.Strategy) (plan models.Landing, err error) {
	if !slices.Contains([]models.Strategy{"", models.Squash, models.Rebase, models.Merge}, strategy) {
		return plan, fmt.Errorf("there is no strategy %q; use squash, rebase or merge", strategy)
	}
	_ = ld.FinishAll(ctx) // Land reports the same fault
	p := planner{Lander: ld.begin(), strategy: strategy}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		now, err := p.standing(ctx, id)
		c := models.Candidate{Worker: now.Worker}
		if err == nil {
			c.Refusal, err = p.examine(ctx, now, &c)
		} else if host, _ := models.SplitHost(id); host != "" { // which holds up no other
			c, err = p.unreached(ctx, id, err), nil
		}
		if err != nil || ctx.Err() != nil {
			return plan, cmp.Or(ctx.Err(), err)
		}
		p.earlier = append(p.earlier, c)
	}
	plan.Candidates = p.earlier
	for i := range plan.Candidates {
		weighOrder(&plan.Candidates[i], plan.Candidates[i+1:])
		p.weighSiblings(ctx, &plan.Candidates[i], plan.Candidates)
	}
	return plan, nil
}

// examine fills a candidate in, as far as it gets. An error is about more than this worker.
func (p *planner) examine(ctx context.Context, now Standing, c *models.Candidate) (refusal string, err error) {
	switch elsewhere, _ := models.SplitHost(c.Repo.GitDir); {
	case elsewhere != "":
		return "is in a repository that was not sent to " + c.Host + " from here; run `jig land` there", nil
	case now.Queued:
		return "has not started, so it has nothing to land", nil
	case now.SettingUp:
		return "is still being set up", nil
	case now.AtWork:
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
	named := c.Base
	if c.Host != "" {
		if named, refusal = p.footing(ctx, h, c); refusal != "" {
			return refusal, nil
		}
	}
	base := refs.Expand(named)
	if len(base) == 0 && !git.IsHash(c.Base) {
		return p.lostBase(*c), nil
	}
	if !isBranch(base) {
		return fmt.Sprintf("started from %.40s, which is no branch to land on; merge its branch %s yourself", git.Short(c.Base), c.Branch), nil
	}
	s, refusal, err := p.destination(ctx, h, refs, *c, base[0])
	if s == nil {
		return refusal, err
	}
	c.Target = s.target
	if pull := p.openPull(ctx, s, refs, c.Worker); pull != nil {
		return fmt.Sprintf("has the open pull request #%d, so it lands there: %s", pull.Number, pull.URL), nil
	}
	if c.Host != "" {
		if refusal = p.prepare(ctx, s, *c); refusal != "" {
			return refusal, nil
		}
	}
	if refusal, err = p.measure(ctx, s, now.LastLanded, c); err != nil {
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
func (p *planner) openPull(ctx context.Context, s *site, refs git.Refs, w models.Worker) *models.PullRequest {
	pull, o := w.Pull, w.Origin
	pushed := slices.ContainsFunc(s.Settings.Remotes(), func(remote string) bool { return refs[git.Remotes+remote+"/"+o.Branch].Hash != "" })
	if open := pull != nil && !pull.State.Ended(); open || pushed || o.PullNumber != 0 {
		branch := forge.Branch{Name: o.Branch, Since: w.Created, Number: o.PullNumber}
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
func (p *planner) measure(ctx context.Context, s *site, last models.Landed, c *models.Candidate) (refusal string, err error) {
	m, err := p.side(c.ID).Measure(ctx, c.ID)
	if err != nil {
		return "", err
	}
	if m.Stopped != "" {
		return "has " + m.Stopped + " in its worktree; finish that first", nil
	}
	if c.Change = m.Change; c.Host != "" {
		if err := p.fetchWork(ctx, s, *c, last); err != nil {
			return "", err
		}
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
	c.From = s.SinceLanding(ctx, c.From, c.Change.Head, s.target.Branch, last)
	commits, err := ownCommits(ctx, s.Handle, c.Change.Head, append(tips, c.From))
	if err != nil {
		return "", err
	}
	c.Commits, c.Message = len(commits), s.message(c.Worker, commits, p.Workers.Config(c.Repo.Checkout).Commits)
	switch {
	case m.Dirty:
		c.Uncommitted = true
		if s.target.Strategy == models.Merge && len(commits) > 0 {
			c.Message = commits[0].subject()
		}
		return "has uncommitted changes", nil
	case c.From == c.Change.Head && last.Head != c.From && !p.side(c.ID).Merged(ctx, c.ID):
		return "has no commits to land", nil
	case c.From == c.Change.Head: // nothing new would land, so there is nothing to read
		c.Change.UnreadFiles, c.Change.UnreadLines = 0, models.Lines{}
	case c.Change.Files == 0 && last.As == "":
		return "has commits that add up to no change", nil
	}
	if c.Host != "" {
		if refusal, err = s.asMeasured(ctx, c); refusal != "" || err != nil {
			return refusal, err
		}
	}
	return "", s.findGuarded(ctx, c)
}

// weighSiblings keeps two answers to one task from landing together.
func (p *planner) weighSiblings(ctx context.Context, c *models.Candidate, all []models.Candidate) {
	if c.Refusal != "" && !c.Uncommitted {
		return
	}
	if i := slices.IndexFunc(all, func(other models.Candidate) bool { return areSiblings(c.Worker, other.Worker) }); i >= 0 {
		c.Refusal, c.Uncommitted = "has the same task as "+all[i].Name+"; land only one of them", false
		return
	}
	for _, sibling := range p.siblings(ctx, c.Worker) {
		if sibling.LastLanded.As != "" {
			c.Target.Warnings = append(c.Target.Warnings, fmt.Sprintf("%s has the same task as %s, which has landed.", c.Name, sibling.Worker.Name))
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
