// Package radar foresees which workers would conflict with each other, or with their base.
//
// It merges their trees, uncommitted files included, in the repository's
// checkpoint store, so no worktree is touched and the repository gets no object.
// Only changes whose paths meet are merged, and each outcome is remembered by
// the commits that gave it.
package radar

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"jig/engine/sys/git"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
	"jig/models"
)

// Radar looks for conflicts. Any number of processes may do so at once.
type Radar struct {
	Manager *worker.Manager
	// Measure says where a worker's files stand now.
	Measure func(ctx context.Context, id string) (models.ChangeSet, error)

	// acrossOnly leaves two workers of one host to that host's own radar.
	acrossOnly bool
}

// byRepo divides workers by their repository's git directory.
func byRepo(workers []models.Worker) map[string][]models.Worker {
	repos := map[string][]models.Worker{}
	for _, w := range workers {
		repos[w.Repo.GitDir] = append(repos[w.Repo.GitDir], w)
	}
	return repos
}

func (r Radar) inStore(ctx context.Context, repo models.Repo, use func(*git.Handle) error) error {
	return checkpoint.Open(r.Manager.Dirs, r.Manager.Git, repo).Read(ctx, use)
}

// measure returns those in play as their files are now, and why any other could not be read.
func (r Radar) measure(ctx context.Context, workers []models.Worker) (measured []models.Worker, unread []error) {
	workers = slices.DeleteFunc(slices.Clone(workers), func(w models.Worker) bool { return !InPlay(w) })
	errs := make([]error, len(workers))
	var jobs errgroup.Group
	jobs.SetLimit(2 * runtime.NumCPU())
	for i, w := range workers {
		jobs.Go(func() error {
			workers[i].Change, errs[i] = r.Measure(ctx, w.ID)
			return nil
		})
	}
	_ = jobs.Wait() // each has its own error
	for i, w := range workers {
		if errs[i] == nil {
			measured = append(measured, w)
		} else {
			unread = append(unread, unreadable(w, errs[i]))
		}
	}
	return measured, unread
}

func unreadable(w models.Worker, why error) error {
	return fmt.Errorf("%s could not be compared: %w", w.Name, why)
}

// Conflicts finds those of the workers' files as they are now. A worker that
// cannot be read is a warning, and hides no other.
func (r Radar) Conflicts(ctx context.Context, workers []models.Worker) (found []models.Conflict, warnings []error) {
	workers, warnings = r.measure(ctx, workers)
	for _, workers := range byRepo(workers) {
		result := r.scan(ctx, &memory{}, workers)
		warnings = append(warnings, result.warnings(workers)...)
		for _, c := range result.conflicts {
			w := c.ours.Worker
			one := models.Conflict{Repo: w.RepoLabel, RepoPath: w.Repo.Checkout, Base: c.ours.base.name, Workers: []string{w.Name}, Files: c.files}
			if c.theirs != nil {
				one.Workers = append(one.Workers, c.theirs.Name)
			}
			found = append(found, one)
		}
	}
	slices.SortFunc(found, func(a, b models.Conflict) int {
		return slices.Compare(append([]string{a.Repo}, a.Workers...), append([]string{b.Repo}, b.Workers...))
	})
	return found, warnings
}

// scan finds the conflicts among one repository's measured workers.
func (r Radar) scan(ctx context.Context, m *memory, workers []models.Worker) *scan {
	s := newScan(m)
	s.acrossOnly = r.acrossOnly
	err := r.inStore(ctx, workers[0].Repo, func(h *git.Handle) error {
		s.run(ctx, h, workers)
		return nil
	})
	if err != nil {
		for _, w := range workers {
			s.failed[w.ID] = err
		}
	}
	return s
}

// Lines returns the lines in which a worker now conflicts with its base, and with any of the others.
// An error comes beside what could be read.
func (r Radar) Lines(ctx context.Context, w models.Worker, others []models.Worker) (all []models.ClashLines, err error) {
	err = r.eachConflict(ctx, w, others, func(h *git.Handle, c conflict) error {
		lines, err := excerpter{h: h, conflict: c}.read(ctx)
		all = append(all, lines)
		return err
	})
	return all, err
}

// eachConflict calls use with each conflict that w has now, and w's side as ours.
func (r Radar) eachConflict(ctx context.Context, w models.Worker, others []models.Worker, use func(*git.Handle, conflict) error) error {
	workers, errs := r.measure(ctx, append([]models.Worker{w}, others...))
	err := r.inStore(ctx, w.Repo, func(h *git.Handle) error {
		s := newScan(&memory{})
		s.only = w.ID
		s.run(ctx, h, workers)
		errs = append(errs, s.warnings(workers)...)
		for _, c := range s.conflicts {
			errs = append(errs, use(h, c.seenBy(w.ID)))
		}
		return nil
	})
	return errors.Join(append(errs, err)...)
}
