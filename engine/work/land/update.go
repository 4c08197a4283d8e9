package land

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

// update takes a checkout's files from one commit to another. git's own checkout
// would not do: it overwrites ignored files, and a kill leaves files half written.
// Here each file arrives by one rename, so it is always whole, and either old or new.
type update struct {
	*git.Handle
	index map[string]staged
	// all goes into the index, and due to the files.
	all, due changes
	// seen has what was at each path before its content was judged.
	seen map[string]fspath.Stamp
}

// planUpdate returns an update of the files that are as the changes' old side
// has them, and the paths of the others.
func planUpdate(ctx context.Context, h *git.Handle, all changes) (u *update, blocked []string, err error) {
	u = &update{Handle: h, all: all, seen: map[string]fspath.Stamp{}}
	if u.index, err = readIndex(ctx, h); err != nil {
		return nil, nil, err
	}
	for _, c := range all {
		u.seen[c.path] = u.stamp(c.path)
	}
	edited, err := u.edited(ctx)
	if err != nil {
		return nil, nil, err
	}
	leaving := map[string]bool{}
	for _, c := range all {
		leaving[c.path] = isFile(c.from) && !edited[c.path]
	}
	for _, c := range all {
		switch {
		case u.index[c.path].skipped && u.seen[c.path] == fspath.Stamp{}: // a sparse checkout leaves it out
		case isFile(c.from) && edited[c.path], !isFile(c.from) && c.to.Mode != "" && !u.hasRoom(c, leaving):
			blocked = append(blocked, c.path)
		default:
			u.due = append(u.due, c)
		}
	}
	return u, blocked, nil
}

// stamp is zero where there is nothing. It follows no link at the path's end.
func (u *update) stamp(name string) fspath.Stamp {
	var info unix.Stat_t
	if unix.Lstat(filepath.Join(u.Root, name), &info) != nil {
		return fspath.Stamp{}
	}
	return fspath.StampFrom(&info)
}

// edited returns the files that differ from the changes' old side. Entered afresh
// in a copy of the index, they have no flag or time that could hide an edit.
func (u *update) edited(ctx context.Context) (map[string]bool, error) {
	scratch, done, err := u.Scratch()
	if err != nil {
		return nil, err
	}
	defer done()
	if err := u.all.reversed().enter(ctx, scratch); err != nil {
		return nil, err
	}
	if err := refresh(ctx, scratch); err != nil {
		return nil, err
	}
	out, err := scratch.Text(ctx, "diff-files", "--name-only", "-z", "--no-renames", "--ignore-submodules=all")
	edited := map[string]bool{}
	for _, name := range git.Records(out) {
		edited[name] = true
	}
	return edited, err
}

// hasRoom reports whether a new path would replace nothing but folders, and files that are leaving.
func (u *update) hasRoom(c change, leaving map[string]bool) bool {
	for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
		if leaving[dir] {
			return true
		}
	}
	for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(u.Root, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	top := filepath.Join(u.Root, c.path)
	return nil == filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(u.Root, file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && c.to.Mode == gitlink:
			return fs.SkipAll
		case entry.IsDir(), leaving[name], file == top && u.isRenamedInCase(name, leaving):
			return nil
		}
		return fs.ErrExist
	})
}

// isRenamedInCase reports whether the file at a new path is one that leaves, on a disk that ignores case.
func (u *update) isRenamedInCase(name string, leaving map[string]bool) bool {
	return slices.ContainsFunc(u.all, func(c change) bool {
		return leaving[c.path] && strings.EqualFold(c.path, name) && u.seen[c.path] == u.seen[name]
	})
}

// stagedInTheWay returns the paths whose staged content the update would replace.
func (u *update) stagedInTheWay() (paths []string) {
	changed, added, folders := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range u.all {
		changed[c.path], added[c.path] = true, c.to.Mode != ""
		if u.index[c.path].Entry != c.from {
			paths = append(paths, c.path)
		}
		for dir := path.Dir(c.path); dir != "." && c.to.Mode != ""; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for name := range u.index {
		clashes := folders[name]
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			clashes = clashes || added[dir]
		}
		if clashes && !changed[name] {
			paths = append(paths, name)
		}
	}
	return paths
}

// workshop is where new files are written before they take their places, on the same disk.
func workshop(h *git.Handle) string {
	if fspath.Within(h.GitDir, h.Root) {
		return filepath.Join(h.GitDir, "jig-landing")
	}
	return filepath.Join(h.Root, ".jig-landing")
}

func removeWorkshop(h *git.Handle) error { return os.RemoveAll(workshop(h)) }

// write carries the update out. It can be cancelled only until the first file changes.
func (u *update) write(ctx context.Context) error {
	defer func() { _ = removeWorkshop(u.Handle) }() // or the next landing will
	if err := u.makeFiles(ctx); err != nil {
		return err
	}
	if i := slices.IndexFunc(u.due, u.editedSince); i >= 0 {
		return inTheWay(u.Root, u.due[i].path)
	}
	// Whatever leaves goes first, since a folder may take a file's place.
	for _, c := range u.due {
		if c.from.Mode != "" && (c.to.Mode == "" || isFile(c.from) != isFile(c.to)) {
			if err := u.remove(c); err != nil {
				return err
			}
		}
	}
	for _, c := range u.due {
		if err := u.place(c); err != nil {
			return err
		}
	}
	return u.stage(context.WithoutCancel(ctx))
}

func (u *update) editedSince(c change) bool {
	return isFile(c.from) && u.stamp(c.path) != u.seen[c.path]
}

// makeFiles has git write the new files in the workshop, through the checkout's filters.
func (u *update) makeFiles(ctx context.Context) error {
	files := slices.DeleteFunc(slices.Clone(u.due), func(c change) bool { return !isFile(c.to) })
	if err := removeWorkshop(u.Handle); err != nil || len(files) == 0 {
		return err
	}
	scratch, done, err := u.Scratch()
	if err != nil {
		return err
	}
	defer done()
	if err := errors.Join(os.Mkdir(workshop(u.Handle), 0o700), u.all.enter(ctx, scratch)); err != nil {
		return err
	}
	// git prefers the attributes in a worktree's files to those in the index.
	if slices.ContainsFunc(u.all, func(c change) bool { return path.Base(c.path) == ".gitattributes" }) {
		scratch.Root = workshop(u.Handle)
	}
	_, err = scratch.Run(ctx, git.Cmd{
		Args:  []string{"checkout-index", "--prefix=" + workshop(u.Handle) + "/", "-z", "--stdin"},
		Stdin: []byte(strings.Join(files.paths(), "\x00") + "\x00"), Checkout: true,
	})
	return err
}

func (u *update) remove(c change) error {
	if u.editedSince(c) {
		return inTheWay(u.Root, c.path)
	}
	file := filepath.Join(u.Root, c.path)
	if !isFile(c.from) {
		_ = unix.Rmdir(file) // a submodule that is checked out stays, as it does for git
	} else if err := os.Remove(file); err != nil {
		return err
	}
	for dir := path.Dir(c.path); dir != "." && unix.Rmdir(filepath.Join(u.Root, dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

func (u *update) place(c change) error {
	file := filepath.Join(u.Root, c.path)
	switch {
	case c.to.Mode == "":
		return nil
	case c.to.Mode == gitlink:
		return os.MkdirAll(file, 0o777)
	case u.editedSince(c), !isFile(c.from) && !u.hasRoom(c, nil):
		return inTheWay(u.Root, c.path)
	case !isFile(c.from):
		removeEmpty(file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.Rename(filepath.Join(workshop(u.Handle), c.path), file)
}

// removeEmpty removes a folder that holds only empty folders.
func removeEmpty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmpty(filepath.Join(dir, entry.Name()))
		}
	}
	_ = unix.Rmdir(dir) // whatever stays makes the rename fail
}
