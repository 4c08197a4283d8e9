package checkpoint

import (
	"context"
	"strings"

	"jig/engine/sys/git"
)

// committed is what a commit's tree holds.
type committed struct {
	// blobs is by path. safe has the id of every blob and tree: the store keeps those with the commit.
	blobs map[string]string
	safe  map[string]bool
}

func readCommitted(ctx context.Context, h *git.Handle, commit string) (committed, error) {
	c := committed{map[string]string{}, map[string]bool{}}
	if commit == "" {
		return c, nil
	}
	out, err := h.Text(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	for record := range strings.SplitSeq(out, "\x00") {
		info, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(info); len(fields) == 3 && fields[1] != "commit" {
			c.blobs[path], c.safe[fields[2]] = fields[2], true
		}
	}
	return c, err
}

// cleanPointers returns the blobs of the Git LFS files that are as they were
// committed, by path. Git LFS has their content, so the store needs no copy.
func cleanPointers(ctx context.Context, h *git.Handle, c committed) (map[string]string, error) {
	const lfsFiles = ":(attr:filter=lfs)"
	entries, err := readIndex(ctx, h, lfsFiles)
	if err != nil || len(entries) == 0 || h.Settings.Get("filter.lfs.smudge") == "" {
		return nil, err
	}
	pointers := map[string]string{}
	for _, e := range entries {
		if e.tag == 'H' && e.id() == c.blobs[e.path] {
			pointers[e.path] = e.id()
		}
	}
	modified, err := h.Text(ctx, "--no-literal-pathspecs", "ls-files", "-z", "--modified", "--", lfsFiles)
	if err != nil {
		return nil, nil // without git-lfs, they are saved like any other file
	}
	for _, path := range git.Records(modified) {
		delete(pointers, path)
	}
	return pointers, nil
}
