package land

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

// staged is what an index has for a path.
type staged struct {
	git.Entry
	// skipped and assumed are git's two flags that keep it from looking at the file.
	skipped, assumed bool
}

// readIndex gives an unmerged path a mode that no tree has.
func readIndex(ctx context.Context, h *git.Handle) (map[string]staged, error) {
	out, err := h.Text(ctx, "ls-files", "-z", "-v", "--stage")
	index := map[string]staged{}
	for _, record := range git.Records(out) {
		facts, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(facts); len(f) == 4 && f[3] == "0" {
			index[path] = staged{git.Entry{Mode: f[1], ID: f[2]}, strings.EqualFold(f[0], "s"), f[0] == strings.ToLower(f[0])}
		} else {
			index[path] = staged{Entry: git.Entry{Mode: "unmerged"}}
		}
	}
	return index, err
}

// editIndex changes a copy of the index, and puts that in its place by one rename. So
// a kill leaves no lock behind. It starts again if another git has used the index meanwhile.
func editIndex(h *git.Handle, edit func(scratch *git.Handle) error) (err error) {
	const tries, pause = 10, 100 * time.Millisecond
	file := filepath.Join(h.GitDir, "index")
	for range tries {
		before, _ := fspath.StampOf(file) // there need be none
		scratch, done, failed := h.Scratch()
		if failed != nil {
			return failed
		}
		if failed = edit(scratch); failed == nil {
			err = errors.New("another git keeps changing the index; wait for it")
			if now, _ := fspath.StampOf(file); now == before {
				err = scratch.InstallIndex()
			}
		}
		done()
		if failed != nil || err == nil {
			return failed
		}
		time.Sleep(pause)
	}
	return err
}

// stage enters the changes in the index, but for a path that has something else there
// than their old side. It keeps the flags, and all that is staged elsewhere.
func (u *update) stage(ctx context.Context) error {
	// Files can then go back even while the index is locked.
	if !slices.ContainsFunc(u.all, func(c change) bool { return u.index[c.path].Entry == c.from }) {
		return nil
	}
	return editIndex(u.Handle, func(scratch *git.Handle) error {
		index, err := readIndex(ctx, scratch)
		if err != nil {
			return err
		}
		var due changes
		flagged := map[string]string{}
		for _, c := range u.all {
			was := index[c.path]
			if was.Entry != c.from {
				continue
			}
			due = append(due, c)
			if was.skipped && c.to.Mode != "" {
				flagged["--skip-worktree"] += c.path + "\x00"
			}
			if was.assumed && c.to.Mode != "" {
				flagged["--assume-unchanged"] += c.path + "\x00"
			}
		}
		err = due.enter(ctx, scratch)
		for flag, paths := range flagged {
			if err == nil {
				_, err = scratch.Feed(ctx, paths, "update-index", flag, "-z", "--stdin")
			}
		}
		if err == nil {
			err = refresh(ctx, scratch)
		}
		return err
	})
}

// refresh reads the files whose entries are new, so that git knows which of them are unchanged.
func refresh(ctx context.Context, scratch *git.Handle) error {
	_, err := scratch.Text(ctx, "-c", "core.ignoreStat=false", "update-index", "-q", "--ignore-submodules", "--ignore-missing", "--unmerged", "--refresh")
	if git.SaidNo(err) {
		return nil
	}
	return err
}
