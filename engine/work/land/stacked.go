package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// buildsOn reports whether a worker started from another's branch. One that was taken over outlives its worker.
// The branch of a host's worker is only there.
func buildsOn(upper, lower models.Worker) bool {
	return (lower.Host == "" || lower.Host == upper.Host) && upper.Repo.Is(lower.Repo) && upper.Name != lower.Name && !lower.Adopted && git.Short(upper.Base) == lower.Branch
}

// baseAmong returns the candidate that c builds on, or nil.
func baseAmong(all []models.Candidate, c models.Candidate) *models.Candidate {
	if i := slices.IndexFunc(all, func(other models.Candidate) bool { return buildsOn(c.Worker, other.Worker) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// destination returns where a candidate lands, or else why it cannot. It follows a worker
// that it builds on and that lands first, since that one's branch is about to be deleted.
func (p *planner) destination(ctx context.Context, h *git.Handle, refs git.Refs, c models.Candidate, base string) (s *site, refusal string, err error) {
	if lower := baseAmong(p.earlier, c); lower != nil {
		if lower.Refusal != "" {
			return nil, "builds on " + lower.Name + ", which cannot land yet", nil
		}
		s, err = p.site(ctx, h, refs, lower.Target.Branch)
		return s, "", err
	}
	workers := worker.Origins(p.Workers.Dirs)
	var landed models.Landed
	for upper := c.Worker; ; {
		i := slices.IndexFunc(workers, func(w models.Worker) bool { return buildsOn(upper, w) })
		if i < 0 {
			break
		}
		l, err := p.Workers.Load(workers[i].ID)
		if err != nil || !l.Landed() {
			break
		}
		upper, workers, landed = models.Worker{Origin: *l.Origin}, slices.Delete(workers, i, i+1), cmp.Or(landed, l.LastLanded)
		if next := refs.Expand(upper.Base); isBranch(next) && h.StillHas(ctx, h.Settings.BaseBranch(next[0]), landed) {
			base = next[0]
		}
	}
	s, err = p.site(ctx, h, refs, base)
	return s, "", err
}

// weighOrder keeps a candidate from changing the branch of one that was planned as it is now.
func weighOrder(c *models.Candidate, later []models.Candidate) {
	if lower := baseAmong(later, *c); lower != nil && c.Refusal == "" {
		c.Refusal = "builds on " + lower.Name + "; name that first"
	}
}

// baseTips returns the commits whose history is not a candidate's own work.
func baseTips(ctx context.Context, h *git.Handle, c models.Candidate) ([]string, error) {
	c.Base = cmp.Or(c.BaseTip, c.Base)
	tips, err := h.BaseTips(ctx, c.Base, c.Branch)
	if err == nil && h.Settings.BaseBranch(c.Base) != c.Target.Branch {
		more, _ := h.BaseTips(ctx, c.Target.Branch, c.Branch) // that branch may have yet to be made
		tips = append(tips, more...)
	}
	return tips, err
}

// lostBase is the refusal of a candidate whose base is gone.
func (p *planner) lostBase(c models.Candidate) string {
	removed, _ := p.Workers.Trees.Rescues() // they only improve the advice
	for _, r := range removed {
		if r.Tree.Repo.Is(c.Repo) && r.Tree.Branch == git.Short(c.Base) {
			return fmt.Sprintf("builds on %s, which has been removed; run `jig restore %s`, and land it again", r.Name, proc.Quote(r.Name))
		}
	}
	return "has lost its base " + c.Base + "; fetch it, or create it again"
}
