package radar

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"jig/models"
)

// Tracker keeps up with the workers' conflicts for the daemon, and leaves a note
// for the agent that is to hear of each. Only one call may be under way at a time.
type Tracker struct {
	Radar
	repos map[string]*tracked
}

// tracked is one repository as of its last scan.
type tracked struct {
	memory  memory
	seen    map[string]standing
	watched stamps
	clashes map[string][]models.Clash
	records records
}

// standing is all of a worker that its conflicts depend on.
type standing struct {
	created          int64
	tree, head, fork string
	inPlay           bool
}

func standings(workers []models.Worker) map[string]standing {
	all := make(map[string]standing, len(workers))
	for _, w := range workers {
		all[w.ID] = standing{w.Created.UnixNano(), w.Change.Tree, w.Change.Head, w.Change.Fork, InPlay(w)}
	}
	return all
}

func (r *tracked) stale(workers []models.Worker) bool {
	return r == nil || !maps.Equal(r.seen, standings(workers)) || r.watched.changed()
}

// Stale reports whether a worker's files or a base have changed since the last Update. It starts no program.
func (t *Tracker) Stale(workers []models.Worker) bool {
	for gitDir, workers := range byRepo(workers) {
		if t.repos[gitDir].stale(workers) {
			return true
		}
	}
	return false
}

// Update returns each worker's clashes by its id. It takes all workers, each with its Change where that is known.
func (t *Tracker) Update(ctx context.Context, workers []models.Worker) map[string][]models.Clash {
	known, all := t.repos, map[string][]models.Clash{}
	t.repos, t.acrossOnly = map[string]*tracked{}, true
	for gitDir, workers := range byRepo(workers) {
		r := known[gitDir]
		if r == nil {
			r = &tracked{records: records{}}
		}
		if r.stale(workers) {
			t.update(ctx, r, workers)
		}
		t.repos[gitDir] = r
		maps.Copy(all, r.clashes)
	}
	return all
}

func (t *Tracker) update(ctx context.Context, r *tracked, workers []models.Worker) {
	r.seen = standings(workers)
	r.memory.age()
	s := newScan(&r.memory)
	if slices.ContainsFunc(workers, func(w models.Worker) bool { return InPlay(w) && w.Change.Files > 0 }) {
		s = t.scan(ctx, &r.memory, workers)
	}
	if len(s.failed) > 0 {
		// A prune of the store takes the trees of uncommitted files. Measuring puts them back.
		workers = slices.Clone(workers)
		for i, w := range workers {
			if s.failed[w.ID] != nil {
				workers[i].Change, _ = t.Measure(ctx, w.ID)
			}
		}
		r.memory.forgetObjects()
		s = t.scan(ctx, &r.memory, workers)
	}
	if ctx.Err() != nil {
		return
	}
	for _, warning := range s.warnings(workers) {
		slog.Warn("conflicts", "error", warning)
	}
	r.watched, r.clashes = s.watched, map[string][]models.Clash{}
	for _, c := range s.conflicts {
		if c.theirs == nil {
			r.clashes[c.ours.ID] = slices.Insert(r.clashes[c.ours.ID], 0, models.Clash{Files: c.files})
			continue
		}
		r.clashes[c.ours.ID] = append(r.clashes[c.ours.ID], models.Clash{With: c.theirs.Name, Files: c.files})
		r.clashes[c.theirs.ID] = append(r.clashes[c.theirs.ID], models.Clash{With: c.ours.Name, Files: c.files})
	}
	r.records.settle(t.Manager.Dirs, workers, s)
}
