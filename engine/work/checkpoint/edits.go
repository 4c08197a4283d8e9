package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// SaveFiles takes a checkpoint of the files that a file tool is about to change,
// and looks at nothing else. paths are relative to the worktree. It returns
// those that it could not save.
func (w *Worker) SaveFiles(ctx context.Context, call string, paths []string) ([]Omission, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	unlock, err := w.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	edits, omitted, err := w.readEdits(paths)
	if err != nil || len(edits) == 0 {
		return omitted, err
	}
	c := Checkpoint{Cause: BeforeCall, Call: call, Edits: edits}
	for _, edit := range edits {
		if edit.Mode != 0 {
			c.Files++
		}
	}
	return omitted, w.add(&c)
}

func (w *Worker) readEdits(paths []string) (edits []Edit, omitted []Omission, err error) {
	r, err := w.readerAt(w.root)
	if err != nil {
		return nil, nil, err
	}
	defer r.root.Close()
	for _, path := range paths {
		info, err := r.root.Lstat(path)
		if errors.Is(err, os.ErrNotExist) {
			edits = append(edits, Edit{Path: firstMissing(r.root, path)})
			continue
		}
		if err != nil || !info.Mode().IsRegular() && info.Mode()&os.ModeSymlink == 0 {
			continue // no file tool can change it either
		}
		p := pathNode{path, &node{Mode: modeOf(info.Sys().(*syscall.Stat_t).Mode), Size: info.Size()}}
		if err := r.read(p); err != nil {
			return nil, nil, err
		}
		if p.Omitted != saved {
			omitted = append(omitted, Omission{Path: path, Reason: p.Omitted})
			continue
		}
		edits = append(edits, Edit{path, p.whole(0).mode, p.ID})
	}
	return edits, omitted, nil
}

// firstMissing returns the top of the folders that a tool would make for a new file, or else the file.
func firstMissing(root *os.Root, path string) string {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if _, err := root.Lstat(dir); err == nil {
			break
		}
		path = dir
	}
	return path
}
