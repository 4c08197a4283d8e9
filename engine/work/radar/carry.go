package radar

import (
	"context"
	"strings"

	"jig/engine/sys/git"
)

// version is a commit with its tree.
type version struct{ commit, tree string }

// carry returns a worker's change as if it had merged its base and kept its own
// side of each conflict. Another worker conflicts with that only in lines of its own.
func (s *scan) carry(ctx context.Context, one *side) (version, error) {
	commit, err := s.commit(ctx, one)
	if err != nil || one.Change.Fork == one.base.commit {
		return version{commit, one.Change.Tree}, err
	}
	commits := [2]string{commit, one.base.commit}
	return s.carried.get(commits, func() (v version, err error) {
		m, err := s.h.MergeTrees(ctx, commits[0], commits[1])
		if err != nil {
			return v, err
		}
		kept := map[string]git.Entry{}
		for path, stages := range m.Conflicts {
			if name := ownName(path, commits); name != path {
				kept[path], path = git.Entry{}, name
				if stages[1].Mode == "" { // the worker's folder has that name
					continue
				}
			}
			if kept[path], err = s.keepOurs(ctx, m.Tree, path, stages, commits); err != nil {
				return v, err
			}
		}
		if v.tree, err = s.h.EditTree(ctx, m.Tree, kept); err == nil {
			v.commit, err = s.h.WorkingCommit(ctx, v.tree, commits[:]...)
		}
		return v, err
	})
}

// keepOurs returns a file that conflicts, with all that merged and with our side of the rest.
func (s *scan) keepOurs(ctx context.Context, merged, path string, stages [3]git.Entry, commits [2]string) (git.Entry, error) {
	ours := stages[1]
	if !ours.Regular() || !stages[2].Regular() {
		return ours, nil
	}
	text, ok, err := readText(ctx, s.h, merged+":"+path)
	if !ok {
		return ours, err
	}
	lines, _ := unmark(splitLines(text), commits)
	ours.ID, err = s.h.PutBlob(ctx, strings.Join(lines, ""))
	return ours, err
}
