package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/fspath"
)

// Installers write git's hooks again, and fixers open every tracked file for
// writing. Both fail on a read-only mount even when they would change nothing.
// So a command gets a copy that it can write, and that nothing outside reads.

const (
	draftDir      = quarantineDir + "/.drafts"
	maxDraftFiles = 200
	// A draft's folder holds the copy, the sum of what was copied, and a stamp of the index that knows the copy.
	draftCopy, draftSum, draftIndex = "copy", "sum", "index"
)

// addDrafts gives git's hooks and the worktree's guarded files their copies. What
// cannot be copied stays read-only. So do the files of a line that switches
// commits, since it must see what git then writes.
func (l *layout) addDrafts() {
	paths := []string{filepath.Join(l.GitDir, "hooks")}
	if !l.Switches && l.Root != l.Checkout {
		paths = append(paths, below(l.Root, slices.Concat(l.GuardedNames, lockedNames)...)...)
	}
	locked := l.expand(l.Config.Lock)
	for i, r := range l.rules {
		if r.kind != guarded || r.absent || filepath.Base(r.path) == ".git" || !slices.Contains(paths, r.path) || l.among(r.path, locked) {
			continue
		}
		if dir, err := l.draftOf(r.path); err == nil {
			l.rules[i].draft = dir
		}
	}
}

// refreshIndex has git record the inodes of the worktree's copies. Otherwise
// `git diff-index` would call those files changed. The caller calls done after
// its command, so that the next skips this unless git has run outside.
func (l *layout) refreshIndex(ctx context.Context, env []string, gateway *proxy.Proxy) (done func()) {
	var paths, drafts []string
	for _, r := range l.rules {
		if r.draft != "" && !within(r.path, l.GitDir) {
			paths, drafts = append(paths, r.path), append(drafts, r.draft)
		}
	}
	if len(paths) == 0 {
		return func() {}
	}
	file, index := filepath.Join(drafts[0], draftIndex), filepath.Join(l.GitDir, l.worktreeGitDir(), "index")
	stamp := func() string { return digest(fmt.Sprint(changedAt(index), drafts)) }
	if known, _ := os.ReadFile(file); string(known) != stamp() {
		ctx, cancel := context.WithTimeout(ctx, gitTimeout)
		defer cancel()
		status := append([]string{"git", "--literal-pathspecs", "status", "--porcelain", "-uno", "--"}, paths...)
		_, _ = l.run(ctx, Command{Argv: status, Dir: l.Root, Env: env}, gateway) // the command reports what is wrong
	}
	return func() { _ = os.WriteFile(file, []byte(stamp()), 0o600) }
}

// draftOf returns the folder of this worktree's copy of a path as it is now.
func (s Spec) draftOf(path string) (string, error) {
	files, err := filesIn(path)
	if err != nil || len(files) == 0 || len(files) > maxDraftFiles {
		return "", errors.Join(err, errors.New("not worth a copy"))
	}
	stamp := s.Root
	for _, file := range files {
		stamp += "\x00" + file + changedAt(file).String()
	}
	dir := filepath.Join(s.Scratch, draftDir, digest(stamp))
	if fspath.Exists(dir) {
		return dir, nil
	}
	fresh := dir + "." + rand.Text()
	defer os.RemoveAll(fresh)
	if err := os.MkdirAll(fresh, 0o700); err != nil {
		return "", err
	}
	for _, file := range files {
		h, data, err := readFileOrLink(filepath.Dir(path), file)
		if err == nil {
			err = writeIn(fresh, draftCopy+file[len(path):], data, h.Mode)
		}
		if err != nil {
			return "", err
		}
	}
	err = os.WriteFile(filepath.Join(fresh, draftSum), []byte(sumOf(fresh)), 0o600)
	if err = errors.Join(err, os.Rename(fresh, dir)); err != nil && !fspath.Exists(dir) { // else another command was first
		return "", err
	}
	return dir, nil
}

// sumOf stands for the names, contents and kinds of a draft's files.
func sumOf(dir string) string {
	var all strings.Builder
	files, err := filesIn(filepath.Join(dir, draftCopy))
	for _, file := range files {
		h, data, unread := readFileOrLink(dir, file)
		fmt.Fprintln(&all, digest(file[len(dir):]), h.Mode&^0o677, digest(string(data)), unread == nil)
	}
	return digest(all.String() + fmt.Sprint(err == nil))
}

// changed reports whether a draft differs from what was copied. It reads only one that has been touched.
func changed(dir string) bool {
	made, touched := changedAt(filepath.Join(dir, draftSum)), false
	err := filepath.WalkDir(filepath.Join(dir, draftCopy), func(file string, _ os.DirEntry, err error) error {
		touched = touched || changedAt(file).After(made)
		return err
	})
	if made.IsZero() || err == nil && !touched { // without a sum, another command has dropped it
		return false
	}
	sum, _ := os.ReadFile(filepath.Join(dir, draftSum))
	return string(sum) != sumOf(dir)
}

// dropDrafts moves the copies that the command changed to the quarantine. failed
// is set if one was a project's file, which the command meant to change for good.
func (l *layout) dropDrafts(ctx context.Context) (notes []string, failed bool) {
	for _, r := range l.rules {
		if r.draft == "" || !changed(r.draft) {
			continue
		}
		unlock := l.lockSweeps(ctx)
		to := filepath.Join(l.Scratch, quarantineDir, time.Now().UTC().Format(quarantineStamp+"-")+filepath.Base(r.path))
		if within(r.path, l.GitDir) {
			// An installer names its own path in a hook, so it rarely writes the same twice.
			to = r.draft + "." + rand.Text()
			notes = append(notes, "Git's hooks are the user's, so what this command wrote there was not kept. The hooks that they have installed still run.")
		} else {
			failed = true
			notes = append(notes, fmt.Sprintf("%q is read-only in the sandbox, since it decides what runs outside. The command's change to it was not kept, and is in %q.", r.path, to))
		}
		_ = os.Rename(r.draft, to) // else the next command says so again
		unlock()
	}
	return notes, failed
}
