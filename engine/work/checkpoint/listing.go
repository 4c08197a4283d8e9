package checkpoint

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"strings"

	"jig/engine/sys/git"
)

var errDamaged = errors.New("part of the checkpoint is missing from jig's state folder; try another one")

// listing is a saved folder with all that is below it, by path. An entry whose
// mode is zero says that nothing was there.
type listing map[string]entry

// flatten reads a tree, with one process for each level.
func (s *Store) flatten(ctx context.Context, h *git.Handle, tree string) (listing, error) {
	all := listing{}
	for dirs, ids := []string{""}, []string{tree}; len(ids) > 0; {
		var nextDirs, nextIDs []string
		err := readObjects(ctx, h, ids, func(i int, _ int64, content io.Reader) error {
			if content == nil {
				return errDamaged
			}
			data, err := io.ReadAll(content)
			if err != nil {
				return err
			}
			entries, err := s.objects.parseTree(data)
			for _, e := range entries {
				all[dirs[i]+e.name] = e
				if e.kind() == modeDir {
					nextDirs = append(nextDirs, dirs[i]+e.name+"/")
					nextIDs = append(nextIDs, e.id)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		dirs, ids = nextDirs, nextIDs
	}
	return all, nil
}

// overlay puts files as the edits have them. Of two for one path, the later wins.
func (l listing) overlay(edits []Edit) {
	for _, edit := range edits {
		if l[edit.Path].kind() == modeDir {
			maps.DeleteFunc(l, func(other string, _ entry) bool { return strings.HasPrefix(other, edit.Path+"/") })
		}
		l[edit.Path] = entry{path.Base(edit.Path), edit.Mode, edit.ID}
	}
}

// at returns what was at a path. That is not known in or at anything omitted.
func (l listing) at(name string) (e entry, known bool) {
	if e, ok := l[name]; ok {
		return e, e.mode != modeOmitted
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if above, ok := l[dir]; ok {
			return entry{}, above.mode != modeOmitted
		}
	}
	return entry{}, true
}
