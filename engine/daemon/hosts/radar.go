package hosts

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jig/engine/sys/git"
	"jig/engine/work"
	"jig/engine/work/checkpoint"
	"jig/engine/work/radar"
	"jig/models"
)

// mostSnapshot bounds a pack for the radar, which no person has asked for.
const mostSnapshot = 64 << 20

// Radar is the engine's part of that name, for the workers of every machine. Their files are compared here.
type Radar struct {
	*work.Radar
	Workers *Workers
}

// comparable reports whether a worker's base is on this machine.
func (hs *Hosts) comparable(w models.Worker) bool {
	return w.Host == "" || meant(hs.bases(w.Host, w.Repo), w.Base) != ""
}

// fetchChange gets a worker's files into the checkpoint store. before is a tree of its that was fetched earlier.
func (hs *Hosts) fetchChange(ctx context.Context, w models.Worker, before models.ChangeSet) error {
	c := w.Change
	if !git.IsHash(c.Head) || !git.IsHash(c.Tree) || !git.IsHash(c.Fork) {
		return errors.New(w.Host + " sent a change that git cannot have made")
	}
	wanted := git.Wanted{Commits: []string{c.Head, c.Fork}, Tree: c.Tree, Before: before.Tree}
	return checkpoint.Open(hs.Dirs, hs.Repos.Git, w.Repo).Read(ctx, func(h *git.Handle) error {
		tips, _ := h.BaseTips(ctx, w.Base, "") // without them the host sends more
		wanted.Haves = append(h.Haves(ctx, tips, c.Fork), before.Head)
		return (&side{hs: hs, name: w.Host, mostPack: mostSnapshot}).Fetch(ctx, h, w.ID, wanted)
	})
}

// among returns a radar that can measure these workers, wherever they run.
func (r *Radar) among(workers []models.Worker) radar.Radar {
	hs := r.Workers.Hosts
	return radar.Radar{Manager: r.Workers.Manager, Measure: func(ctx context.Context, id string) (_ models.ChangeSet, err error) {
		w := workers[slices.IndexFunc(workers, func(w models.Worker) bool { return w.ID == id })]
		switch {
		case w.Host == "":
			return r.Reviews.Measure(ctx, id)
		case !w.Stale.IsZero():
			return w.Change, fmt.Errorf("%s is out of reach; `jig hosts list` says why", w.Host)
		case !hs.comparable(w):
			return w.Change, fmt.Errorf("its base is only on %s; run `jig conflicts -g` there", w.Host)
		}
		ctx, cancel := context.WithTimeout(ctx, lookPatience)
		defer cancel()
		if w.Change, err = ask[models.ChangeSet](ctx, hs, w.Host, "Reviews.Measure", ownID(id)); err == nil && w.Change.Files > 0 {
			err = hs.fetchChange(ctx, w, models.ChangeSet{})
		}
		return w.Change, err
	}}
}

// Conflicts looks at the worktrees of this repository, or of all, as they are now.
// A worker that cannot be read is a warning, and hides no other.
func (r *Radar) Conflicts(ctx context.Context, all bool) (found []models.Conflict, warnings []error) {
	workers, _, err := r.Workers.Where(all, func(w models.Worker) bool {
		// One that is queued, or being set up, has no work yet. A host does not say when an agent began.
		return !w.Began.IsZero() || w.AgentState != models.Starting && (w.After == "" || w.Host != "")
	})
	found, warnings = r.among(workers).Conflicts(ctx, workers)
	if err != nil {
		warnings = append(warnings, err)
	}
	return found, warnings
}

// Lines returns the lines in which a worker now conflicts with its base, and with
// those that its Clashes name. An error comes beside what could be read.
func (r *Radar) Lines(ctx context.Context, w models.Worker) ([]models.ClashLines, error) {
	hs := r.Workers.Hosts
	if !hs.comparable(w) {
		return ask[[]models.ClashLines](ctx, hs, w.Host, "Radar.Lines", ownID(w.ID), w.Clashes)
	}
	others, _, _ := r.Workers.Where(true, w.ClashesWith) // the list shows a damaged log already
	return r.among(append(others, w)).Lines(ctx, w, others)
}
