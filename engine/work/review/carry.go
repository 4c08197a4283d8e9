package review

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"

	"jig/engine/sys/git"
)

// carry moves a change from one base to another: tree was made from the commit
// from, and the result is to with the same change. Where both changed the same
// lines, it has them as to does, so that whatever the worker made of them is new.
func carry(ctx context.Context, h *git.Handle, tree, from, to string) (string, error) {
	if from == to {
		return h.Text(ctx, "rev-parse", "--verify", "--quiet", tree+"^{tree}")
	}
	base, err := h.Text(ctx, "rev-parse", to+"^{tree}")
	if err != nil {
		return "", err
	}
	// With the same parent, these merge over from, even if the base has been rewritten.
	var sides [2]string
	for i, side := range []string{base, tree} {
		if sides[i], err = h.WorkingCommit(ctx, side, from); err != nil {
			return "", err
		}
	}
	merged, err := h.MergeTrees(ctx, sides[0], sides[1])
	if err != nil {
		return "", err
	}
	settled := map[string]git.Entry{}
	for path, stages := range merged.Conflicts {
		entry := stages[1]
		if stages[0].Regular() && stages[1].Regular() && stages[2].Regular() {
			if id, err := mergeLines(ctx, h, stages); err == nil { // a binary file cannot be merged
				entry.ID = id
			}
		}
		settled[path] = entry
	}
	return h.EditTree(ctx, merged.Tree, settled)
}

// mergeLines merges a file, and takes our side of each conflict.
func mergeLines(ctx context.Context, h *git.Handle, stages [3]git.Entry) (string, error) {
	dir, err := os.MkdirTemp("", "jig-merge")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var files [3]string
	for i, stage := range stages {
		content, err := h.Blob(ctx, stage.ID)
		files[i] = filepath.Join(dir, strconv.Itoa(i))
		if err = cmp.Or(err, os.WriteFile(files[i], []byte(content), 0o600)); err != nil {
			return "", err
		}
	}
	res, err := h.Run(ctx, git.Cmd{Args: []string{"merge-file", "--ours", "--stdout", files[1], files[0], files[2]}})
	if err != nil {
		return "", err
	}
	return h.PutBlob(ctx, string(res.Stdout))
}
