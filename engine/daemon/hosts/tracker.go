package hosts

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"jig/engine/work/radar"
	"jig/models"
)

const (
	// A host's rows are looked at every trackEvery, and later if the last look took long.
	trackEvery, trackRest = time.Second, 2
	// retryAfter paces a call that has failed.
	retryAfter = time.Minute
)

// Tracker is the daemon's radar over all machines. Each host's files are fetched beside it, so no scan waits for a link.
type Tracker struct {
	pool *Pool
	own  *radar.Tracker

	mu    sync.Mutex
	local []models.Worker
	// ready has each host's workers, with the changes that are in the checkpoint store.
	ready map[string][]models.Worker
	// lost has the ids of those whose files a scan could not read.
	lost map[string]bool
	// clashes is what the last scan found, and scanned the trees that it saw.
	clashes map[string][]models.Clash
	scanned map[string]string
}

// Track extends the daemon's radar to the pool's hosts. Call it before Run.
func (p *Pool) Track(own *radar.Tracker) *Tracker {
	t, measure := &Tracker{pool: p, own: own, ready: map[string][]models.Worker{}, lost: map[string]bool{}}, own.Measure
	own.Measure = func(ctx context.Context, id string) (models.ChangeSet, error) {
		if host, _ := models.SplitHost(id); host == "" {
			return measure(ctx, id)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.lost[id] = true
		return models.ChangeSet{}, errors.New("its files are to be fetched again")
	}
	p.tracker = t
	return t
}

// with adds the hosts' workers. Those of one that has not been reached yet have no change, so their conflicts are not forgotten.
func (t *Tracker) with(local []models.Worker) []models.Worker {
	hosts, rows, _ := t.pool.View()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.local = local
	all := slices.Clone(local)
	for _, host := range hosts {
		all = append(all, t.ready[host.Name]...)
	}
	for _, w := range rows {
		if _, reached := t.ready[w.Host]; !reached {
			w.Change = models.ChangeSet{}
			all = append(all, w)
		}
	}
	return all
}

// Stale reports, without starting a program, whether Update has anything to do.
func (t *Tracker) Stale(local []models.Worker) bool { return t.own.Stale(t.with(local)) }

// Update returns each worker's clashes by its id.
func (t *Tracker) Update(ctx context.Context, local []models.Worker) map[string][]models.Clash {
	all, scanned := t.with(local), map[string]string{}
	clashes := t.own.Update(ctx, all)
	for _, w := range all {
		scanned[w.ID] = w.Change.Tree
	}
	t.mu.Lock()
	changed := !reflect.DeepEqual(t.clashes, clashes)
	t.clashes, t.scanned = clashes, scanned
	t.mu.Unlock()
	if changed && len(all) > len(local) {
		t.pool.Changed()
	}
	return clashes
}

// Mark adds the clashes that were found here to those that the hosts report.
func (t *Tracker) Mark(rows []models.Worker) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, w := range rows {
		if found := t.clashes[w.ID]; found != nil && radar.InPlay(w) {
			rows[i].Clashes = joined(w.Clashes, found)
		}
	}
}

// joined has one clash for each other side, in the order of their names, so the base is first.
func joined(theirs, ours []models.Clash) (all []models.Clash) {
	files := map[string][]string{}
	for _, c := range slices.Concat(theirs, ours) {
		files[c.With] = append(files[c.With], c.Files...)
	}
	for _, with := range slices.Sorted(maps.Keys(files)) {
		all = append(all, models.Clash{With: with, Files: slices.Compact(slices.Sorted(slices.Values(files[with])))})
	}
	return all
}

// tracking is the radar's work on one link.
type tracking struct {
	*Tracker
	name string
	// bases is by git directory and full name, and workers by id.
	bases   map[[2]string]*sentBase
	workers map[string]*trackedWorker
}

// sentBase is a base as it was last sent. failed is when that last went wrong, if it did.
type sentBase struct {
	moved  func() bool
	failed time.Time
}

type trackedWorker struct {
	// fetched is in the checkpoint store, and tried is what was last asked for, at triedAt.
	fetched, tried models.ChangeSet
	triedAt        time.Time
	// told is what its agent was last told of, if anything has been sent on this link.
	told *[]models.Clash
}

// keepRadar serves the radar for as long as the link lasts. While nothing changes, it calls nothing and starts no program.
func (f *follower) keepRadar(s *session) {
	t := tracking{Tracker: f.pool.tracker, name: f.name, bases: map[[2]string]*sentBase{}}
	for took := time.Duration(0); t.Tracker != nil && s.live.Err() == nil; sleep(s.live, max(trackEvery, min(trackRest*took, retryAfter)), nil) {
		began := time.Now()
		t.look(s.live)
		took = time.Since(began)
	}
}

func (t *tracking) look(ctx context.Context) {
	_, rows, _ := t.pool.View()
	t.mu.Lock()
	rivals := slices.DeleteFunc(slices.Concat(t.local, rows), func(w models.Worker) bool {
		return w.Host == t.name || !radar.InPlay(w) || w.Change.Files == 0
	})
	t.mu.Unlock()
	known, ready, sent := t.workers, []models.Worker{}, map[string][]string{}
	t.workers = map[string]*trackedWorker{}
	for _, w := range rows {
		if w.Host != t.name || !radar.InPlay(w) {
			continue
		}
		if !w.Stale.IsZero() {
			return
		}
		if _, read := sent[w.Repo.GitDir]; !read {
			sent[w.Repo.GitDir] = t.pool.Hosts.bases(t.name, w.Repo)
		}
		base := meant(sent[w.Repo.GitDir], w.Base)
		if base == "" {
			continue
		}
		one := cmp.Or(known[w.ID], &trackedWorker{})
		t.workers[w.ID] = one
		// With its base up to date, the host finds the conflicts with that by itself.
		behind := !t.sendBase(ctx, w.Repo, base, sent[w.Repo.GitDir])
		if w.Change.Files > 0 && (behind || slices.ContainsFunc(rivals, func(other models.Worker) bool { return other.Repo.Is(w.Repo) })) {
			w.Change = t.fetch(ctx, w, one)
		} else {
			w.Change = models.ChangeSet{Tree: w.Change.Tree}
		}
		t.tell(ctx, w, one)
		ready = append(ready, w)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ready[t.name] = ready
}

// sendBase sends one that has moved, and reports whether the host has it as it is here.
func (t *tracking) sendBase(ctx context.Context, repo models.Repo, base string, refs []string) bool {
	key := [2]string{repo.GitDir, base}
	last := t.bases[key]
	if last != nil && !last.moved() && (last.failed.IsZero() || time.Since(last.failed) < retryAfter) {
		return last.failed.IsZero()
	}
	now := &sentBase{moved: radar.Moved(repo, refs...)}
	if err := t.pool.Hosts.Side(t.name).Send(ctx, repo, base); err != nil {
		if now.failed = time.Now(); ctx.Err() == nil && (last == nil || last.failed.IsZero()) {
			t.pool.Log.Warn("a base could not be sent", "host", t.name, "repo", repo.Name, "error", err)
		}
	}
	t.bases[key] = now
	return now.failed.IsZero()
}

// fetch returns a worker's change once it is in the store, and none if it cannot be had.
func (t *tracking) fetch(ctx context.Context, w models.Worker, one *trackedWorker) models.ChangeSet {
	w.Change = models.ChangeSet{Tree: w.Change.Tree, Head: w.Change.Head, Fork: w.Change.Fork, Files: w.Change.Files}
	t.mu.Lock()
	lost := t.lost[w.ID]
	delete(t.lost, w.ID)
	t.mu.Unlock()
	if lost {
		one.fetched = models.ChangeSet{}
	}
	if lost || one.fetched == w.Change || one.tried == w.Change && time.Since(one.triedAt) < retryAfter {
		return one.fetched
	}
	again, before := one.tried == w.Change, one.fetched
	one.tried, one.triedAt, one.fetched = w.Change, time.Now(), w.Change
	if err := t.pool.Hosts.fetchChange(ctx, w, before); err != nil {
		if one.fetched = (models.ChangeSet{}); !again && ctx.Err() == nil {
			t.pool.Log.Warn("conflicts", "host", t.name, "worker", w.Name, "error", err)
		}
	}
	return one.fetched
}

// tell names the workers and files that a host's worker conflicts with. It sends no line
// of theirs, since a host could get at all of them by a change that conflicts with everything.
func (t *tracking) tell(ctx context.Context, w models.Worker, one *trackedWorker) {
	t.mu.Lock()
	clashes := slices.DeleteFunc(slices.Clone(t.clashes[w.ID]), func(c models.Clash) bool { return c.With == "" })
	current := w.Change.Tree != "" && t.scanned[w.ID] == w.Change.Tree
	t.mu.Unlock()
	same := func(a, b models.Clash) bool { return a.With == b.With && slices.Equal(a.Files, b.Files) }
	// A daemon that has just started knows of no conflict, which is not to say that they have gone.
	if !current || one.told == nil && len(clashes) == 0 || one.told != nil && slices.EqualFunc(*one.told, clashes, same) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	one.told = &clashes
	_ = t.pool.Hosts.Call(ctx, t.name, "Radar.Hear", nil, ownID(w.ID), clashes) // the next link, or the next change, tells it
}
