package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

const gitlinkMode = "160000"

// status is how one working tree differs from its HEAD. Paths are relative to
// its top, and folders end in a slash.
type status struct {
	// head is empty on a branch with no commit.
	head string
	// changed holds tracked paths. hidden holds those that git status omits.
	changed, hidden    []string
	untracked, ignored []string
	submodules         []string
	// replaced holds the changed files, and present those that are still there.
	replaced, present []string
	// staged holds the index entries that differ from HEAD, as update-index
	// reads them, and blobs the objects that they need.
	staged, blobs []string
	// skipped and assumed hold the files with those flags in the index.
	skipped, assumed []string
	// absent holds the files that a sparse checkout leaves out.
	absent []string
}

// readStatus asks git with every setting overridden that could hide a change.
func readStatus(ctx context.Context, h *git.Handle) (*status, error) {
	st := &status{}
	flagged, err := st.readIndex(ctx, h)
	if err != nil {
		return nil, err
	}
	if flagged != "" {
		// Entered afresh, the entries lose their flags and git reads the files.
		scratch, done, err := h.Scratch()
		if err != nil {
			return nil, err
		}
		defer done()
		h = scratch
		if _, err := h.Feed(ctx, flagged, "-c", "core.ignoreStat=false", "update-index", "-z", "--index-info"); err != nil {
			return nil, err
		}
	}
	res, err := h.Run(ctx, git.Cmd{Args: []string{
		"-c", "core.untrackedCache=false", "-c", "core.ignoreStat=false", "status", "--porcelain=v2", "-z", "--branch",
		"--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty",
	}})
	if err != nil {
		return nil, err
	}
	// git only warns about a folder that it cannot read, and leaves it out.
	if _, rest, found := strings.Cut(string(res.Stderr), "could not open directory '"); found {
		name, _, _ := strings.Cut(rest, "': ")
		return nil, &fs.PathError{Op: "read", Path: filepath.Join(h.Root, name), Err: fs.ErrPermission}
	}
	return st, st.addAll(string(res.Stdout), true)
}

// readStaged is readStatus for a worktree whose folder is gone, so that only
// its index can hold changes.
func readStaged(ctx context.Context, h *git.Handle) (*status, error) {
	st := &status{}
	out, err := h.Text(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=no", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	return st, st.addAll(out, false)
}

// addAll reads the output of `git status --porcelain=v2`. Without files, it takes only staged changes.
func (st *status) addAll(out string, files bool) error {
	for _, record := range git.Records(out) {
		if err := st.add(record, files); err != nil {
			return err
		}
	}
	return nil
}

// readIndex notes submodules and flags, and returns the flagged entries.
func (st *status) readIndex(ctx context.Context, h *git.Handle) (string, error) {
	out, err := h.Text(ctx, "ls-files", "-z", "-v", "--stage")
	var flagged strings.Builder
	for _, record := range git.Records(out) {
		tag, entry, _ := strings.Cut(record, " ")
		_, path, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, gitlinkMode) {
			st.submodules = append(st.submodules, path)
			continue
		}
		switch {
		case tag == "h":
			st.assumed = append(st.assumed, path)
		case tag != "S" && tag != "s":
			continue
		case fspath.Exists(filepath.Join(h.Root, path)):
			st.skipped = append(st.skipped, path)
		default:
			st.absent = append(st.absent, path)
			continue
		}
		flagged.WriteString(entry + "\x00")
	}
	return flagged.String(), err
}

func (st *status) add(record string, files bool) error {
	kind, rest, _ := strings.Cut(record, " ")
	switch kind {
	case "#":
		if hash, ok := strings.CutPrefix(rest, "branch.oid "); ok && git.IsHash(hash) {
			st.head = hash
		}
		return nil
	case "?":
		st.untracked = append(st.untracked, rest)
		return nil
	case "!":
		st.ignored = append(st.ignored, rest)
		return nil
	}
	if f := strings.SplitN(rest, " ", 8); kind == "1" && len(f) == 8 && len(f[0]) == 2 && f[1] != "" {
		letters, submodule, mode, hash, path := f[0], f[1][0] == 'S', f[3], f[6], f[7]
		if letters[0] != '.' {
			st.stage(mode, hash, 0, path)
		}
		if files || letters[0] != '.' {
			st.change(path, !submodule || f[4] != gitlinkMode, letters[0] != 'D' && letters[1] != 'D')
		}
		return nil
	}
	if f := strings.SplitN(rest, " ", 10); kind == "u" && len(f) == 10 {
		st.stage("0", f[6], 0, f[9])
		for stage := 1; stage <= 3; stage++ {
			if mode := f[1+stage]; mode != "000000" {
				st.stage(mode, f[5+stage], stage, f[9])
			}
		}
		st.change(f[9], f[5] != gitlinkMode, f[5] != "000000")
		return nil
	}
	return fmt.Errorf("git status printed %q, which jig cannot read", record)
}

// stage records an index entry. A mode of zero takes the path out.
func (st *status) stage(mode, hash string, stage int, path string) {
	st.staged = append(st.staged, fmt.Sprintf("%s %s %d\t%s", mode, hash, stage, path))
	if strings.Trim(mode, "0") != "" && mode != gitlinkMode {
		st.blobs = append(st.blobs, hash)
	}
}

func (st *status) change(path string, file, present bool) {
	// These lists are in the order of the index.
	_, skipped := slices.BinarySearch(st.skipped, path)
	if _, assumed := slices.BinarySearch(st.assumed, path); skipped || assumed {
		st.hidden = append(st.hidden, path)
	} else {
		st.changed = append(st.changed, path)
	}
	if file {
		st.replaced = append(st.replaced, path)
	}
	if _, absent := slices.BinarySearch(st.absent, path); file && present && !absent {
		st.present = append(st.present, path)
	}
}

// work describes what exists only in this working tree.
func (st *status) work() []string {
	var repos, files []string
	for _, path := range st.untracked {
		if strings.HasSuffix(path, "/") {
			repos = append(repos, path)
		} else {
			files = append(files, path)
		}
	}
	return slices.Concat(
		listing("uncommitted changes", st.changed), listing("edits hidden from git status", st.hidden),
		listing("untracked files", files), listing("nested repositories", repos))
}

// listing returns one line that names the first few items, or none.
func listing(what string, items []string) []string {
	const shown = 8
	if len(items) == 0 {
		return nil
	}
	line := what + ": " + strings.Join(items[:min(len(items), shown)], ", ")
	if len(items) > shown {
		line += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return []string{strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(line)}
}

// stopped describes the operations that wait in a git directory.
func stopped(gitDir string) []string {
	var lines []string
	for _, op := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or am"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"}, {"sequencer", "series of cherry-picks or reverts"}, {"BISECT_START", "bisect"},
	} {
		if fspath.Exists(filepath.Join(gitDir, op[0])) {
			lines = append(lines, "a stopped "+op[1])
		}
	}
	return lines
}
