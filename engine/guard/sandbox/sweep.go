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

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	quarantineDir  = "quarantine"
	maxNotes       = 10
	userCanRestore = "The user has been told, and can put it back with `jig sandbox keep`."
	// checkoutWait is how long a checkout by another command may take to write the index.
	checkoutWait = 2 * time.Second
)

// sweeper mends what differs from a baseline, if the command has claimed it. It deletes nothing.
type sweeper struct {
	Spec
	*baseline
	claims claims
	// quarantineFolder is this sweep's folder in the quarantine.
	quarantineFolder string
	notes            []string
	taken            []taken
}

// sweep looks at new files only once the command has ended, since git may be
// in the middle of writing them. git holds git's files as they are now.
func (b *baseline) sweep(ctx context.Context, s Spec, git map[string][]byte, ended bool) []string {
	w := sweeper{Spec: s, baseline: b, claims: b.readClaims()}
	w.quarantineFolder = filepath.Join(s.Scratch, quarantineDir, time.Now().UTC().Format(quarantineStamp+"-")+strings.ToLower(rand.Text()[:6]))
	if !b.ReadOnly {
		w.repairGit(ctx, git)
	}
	for _, met := range b.Links {
		if (ended || w.treeOf(met.Path) == "") && w.claims.covers(met.Path) {
			w.relink(ctx, met)
		}
	}
	if ended {
		w.clearFiles(ctx)
	}
	w.report()
	if extra := len(w.notes) - maxNotes; extra > 0 {
		return append(w.notes[:maxNotes], fmt.Sprintf("And %d more, in %q.", extra, w.quarantineFolder))
	}
	return w.notes
}

func (w *sweeper) clearFiles(ctx context.Context) {
	seen := disk{}
	for _, path := range w.Absent {
		if len(w.claims.in(path)) == 0 {
			continue
		}
		if p := seen.find(path); (!p.absent || len(p.links) > 0) && !w.accepted(path) && !isNpmLogin(p) {
			w.clear(ctx, path)
		}
	}
	for _, path := range w.Watched {
		if len(w.claims.in(path)) > 0 && !w.accepted(path) {
			w.recheck(ctx, path)
		}
	}
}

// report saves the receipt, and tells a person.
func (w *sweeper) report() {
	if len(w.notes) == 0 {
		return
	}
	text := w.notes[0]
	if len(w.taken) > 0 {
		var names []string
		for i, t := range w.taken {
			w.taken[i].Replaced = fspath.Exists(t.Path)
			name := relativeTo(w.Root, t.String())
			if within(name, w.Home) {
				name = "~/" + relativeTo(w.Home, name)
			}
			names = append(names, name)
		}
		const most = 3
		text = "took back " + strings.Join(names[:min(len(names), most)], ", ")
		if len(names) > most {
			text += fmt.Sprintf(" and %d more", len(names)-most)
		}
		if store.WriteJSON(w.quarantineFolder+".json", receipt{receiptVersion, w.Root, w.taken}) == nil {
			text += "; if you want that, run jig sandbox keep"
		}
	}
	if w.Tell != nil {
		w.Tell(text)
	}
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

// selfOrLinkAbove returns the first link on the way to path, or else path if it exists, or
// else "". A baseline's paths had no links, so any that is there now is new.
func selfOrLinkAbove(path string) string {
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

// clear quarantines what the command has made at a protected path, unless git checked it out or it was allowed.
func (w *sweeper) clear(ctx context.Context, guard string) {
	path := selfOrLinkAbove(guard)
	if path == "" {
		return
	}
	files, err := filesIn(path)
	made := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !w.claims.covers(file) })
	if tree := w.treeOf(path); tree != "" && err == nil && len(made) > 0 {
		made = w.notFromGit(ctx, tree, path, made)
	}
	made = slices.DeleteFunc(made, func(file string) bool {
		for ; within(file, path) && file != path; file = filepath.Dir(file) {
			if w.accepted(file) {
				return true
			}
		}
		return false
	})
	if err != nil {
		made = slices.DeleteFunc(w.claims.in(path), func(file string) bool { return selfOrLinkAbove(file) != file })
	} else if len(made) > 0 && len(made) == len(files) {
		made = []string{path}
	}
	for _, file := range made {
		w.move(guard, file, "is protected, and appeared during a command")
	}
}

// move quarantines a file that falls under guard, and says so.
func (w *sweeper) move(guard, file, why string) {
	to, err := w.quarantine(file)
	if err != nil {
		w.notef("%q %s. It could not be moved away (%v); tell the user.", file, why, err)
		return
	}
	w.taken = append(w.taken, taken{Path: file, Guard: guard, To: to})
	w.notef("%q %s, so it was moved to %q. %s", file, why, to, userCanRestore)
}

// awaitIndex waits for a checkout that is under way to write git's index, and then reads that.
func (w *sweeper) awaitIndex(ctx context.Context, tree, path string) map[string]string {
	if lock, err := w.git(ctx, tree, nil, "rev-parse", "--absolute-git-dir"); err == nil {
		lock = filepath.Join(strings.TrimSpace(lock), "index.lock")
		for end := time.Now().Add(checkoutWait); fspath.Exists(lock) && time.Now().Before(end); {
			time.Sleep(10 * time.Millisecond)
		}
	}
	blobs, _ := w.index(ctx, tree, relativeTo(tree, path))
	return blobs
}

// notFromGit returns the files that are not a checkout of something that the
// repository had before the command, or that the project's history has.
func (w *sweeper) notFromGit(ctx context.Context, tree, path string, files []string) []string {
	blobs := w.awaitIndex(ctx, tree, path)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name := relativeTo(tree, file)
		blob := blobs[name]
		return blob != "" && holdsBlob(tree, name, blob) &&
			(!changedAt(filepath.Join(w.GitDir, "objects", blob[:2], blob[2:])).After(w.began) || w.inHistory(ctx, tree, name, "--find-object="+blob))
	})
}

// quarantine moves a path out of use, and returns where it went.
func (w *sweeper) quarantine(path string) (string, error) {
	reopen(filepath.Dir(path))
	reopen(path) // moving a folder writes its ".." entry
	to := filepath.Join(w.quarantineFolder, path)
	if moveAside(path, to) == nil {
		return to, nil
	}
	// The quarantine is on another file system.
	to = path + ".quarantined-" + filepath.Base(w.quarantineFolder)
	return to, os.Rename(path, to)
}

// relink puts back a link that was replaced or removed.
func (w *sweeper) relink(ctx context.Context, was link) {
	target, err := os.Readlink(was.Path)
	if target == was.Target && selfOrLinkAbove(was.Path) == was.Path || w.accepted(was.Path) {
		return
	}
	// A manager such as Nix's points links at what no command could have written.
	now := disk{}.find(was.Path).path
	if err == nil && !was.Secret && !slices.ContainsFunc(w.baseline.Open, func(dir string) bool { return within(now, dir) }) {
		return
	}
	// In a project, git removes and replaces links.
	inProject := w.treeOf(was.Path) != "" && !was.Secret
	if inProject && selfOrLinkAbove(was.Path) == "" {
		return
	}
	w.clear(ctx, was.Path)
	if selfOrLinkAbove(was.Path) == was.Path {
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
