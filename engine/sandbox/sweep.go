package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	quarantineDir = "quarantine"
	maxNotes      = 10
	// checkoutWait is how long a checkout by another command may take to write the index.
	checkoutWait = 2 * time.Second
)

// sweeper mends what differs from a baseline. It deletes nothing.
type sweeper struct {
	Spec
	*baseline
	// bin is this sweep's folder in the quarantine.
	bin   string
	notes []string
}

// sweep looks at new files only once the command has ended, since git may be
// in the middle of writing them.
func (b *baseline) sweep(ctx context.Context, s Spec, ended bool) []string {
	w := sweeper{Spec: s, baseline: b}
	w.bin = filepath.Join(s.Scratch, quarantineDir, time.Now().UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6]))
	w.mendGit(ctx)
	for _, met := range b.Links {
		if ended || w.treeOf(met.Path) == "" {
			w.relink(ctx, met)
		}
	}
	if ended {
		seen := disk{}
		for _, path := range b.Absent {
			if p := seen.find(path); !p.absent || len(p.links) > 0 {
				w.clear(ctx, path)
			}
		}
	}
	if extra := len(w.notes) - maxNotes; extra > 0 {
		return append(w.notes[:maxNotes], fmt.Sprintf("And %d more, in %q.", extra, w.bin))
	}
	return w.notes
}

func (w *sweeper) notef(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func (w *sweeper) treeOf(path string) string {
	for _, tree := range w.Trees {
		if within(path, tree) && !within(path, w.GitDir) {
			return tree
		}
	}
	return ""
}

// culprit returns path if something is there, or a link that has taken the
// place of a folder above it: the baseline's paths had none.
func culprit(path string) string {
	at := "/"
	for name := range strings.SplitSeq(path[1:], "/") {
		parent := at
		at = filepath.Join(at, name)
		info, err := os.Lstat(at)
		if errors.Is(err, fs.ErrPermission) && reopen(parent) {
			info, err = os.Lstat(at)
		}
		if err != nil {
			return ""
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			break
		}
	}
	return at
}

// reopen gives the user back the use of a folder that a command has shut.
func reopen(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 && os.Chmod(dir, info.Mode()|0o700) == nil
}

// clear quarantines what has appeared at a protected path, unless git checked it out.
func (w *sweeper) clear(ctx context.Context, path string) {
	if path = culprit(path); path == "" {
		return
	}
	var files []string
	err := filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		if len(files) > maxGitDirs {
			return errors.New("too many to judge one by one")
		}
		return err
	})
	made := files
	if tree := w.treeOf(path); tree != "" && err == nil && len(files) > 0 {
		made = w.notFromGit(ctx, tree, path, files)
	}
	if err != nil || len(made) > 0 && len(made) == len(files) {
		made = []string{path}
	}
	for _, file := range made {
		if to, err := w.quarantine(file); err != nil {
			w.notef("%q is protected, and appeared during a command. It could not be moved away (%v); tell the user.", file, err)
		} else {
			w.notef("%q is protected, and appeared during a command, so it was moved to %q. If it is wanted, the user can move it back.", file, to)
		}
	}
}

// notFromGit returns the files that are not a checkout of something that the
// repository had before the command, or that a remote has.
func (w *sweeper) notFromGit(ctx context.Context, tree, path string, files []string) []string {
	if lock, err := w.git(ctx, tree, nil, "rev-parse", "--absolute-git-dir"); err == nil {
		lock = filepath.Join(strings.TrimSpace(lock), "index.lock")
		for end := time.Now().Add(checkoutWait); !changedAt(lock).IsZero() && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
	}
	relative := func(file string) string { return strings.TrimPrefix(file, tree+"/") }
	blobs, _ := w.index(ctx, tree, relative(path))
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		blob := blobs[relative(file)]
		if blob == "" || !holdsBlob(tree, relative(file), blob) {
			return false
		}
		if !changedAt(filepath.Join(w.GitDir, "objects", blob[:2], blob[2:])).After(w.began) {
			return true
		}
		commit, _ := w.git(ctx, tree, nil, "log", "-1", "--format=%H", "--no-patch", "--no-ext-diff", "--no-textconv", "--no-show-signature",
			"--remotes", "--find-object="+blob, "--", relative(file))
		return commit != ""
	})
}

// quarantine moves a path out of use, and returns where it went.
func (w *sweeper) quarantine(path string) (string, error) {
	reopen(filepath.Dir(path))
	reopen(path) // moving a folder writes its ".." entry
	to := filepath.Join(w.bin, path)
	if _, err := os.Lstat(to); absent(err) && os.MkdirAll(filepath.Dir(to), 0o700) == nil && os.Rename(path, to) == nil {
		return to, nil
	}
	// The quarantine is on another file system.
	to = path + ".quarantined-" + filepath.Base(w.bin)
	return to, os.Rename(path, to)
}

// relink puts back a link that was replaced or removed.
func (w *sweeper) relink(ctx context.Context, was link) {
	target, err := os.Readlink(was.Path)
	if target == was.Target && culprit(was.Path) == was.Path {
		return
	}
	// A manager such as Nix's points links at what no command could have written.
	now := disk{}.find(was.Path).path
	if err == nil && !was.Secret && !slices.ContainsFunc(w.baseline.Open, func(dir string) bool { return within(now, dir) }) {
		return
	}
	// In a project, git removes and replaces links.
	inProject := w.treeOf(was.Path) != "" && !was.Secret
	if inProject && culprit(was.Path) == "" {
		return
	}
	if w.clear(ctx, was.Path); culprit(was.Path) == was.Path {
		if inProject {
			return
		}
		_, _ = w.quarantine(was.Path) // an empty folder; if it stays, the note below says so
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(was.Path), 0o700), os.Symlink(was.Target, was.Path)); err != nil {
		w.notef("The protected link %q was changed during a command, and could not be put back (%v); tell the user.", was.Path, err)
		return
	}
	w.notef("The protected link %q was changed during a command, and has been put back.", was.Path)
}
