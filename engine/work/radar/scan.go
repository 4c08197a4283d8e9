package radar

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// scan is one look at one repository's workers.
type scan struct {
	*memory
	h *git.Handle
	// only, if set, is the id of the one worker whose conflicts are wanted.
	only       string
	acrossOnly bool

	conflicts []conflict
	// failed says, by id, why some of a worker's conflicts may be missing.
	failed map[string]error
	// watched has the files that change when a base moves, as they were before it was read.
	watched stamps
}

func newScan(m *memory) *scan { return &scan{memory: m, failed: map[string]error{}, watched: stamps{}} }

// base is a branch that workers are to land on.
type base struct {
	name string
	// commit has all that the local branch and its upstream have.
	commit string
}

// side is a worker with a change.
type side struct {
	models.Worker
	base base
	// paths is what it would change in the base as that is now.
	paths paths
}

// conflict is a merge to try, and then one that was not clean.
type conflict struct {
	// theirs is nil for the base.
	ours, theirs *side
	commits      [2]string
	// files are those that conflict, sorted. Until the merge is tried, they are those that may.
	files []string
}

// seenBy returns c with one of its workers as ours.
func (c conflict) seenBy(id string) conflict {
	if c.ours.ID != id {
		c.ours, c.theirs, c.commits = c.theirs, c.ours, [2]string{c.commits[1], c.commits[0]}
	}
	return c
}

func (s *scan) run(ctx context.Context, h *git.Handle, workers []models.Worker) {
	s.h = h
	workers = slices.DeleteFunc(slices.Clone(workers), func(w models.Worker) bool { return !InPlay(w) || w.Change.Files == 0 })
	slices.SortFunc(workers, func(a, b models.Worker) int { return strings.Compare(a.Name, b.Name) })
	var trials []conflict
	for _, group := range s.byBase(workers) {
		b, err := s.readBase(ctx, group)
		var sides []*side
		for _, w := range group {
			one := &side{Worker: w, base: b}
			if s.fails(err, one) || s.fails(s.againstBase(ctx, one, &trials), one) {
				continue
			}
			for _, other := range sides {
				s.fails(s.against(ctx, other, one, &trials), other, one)
			}
			sides = append(sides, one)
		}
	}
	s.merge(ctx, trials)
}

func (s *scan) fails(err error, sides ...*side) bool {
	for _, one := range sides {
		if err != nil && one != nil {
			s.failed[one.ID] = err
		}
	}
	return err != nil
}

func (s *scan) warnings(workers []models.Worker) (warnings []error) {
	for _, w := range workers {
		if err := s.failed[w.ID]; err != nil {
			warnings = append(warnings, unreadable(w, err))
		}
	}
	return warnings
}

// byBase takes main and origin/main for one base, except for a worker whose own branch is main.
func (s *scan) byBase(workers []models.Worker) map[string][]models.Worker {
	groups := map[string][]models.Worker{}
	for _, w := range workers {
		key := s.h.Settings.BaseBranch(w.Base)
		if key == git.Heads+w.Branch {
			key = w.ID
		}
		groups[key] = append(groups[key], w)
	}
	return groups
}

func (s *scan) readBase(ctx context.Context, group []models.Worker) (b base, err error) {
	local := s.h.Settings.BaseBranch(group[0].Base)
	b.name = git.Short(local)
	var tips, asked []string
	for _, w := range group {
		if slices.Contains(asked, w.Base) {
			continue
		}
		asked = append(asked, w.Base)
		s.watched.addRefs(w.Repo, w.Base, local, s.h.Settings.Upstream(local))
		more, failed := s.h.BaseTips(ctx, w.Base, w.Branch)
		tips, err = append(tips, more...), cmp.Or(err, failed)
	}
	if len(tips) == 0 {
		return b, err
	}
	b.commit, err = s.newest.get(strings.Join(tips, " "), func() (string, error) { return s.h.Fork(ctx, tips, tips...) })
	return b, err
}

func (s *scan) changed(ctx context.Context, from, to string) (paths, error) {
	return s.paths.get([2]string{from, to}, func() (paths, error) { return changedPaths(ctx, s.h, from, to) })
}

// againstBase finds a side's paths, and adds a trial if the base has touched one since the worker left it.
func (s *scan) againstBase(ctx context.Context, one *side, trials *[]conflict) (err error) {
	if one.paths, err = s.changed(ctx, one.Change.Fork, one.Change.Tree); err != nil || one.Change.Fork == one.base.commit {
		return err
	}
	moved, err := s.changed(ctx, one.Change.Fork, one.base.commit)
	met := one.paths.meeting(moved)
	if err != nil || met == nil {
		return err
	}
	commit, err := s.commit(ctx, one)
	if err != nil {
		return err
	}
	if s.only == "" || s.only == one.ID {
		*trials = append(*trials, conflict{ours: one, commits: [2]string{commit, one.base.commit}, files: met})
	}
	// The base may have renamed a file, which others then know by its new name.
	carried, err := s.carry(ctx, one)
	if err != nil {
		return err
	}
	now, err := s.changed(ctx, one.base.commit, carried.tree)
	one.paths = now
	return err
}

// against adds a trial if two workers' paths meet.
func (s *scan) against(ctx context.Context, ours, theirs *side, trials *[]conflict) (err error) {
	if ours.Group != "" && ours.Group == theirs.Group || s.only != "" && s.only != ours.ID && s.only != theirs.ID {
		return nil
	}
	if s.acrossOnly && ours.Host != "" && ours.Host == theirs.Host {
		return nil
	}
	c := conflict{ours: ours, theirs: theirs, files: ours.paths.meeting(theirs.paths)}
	if c.files == nil {
		return nil
	}
	for i, one := range []*side{ours, theirs} {
		// If they left the base at different commits, one holds changes that are the base's.
		var v version
		if ours.Change.Fork == theirs.Change.Fork {
			v.commit, err = s.commit(ctx, one)
		} else {
			v, err = s.carry(ctx, one)
		}
		if err != nil {
			return err
		}
		c.commits[i] = v.commit
	}
	*trials = append(*trials, c)
	return nil
}

// commit returns a worker's files as a commit. It has the worker's history, so
// commits that two workers share are not held against either.
func (s *scan) commit(ctx context.Context, one *side) (string, error) {
	c := one.Change
	return s.commits.get([3]string{c.Tree, c.Head, c.Fork}, func() (string, error) {
		// While a merge of the base is stopped, the files have a fork that the head lacks.
		return s.h.WorkingCommit(ctx, c.Tree, slices.Compact([]string{c.Head, c.Fork})...)
	})
}

// merge tries the merges that are not remembered, and keeps those that conflict.
func (s *scan) merge(ctx context.Context, trials []conflict) {
	var unknown []git.Trial
	var asked []conflict
	for _, c := range trials {
		if _, found := s.merges.find(c.commits); !found {
			unknown, asked = append(unknown, git.Trial{Ours: c.commits[0], Theirs: c.commits[1]}), append(asked, c)
		}
	}
	s.h.TryMerges(ctx, unknown)
	for i, t := range unknown {
		if c := asked[i]; !s.fails(t.Err, c.ours, c.theirs) {
			s.merges.put(c.commits, c.filesOf(t))
		}
	}
	for _, c := range trials {
		if c.files, _ = s.merges.find(c.commits); c.files != nil {
			s.conflicts = append(s.conflicts, c)
		}
	}
}

func (c conflict) filesOf(t git.Trial) (files []string) {
	for _, path := range t.Conflicts {
		files = append(files, ownName(path, c.commits))
	}
	if !t.Clean && files == nil { // as when a folder is split, and git cannot place a new file
		files = c.files
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// ownName undoes the name that git gives a file which a folder has displaced.
func ownName(path string, commits [2]string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, "~"+commits[0]), "~"+commits[1])
}
