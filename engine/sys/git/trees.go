package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Entry is a file of a tree. Its Mode is empty for a file that the tree lacks.
type Entry struct{ Mode, ID string }

// Regular reports whether it is an ordinary file, and no link or submodule.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Entries looks paths up in a tree. A folder counts as no file.
func (h *Handle) Entries(ctx context.Context, tree string, paths []string) (map[string]Entry, error) {
	const longestArguments = 100
	args := []string{"ls-tree", "-r", "-z", "--full-tree", tree}
	if len(paths) <= longestArguments {
		args = append(append(args, "--"), paths...)
	}
	out, err := h.Text(ctx, args...)
	entries := map[string]Entry{}
	for _, record := range Records(out) {
		facts, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			entries[path] = Entry{fields[0], fields[2]}
		}
	}
	return entries, err
}

// EditTree returns a tree with some of its files replaced, added or removed.
func (h *Handle) EditTree(ctx context.Context, tree string, files map[string]Entry) (string, error) {
	if len(files) == 0 {
		return tree, nil
	}
	h, done, err := h.Scratch()
	if err != nil {
		return "", err
	}
	defer done()
	var removed, added strings.Builder
	for path, e := range files {
		if e.Mode == "" {
			fmt.Fprintf(&removed, "0 %s\t%s\x00", strings.Repeat("0", len(tree)), path)
		} else {
			fmt.Fprintf(&added, "%s %s\t%s\x00", e.Mode, e.ID, path)
		}
	}
	if _, err := h.Text(ctx, "-c", "index.sparse=false", "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := h.Feed(ctx, removed.String()+added.String(), "-c", "index.sparse=false", "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return h.Text(ctx, "-c", "index.sparse=false", "write-tree", "--missing-ok")
}

// Blob returns the content of an object, such as ID or TREE:PATH.
func (h *Handle) Blob(ctx context.Context, name string) (string, error) {
	res, err := h.Run(ctx, Cmd{Args: []string{"cat-file", "blob", name}})
	return string(res.Stdout), err
}

// PutBlob stores content as it is, and returns its id.
func (h *Handle) PutBlob(ctx context.Context, content string) (string, error) {
	res, err := h.Run(ctx, Cmd{Args: []string{"hash-object", "-w", "--no-filters", "--stdin"}, Stdin: append([]byte{}, content...)})
	return res.Text(), err
}

// WorkingCommit makes a commit that only a merge will look at. The same tree and parents give the same commit.
func (h *Handle) WorkingCommit(ctx context.Context, tree string, parents ...string) (string, error) {
	text := "tree " + tree + "\n"
	for _, parent := range parents {
		text += "parent " + parent + "\n"
	}
	// The date is late, since git's walk for a merge base relies on a child being newer than its parents.
	const who = "jig <jig@localhost> 4000000000 +0000\n"
	return h.Feed(ctx, text+"author "+who+"committer "+who+"\njig\n", "hash-object", "-w", "-t", "commit", "--stdin")
}

// Merge is the outcome of merging two commits without a worktree.
type Merge struct {
	// Tree has conflict markers in the files that could not be merged.
	Tree string
	// Conflicts has, for each such file, the common ancestor's version, ours and theirs.
	Conflicts map[string][3]Entry
	// Clean is false if anything conflicts, which need not be a file.
	Clean bool
}

// MergeTrees merges two commits in the object store.
func (h *Handle) MergeTrees(ctx context.Context, ours, theirs string) (Merge, error) {
	out, err := h.Text(ctx, "-c", "merge.default=text", "merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
	records := Records(out)
	if err != nil && !SaidNo(err) || len(records) == 0 {
		return Merge{}, cmp.Or(err, errors.New("git merge-tree printed nothing"))
	}
	m := Merge{Tree: records[0], Conflicts: map[string][3]Entry{}, Clean: err == nil}
	for _, record := range records[1:] {
		facts, path, _ := strings.Cut(record, "\t")
		var e Entry
		var stage int
		if _, err := fmt.Sscan(facts, &e.Mode, &e.ID, &stage); err == nil && stage >= 1 && stage <= 3 {
			stages := m.Conflicts[path]
			stages[stage-1] = e
			m.Conflicts[path] = stages
		}
	}
	return m, nil
}

// DiffArgs is the command that compares two trees, with none of a repository's helpers or settings.
func DiffArgs(from, to string, options ...string) []string {
	return slices.Concat([]string{"-c", "core.bigFileThreshold=4m", "-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r"}, diffOptions, options, []string{from, to, "--"})
}
