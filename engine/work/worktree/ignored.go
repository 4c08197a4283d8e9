package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/rebuilt"
)

// Ignored files reach a rescue entry inside the worktree's own folder: all else
// is deleted from it, and it is renamed to the entry's ignoredDir. They are not
// moved one by one, because a folder that belongs to another user, such as a
// Docker volume, can be moved only with its parent.

// addIgnored sorts the ignored paths of the repository at dir into those that
// tools make again and those to keep.
func (sv *survey) addIgnored(dir string, st *status) {
	known := func(name string) bool { return rebuilt.Known(filepath.Join(sv.root, name)) }
	// git lists the content of a folder that ignores itself, as .venv does.
	var caches []string
	for _, name := range within(dir, st.ignored) {
		if parent := path.Dir(name); path.Base(name) == ".gitignore" && parent != dir && known(parent) {
			caches = append(caches, parent)
		}
	}
	sv.dropped = append(sv.dropped, caches...)
	for _, name := range within(dir, st.ignored) {
		switch {
		case inAny(name, caches):
		case known(name):
			sv.dropped = append(sv.dropped, name)
		default:
			sv.kept = append(sv.kept, name)
		}
	}
}

// keep adds a folder that holds work, though it may lie in a dropped one.
func (sv *survey) keep(dir string) {
	if !inAny(dir, sv.kept) {
		sv.kept = append(sv.kept, dir)
		sv.dropped = slices.DeleteFunc(sv.dropped, func(name string) bool { return fspath.Within(name, dir) })
	}
}

func inAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(name, dir) })
}

// labels returns the names for a person to read: a folder's ends in a slash.
func (sv *survey) labels(names []string) (labels []string) {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(sv.root, name)); err == nil && info.IsDir() {
			name += "/"
		}
		labels = append(labels, name)
	}
	return labels
}

// canMove reports whether a rename takes a folder from beside the worktree into
// the entry. It tries one, since two mounts of one device also refuse it.
func (r Rescue) canMove() bool {
	folder, _ := r.trash()
	defer os.Remove(folder)
	defer os.Remove(r.ignored())
	return os.Mkdir(folder, 0o700) == nil && os.Rename(folder, r.ignored()) == nil
}

// storeIgnored reduces the removed folder to the kept paths, and moves it into the
// entry. If that fails the folder stays where it is, and a restore finds it.
func (r Rescue) storeIgnored(kept []string) error {
	folder, _ := r.trash()
	if err := deleteAllBut(folder, kept); err != nil {
		return err
	}
	if err := syscall.Rmdir(folder); err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.Rename(folder, r.ignored()); err != nil {
		return err
	}
	return syncDir(r.Dir)
}

// retrieveIgnored undoes storeIgnored, and leaves an empty folder if nothing was kept.
func (r Rescue) retrieveIgnored(ctx context.Context, kept []string) error {
	folder, _ := r.trash()
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	moved := syscall.Rename(r.ignored(), folder)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if moved == nil || !fspath.Exists(r.ignored()) {
		return deleteAllBut(folder, kept)
	}
	if !errors.Is(moved, syscall.EXDEV) {
		return fmt.Errorf("move %s to %s: %w", r.ignored(), folder, moved)
	}
	// The entry or the worktrees have gone to another file system since.
	archive := r.ignored() + ".tar"
	_ = os.Remove(archive) // a killed restore may have left one
	defer os.Remove(archive)
	if err := errors.Join(store.RemoveAll(folder), os.Mkdir(folder, 0o755), pack(ctx, archive, r.ignored(), []string{"."}, nil)); err != nil {
		return err
	}
	return unpack(archive, folder, strings.NewReplacer())
}

// deleteAllBut deletes what it can in dir, except for the kept paths and the
// folders above them. It tells them by inode, since on macOS git and the file
// system can spell one name differently.
func deleteAllBut(dir string, kept []string) error {
	if slices.Contains(kept, ".") {
		return nil
	}
	whole, above := map[uint64]bool{}, map[uint64]bool{}
	for _, name := range kept {
		for set := whole; name != "."; name, set = path.Dir(name), above {
			id, err := inode(filepath.Join(dir, name))
			if err == nil {
				set[id] = true
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == dir {
			return nil
		}
		id, err := inode(file)
		if err == nil && !whole[id] {
			if above[id] {
				return nil
			}
			_ = store.RemoveAll(file) // what another user owns goes along with the kept paths
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

func inode(file string) (uint64, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return 0, err
	}
	return info.Sys().(*syscall.Stat_t).Ino, nil
}

// merge moves the content of one folder into another, and removes the first.
// Where both have a name, the second keeps its own.
func merge(from, into string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(into, entry.Name())
		info, err := os.Lstat(target)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = os.Rename(source, target)
		case err == nil && info.IsDir() && entry.IsDir():
			err = merge(source, target)
		}
		if err != nil {
			return err
		}
	}
	return store.RemoveAll(from)
}

// withAccessFix adds the fix to an error about a path in root that is closed to the user.
func withAccessFix(err error, root string) error {
	var failed *fs.PathError
	if !errors.As(err, &failed) || !errors.Is(failed, fs.ErrPermission) || !fspath.Within(failed.Path, root) {
		return err
	}
	return fmt.Errorf("%w; move it elsewhere, or make it yours with `sudo chown -R \"$USER\" %[2]s && chmod -R u+rwX %[2]s`, then try again",
		err, proc.Quote(failed.Path))
}
