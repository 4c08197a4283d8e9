package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
)

// A project tracks some of its guarded files, and git leaves a worktree half
// switched if it cannot replace one. So git alone runs with them unlocked, and the
// sweep then undoes whatever does not come from the project's own history.

// backupDir has copies of those files. It is in the quarantine, which is hidden.
const backupDir = quarantineDir + "/.held"

// backup describes the copy of a guarded file, made before a command starts.
type backup struct {
	// Copy names its copy, by its path, mode and content.
	Copy string      `json:"copy"`
	Mode fs.FileMode `json:"mode"`
}

// GuardsInWorktree reports whether the worktree has a file that UnlockGuarded could open.
func (s Spec) GuardsInWorktree() bool {
	seen := disk{}
	return slices.ContainsFunc(below(s.Root, slices.Concat(s.GuardedNames, lockedNames)...), func(path string) bool {
		return filepath.Base(path) != ".git" && !seen.find(path).absent
	})
}

// addNames guards the names, and lists those that git may update.
func (l *layout) addNames() {
	for _, name := range l.names() {
		path, first := l.disk.find(name).path, len(l.rules)
		if path == l.GitDir {
			continue
		}
		l.add(guarded, name)
		if !l.Switches || len(l.rules) == first || l.rules[first].absent {
			continue
		}
		if within(name, l.Root) && within(filepath.Dir(path), l.Root) && !within(path, filepath.Join(l.Root, ".git")) && canBackUp(path) {
			l.watched = append(l.watched, path)
			if l.UnlockGuarded {
				l.rules = l.rules[:first]
			}
		}
	}
}

func canBackUp(path string) bool {
	files, err := filesIn(path)
	return err == nil && !slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Lstat(file)
		return err != nil || info.Size() > maxFileSize || info.Mode().Type()&^fs.ModeSymlink != 0
	})
}

// readFileOrLink reads a file, or a link's target.
func readFileOrLink(tree, file string) (h backup, data []byte, err error) {
	info, err := os.Lstat(file)
	if err != nil {
		return h, nil, err
	}
	if target, notLink := os.Readlink(file); notLink == nil {
		data = []byte(target)
	} else if data, err = readIn(tree, relativeTo(tree, file)); err != nil {
		return h, nil, err
	}
	return backup{digest(fmt.Sprintf("%s\x00%d\x00%s", file, info.Mode(), data)), info.Mode()}, data, nil
}

func (s Spec) copyOf(tree string, h backup) string {
	return filepath.Join(s.Scratch, backupDir, digest(tree), h.Copy)
}

// backUp copies the watched files.
func (l *layout) backUp() (map[string]backup, error) {
	all := map[string]backup{}
	for _, path := range l.watched {
		files, _ := filesIn(path)
		for _, file := range files {
			h, data, err := readFileOrLink(l.Root, file)
			if err == nil && !fspath.Exists(l.copyOf(l.Root, h)) {
				err = writeUnsynced(l.copyOf(l.Root, h), data)
			}
			if err == nil {
				all[file] = h
			} else if !absent(err) {
				return nil, err
			}
		}
	}
	return all, nil
}

// recheck undoes each change that the command made at a watched path, unless it brings back what has
// been there before, or is git's checkout of what the project has.
func (w *sweeper) recheck(ctx context.Context, guard string) {
	const why = "is protected, and git or its hooks changed it to something that no remote or the main checkout has"
	tree := w.treeOf(guard)
	files, err := filesIn(guard)
	if top := selfOrLinkAbove(guard); top != guard || err != nil {
		files = nil
		if top != "" && w.claims.covers(top) {
			w.move(guard, top, why)
		}
	}
	changed := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		h, _, err := readFileOrLink(tree, file)
		return !w.claims.covers(file) || err == nil && fspath.Exists(w.copyOf(tree, h))
	})
	var gone []string
	for file := range w.Backups {
		if within(file, guard) && !slices.Contains(files, file) && w.claims.covers(file) {
			gone = append(gone, file)
		}
	}
	if len(changed)+len(gone) == 0 {
		return
	}
	blobs := w.awaitIndex(ctx, tree, guard)
	for _, file := range changed {
		name := relativeTo(tree, file)
		if blob := blobs[name]; blob == "" || !holdsBlob(tree, name, blob) || !w.inHistory(ctx, tree, name, "--find-object="+blob) {
			w.move(guard, file, why)
			w.putBack(ctx, tree, file, blobs[name])
		}
	}
	for _, file := range gone {
		if name := relativeTo(tree, file); (blobs[name] != "" || !w.inHistory(ctx, tree, name)) && w.putBack(ctx, tree, file, blobs[name]) {
			w.notef("%q is protected, and was removed during a command, so it has been put back.", file)
		}
	}
}

// inHistory reports whether a remote or the main checkout has a commit that changes a file.
func (w *sweeper) inHistory(ctx context.Context, tree, name string, filter ...string) bool {
	commit, _ := w.git(ctx, tree, nil, slices.Concat([]string{
		"log", "-1", "-m", "--format=%H", "--no-patch", "--no-ext-diff", "--no-textconv", "--no-show-signature",
		"--ignore-missing", "--remotes", "main-worktree/HEAD",
	}, filter, []string{"--", name})...)
	return commit != ""
}

// putBack restores a file from its copy, if it has one and the place is free. If git
// has since moved it on to another of the project's versions, it gets that blob.
func (w *sweeper) putBack(ctx context.Context, tree, file, blob string) bool {
	was, ok := w.Backups[file]
	if !ok || fspath.Exists(file) {
		return false
	}
	data, err := os.ReadFile(w.copyOf(tree, was))
	name := relativeTo(tree, file)
	known := func(blob string) bool { return blob != "" && w.inHistory(ctx, tree, name, "--find-object="+blob) }
	old, _ := w.git(ctx, tree, data, "hash-object", "--no-filters", "--stdin")
	if old = strings.TrimSpace(old); old != blob && was.Mode.IsRegular() && known(old) && known(blob) {
		if text, failed := w.git(ctx, tree, nil, "cat-file", "blob", blob); failed == nil {
			data = []byte(text)
		}
	}
	if err == nil {
		err = writeIn(tree, name, data, was.Mode)
	}
	if err != nil {
		w.notef("%q could not be put back (%v); tell the user that its copy is %q.", file, err, w.copyOf(tree, was))
	}
	return err == nil
}

// writeIn makes a file or a link, and follows no link out of dir.
func writeIn(dir, name string, data []byte, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(filepath.Dir(name), 0o755)
	if mode&fs.ModeSymlink != 0 {
		return errors.Join(err, root.Symlink(string(data), name))
	}
	return errors.Join(err, root.WriteFile(name, data, mode.Perm()), root.Chmod(name, mode.Perm()))
}

func relativeTo(tree, path string) string { return strings.TrimPrefix(path, tree+"/") }
