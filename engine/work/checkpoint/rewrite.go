package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"jig/engine/sys/git"
	"jig/models"
)

// tempName is where a file is written before it takes its place. If a kill
// leaves one, the next undo removes it like any other new file.
const tempName = ".jig-undo.tmp"

// rewrite turns a folder from one listing into another. It touches only what
// both have saved, so it destroys nothing that cannot be brought back.
type rewrite struct {
	dir string
	// changes are in the order of their paths, so a folder comes before its files.
	changes []change
	// unsaved lists what the target has and the present does not hold, which stays.
	// vanished lists what the target did not hold and is gone. dropped lists the
	// files whose content the store no longer has.
	unsaved, vanished, dropped []string
}

type change struct {
	path     string
	from, to entry
}

func (c change) removes() bool { return c.from.mode != 0 && c.from.kind() != c.to.kind() }

func (c change) writes() bool { return c.to.mode != 0 && c.to.kind() != modeDir }

func planRewrite(ctx context.Context, h *git.Handle, dir string, present, target listing) (rewrite, error) {
	r := rewrite{dir: dir}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(present)), maps.Keys(target))
	slices.Sort(paths)
	// A folder stays if anything below it must.
	stays := map[string]bool{}
	for name, e := range present {
		for dir := name; e.mode == modeOmitted && dir != "."; dir = path.Dir(dir) {
			stays[dir] = true
		}
	}
	var blobs []string
	for _, name := range slices.Compact(paths) {
		from, saved := present.at(name)
		to, known := target.at(name)
		c := change{name, from, to}
		switch {
		case saved && from.mode == 0 && (Omission{Reason: to.reason()}).Matters():
			r.vanished = append(r.vanished, name)
		case !known, from.mode == to.mode && (from.id == to.id || to.kind() == modeDir):
		case !saved || stays[name] && c.removes():
			if c.writes() {
				r.unsaved = append(r.unsaved, name)
			}
		default:
			r.changes = append(r.changes, c)
			if c.writes() {
				blobs = append(blobs, to.id)
			}
		}
	}
	gone, err := missing(ctx, h, blobs)
	r.changes = slices.DeleteFunc(r.changes, func(c change) bool {
		if c.writes() && gone[c.to.id] {
			r.dropped = append(r.dropped, c.path)
		}
		return c.writes() && gone[c.to.id]
	})
	return r, err
}

// files lists the changes as a person is shown them. A folder is there only if
// nothing in it is.
func (r rewrite) files() (all []models.FileChange) {
	parents := map[string]bool{}
	for _, c := range r.changes {
		parents[path.Dir(c.path)] = true
	}
	for _, c := range r.changes {
		shown := models.FileChange{Verb: "revert", Path: c.path}
		if c.from.mode == 0 {
			shown.Verb = "restore"
		} else if c.to.mode == 0 {
			shown.Verb = "remove"
		}
		if !c.writes() && (c.from.mode == 0 || c.from.kind() == modeDir) {
			if parents[c.path] {
				continue
			}
			shown.Path += "/"
		}
		all = append(all, shown)
	}
	return all
}

// apply makes the changes. Each file appears whole, by a rename. A failure does
// not keep the other files from coming back.
func (r rewrite) apply(ctx context.Context, h *git.Handle) error {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	w := &writer{root: root, modes: map[string]fs.FileMode{}}
	for _, c := range slices.Backward(r.changes) {
		if c.removes() {
			w.remove(c.path)
		}
	}
	var plain, pointers []change
	var ids []string
	for _, c := range r.changes {
		switch {
		case c.to.kind() == modeDir:
			w.makeDir(c.path)
			w.modes[c.path] = fileMode(c.to.mode ^ usualDir)
		case c.to.mode&filtered != 0:
			pointers = append(pointers, c)
		case c.writes():
			plain = append(plain, c)
			ids = append(ids, c.to.id)
		}
	}
	w.note(readObjects(ctx, h, ids, func(i int, _ int64, content io.Reader) error {
		if content == nil {
			return errDamaged
		}
		w.write(plain[i], func(to io.Writer) error {
			_, err := io.Copy(to, content)
			return err
		})
		return nil
	}))
	// These come last, since .gitattributes names their filter.
	for _, c := range pointers {
		w.write(c, func(to io.Writer) error {
			_, err := h.Run(ctx, git.Cmd{Args: []string{"cat-file", "--filters", "--path=" + c.path, c.to.id}, Stdout: to, Checkout: true})
			return err
		})
	}
	return w.finish()
}

// writer changes files below a root, and keeps the failures.
type writer struct {
	root *os.Root
	// modes holds the permissions that folders get at the end.
	modes  map[string]fs.FileMode
	failed []error
}

func (w *writer) note(err error) {
	if err != nil {
		w.failed = append(w.failed, err)
	}
}

// unlock makes a read-only folder writable until finish.
func (w *writer) unlock(dir string) {
	if info, err := w.root.Stat(dir); err == nil && info.Mode().Perm()&0o700 != 0o700 {
		if _, ok := w.modes[dir]; !ok {
			w.modes[dir] = info.Mode()
		}
		w.note(w.root.Chmod(dir, info.Mode()|0o700))
	}
}

func (w *writer) remove(name string) {
	w.unlock(path.Dir(name))
	switch err := w.root.Remove(name); {
	case err == nil:
		delete(w.modes, name)
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTEMPTY):
		w.note(err)
	}
}

func (w *writer) makeDir(name string) {
	w.unlock(path.Dir(name))
	w.note(w.root.MkdirAll(name, usualDir))
}

func (w *writer) write(c change, fill func(io.Writer) error) {
	dir := path.Dir(c.path)
	w.makeDir(dir)
	w.unlock(dir)
	temp := path.Join(dir, tempName)
	_ = w.root.Remove(temp)
	err := w.create(temp, c.to, fill)
	if err == nil {
		err = w.root.Rename(temp, c.path)
	}
	if err != nil {
		_ = w.root.Remove(temp)
		w.note(fmt.Errorf("%s: %w", c.path, err))
	}
}

func (w *writer) create(name string, e entry, fill func(io.Writer) error) error {
	if e.kind() == modeLink {
		var target strings.Builder
		if err := fill(&target); err != nil {
			return err
		}
		return w.root.Symlink(target.String(), name)
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Chmod(fileMode(e.mode)), file.Close())
}

func (w *writer) finish() error {
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(w.modes))) {
		w.note(w.root.Chmod(dir, w.modes[dir]))
	}
	if len(w.failed) > 1 {
		return fmt.Errorf("%w, and %d more", w.failed[0], len(w.failed)-1)
	}
	return errors.Join(w.failed...)
}

// fileMode turns the permissions in an entry's mode into Go's form.
func fileMode(mode uint32) fs.FileMode {
	converted := fs.FileMode(mode) & fs.ModePerm
	if mode&syscall.S_ISUID != 0 {
		converted |= fs.ModeSetuid
	}
	if mode&syscall.S_ISGID != 0 {
		converted |= fs.ModeSetgid
	}
	return converted
}
