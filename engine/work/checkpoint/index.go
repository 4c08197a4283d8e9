package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
)

// An index is saved as a tree of these lists, each a blob of records that end in
// NUL, and of the blobs that are staged. The index file itself would cost
// megabytes each time that git refreshed it.
const (
	listStaged      = "staged" // how it differs from HEAD, as `update-index --index-info` reads it
	listSkipped     = "skip-worktree"
	listAssumed     = "assume-unchanged"
	listIntentToAdd = "intent-to-add"
)

// index holds the lines of `ls-files -v --stage`, in the order of their paths.
type index []indexEntry

type indexEntry struct {
	tag byte
	// info is "mode id stage".
	info, path string
}

func (e indexEntry) id() string { return strings.Fields(e.info)[1] }

func readIndex(ctx context.Context, h *git.Handle, pathspec ...string) (index, error) {
	out, err := h.Text(ctx, append([]string{"--no-literal-pathspecs", "ls-files", "-z", "-v", "--stage", "--"}, pathspec...)...)
	entries := make(index, 0, strings.Count(out, "\x00"))
	for record := range strings.SplitSeq(out, "\x00") {
		if info, path, ok := strings.Cut(record, "\t"); ok && len(info) > 2 {
			entries = append(entries, indexEntry{info[0], info[2:], path})
		}
	}
	return entries, err
}

// from returns the entries from the first whose path is not before the given one.
func (x index) from(path string) index {
	i, _ := slices.BinarySearchFunc(x, path, func(e indexEntry, path string) int { return strings.Compare(e.path, path) })
	return x[i:]
}

// tracks reports whether the index has a file at path, or any below it.
func (x index) tracks(path string) bool {
	at, below := x.from(path), x.from(path+"/")
	return len(at) > 0 && at[0].path == path || len(below) > 0 && strings.HasPrefix(below[0].path, path+"/")
}

// gitlinks returns the commit of each submodule, by path.
func (x index) gitlinks() map[string]string {
	links := map[string]string{}
	for _, e := range x {
		if strings.HasPrefix(e.info, "160000") {
			links[e.path] = e.id()
		}
	}
	return links
}

// flagged returns the lists of files that git has been told not to look at.
func (x index) flagged() map[string][]string {
	lists := map[string][]string{}
	for _, e := range x {
		if e.tag == 'S' || e.tag == 's' {
			lists[listSkipped] = append(lists[listSkipped], e.path)
		}
		if e.tag == 'h' || e.tag == 's' {
			lists[listAssumed] = append(lists[listAssumed], e.path)
		}
	}
	return lists
}

// stagedPaths lists the paths at which the index differs from a tree.
func stagedPaths(ctx context.Context, h *git.Handle, tree string, options ...string) ([]string, error) {
	args := []string{"diff-index", "--cached", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none"}
	out, err := h.Text(ctx, slices.Concat(args, options, []string{tree, "--"})...)
	return git.Records(out), err
}

// saveIndex stores an index that differs from the tree base at the staged paths.
func (s *Store) saveIndex(ctx context.Context, h *git.Handle, x index, base string, staged []string) (string, error) {
	o, lists := s.objects, x.flagged()
	emptyBlob, _ := o.id("blob", 0, strings.NewReader(""))
	var entries index
	for _, path := range staged {
		lists[listStaged] = append(lists[listStaged], "0 "+emptyBlob+" 0\t"+path)
		for at := x.from(path); len(at) > 0 && at[0].path == path; at = at[1:] {
			entries = append(entries, at[0])
		}
	}
	// A file added with -N looks like an empty one, unless git is told to hide it.
	added := staged
	if slices.ContainsFunc(entries, func(e indexEntry) bool { return e.id() == emptyBlob }) {
		var err error
		if added, err = stagedPaths(ctx, h, base, "--ita-invisible-in-index", "--diff-filter=d"); err != nil {
			return "", err
		}
	}
	var tree []entry
	var toCopy []string
	for _, e := range entries {
		if _, found := slices.BinarySearch(added, e.path); !found {
			lists[listIntentToAdd] = append(lists[listIntentToAdd], e.info+"\t"+e.path)
			continue
		}
		lists[listStaged] = append(lists[listStaged], e.info+"\t"+e.path)
		if id := e.id(); !strings.HasPrefix(e.info, "160000") {
			tree = append(tree, entry{fmt.Sprint(len(tree)), modeFile | 0o644, id})
			if !o.has(id) {
				toCopy = append(toCopy, id)
			}
		}
	}
	if err := s.copyBlobs(ctx, h, toCopy); err != nil {
		return "", err
	}
	for name, records := range lists {
		id, err := o.put("blob", []byte(strings.Join(records, "\x00")+"\x00"), nil)
		if err != nil {
			return "", err
		}
		tree = append(tree, entry{name, modeFile | 0o644, id})
	}
	return o.putTree(tree, nil)
}

// copyBlobs copies blobs from the repository to the store. One that the
// repository lacks, as in a partial clone, is passed over.
func (s *Store) copyBlobs(ctx context.Context, h *git.Handle, ids []string) error {
	return readObjects(ctx, h, ids, func(_ int, size int64, content io.Reader) (err error) {
		if content != nil {
			_, err = s.objects.write("blob", size, content)
		}
		return err
	})
}

// savedIndex is what saveIndex stored.
type savedIndex struct {
	lists map[string]string
	blobs []string
}

func (s *Store) loadIndex(ctx context.Context, h *git.Handle, tree string) (savedIndex, error) {
	x := savedIndex{lists: map[string]string{}}
	entries, err := s.flatten(ctx, h, tree)
	if err != nil {
		return x, err
	}
	var names, ids []string
	for name, e := range entries {
		if strings.Trim(name, "0123456789") == "" {
			x.blobs = append(x.blobs, e.id)
		} else {
			names, ids = append(names, name), append(ids, e.id)
		}
	}
	return x, readObjects(ctx, h, ids, func(i int, _ int64, content io.Reader) error {
		if content == nil {
			return errDamaged
		}
		data, err := io.ReadAll(content)
		x.lists[names[i]] = string(data)
		return err
	})
}

// restore builds the index aside, and then puts it in place. It starts from the
// present one, whose record of unchanged files spares git from reading them all.
// The records of the rewritten files go: git takes any other size for a change.
func (x savedIndex) restore(ctx context.Context, h *git.Handle, head string, rewritten []string) error {
	scratch, done, err := h.Scratch()
	if err != nil {
		return err
	}
	defer done()
	now, err := readIndex(ctx, scratch)
	if err != nil {
		return err
	}
	var problem error
	feed := func(records string, args ...string) {
		if problem == nil && records != "" {
			_, problem = scratch.Feed(ctx, records, append([]string{"-c", "core.ignoreStat=false"}, args...)...)
		}
	}
	for flag, paths := range now.flagged() {
		feed(strings.Join(paths, "\x00")+"\x00", "update-index", "--no-"+flag, "-z", "--stdin")
	}
	feed(strings.Join(rewritten, "\x00"), "update-index", "--force-remove", "-z", "--stdin")
	if head == "" {
		feed("\n", "read-tree", "--empty")
	} else {
		feed("\n", "read-tree", "--reset", "-i", "--no-sparse-checkout", head)
	}
	feed(x.lists[listStaged], "update-index", "-z", "--index-info")
	if problem == nil {
		problem = addIntents(ctx, scratch, git.Records(x.lists[listIntentToAdd]))
	}
	if problem == nil {
		// It fails for every file that differs, which is no fault.
		_, _ = scratch.Text(ctx, "-c", "core.ignoreStat=false", "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	}
	for _, flag := range []string{listSkipped, listAssumed} {
		feed(x.lists[flag], "update-index", "--"+flag, "-z", "--stdin")
	}
	if problem != nil {
		return problem
	}
	return scratch.InstallIndex()
}

// addIntents makes the entries of `git add -N`. git takes those only from files,
// and the worktree's may be gone or of another type, so it is shown empty ones.
func addIntents(ctx context.Context, h *git.Handle, records []string) error {
	if len(records) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "jig-intents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var paths []string
	for _, record := range records {
		info, path, _ := strings.Cut(record, "\t")
		file := filepath.Join(dir, path)
		paths = append(paths, path)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700))
		switch info[:len("100644")] {
		case "120000":
			err = errors.Join(err, os.Symlink(".", file))
		case "100755":
			err = errors.Join(err, os.WriteFile(file, nil, 0o700))
		default:
			err = errors.Join(err, os.WriteFile(file, nil, 0o600))
		}
	}
	if err == nil {
		_, err = h.Feed(ctx, strings.Join(paths, "\x00"), "-C", dir, "--work-tree="+dir,
			"add", "--intent-to-add", "--force", "--sparse", "--pathspec-file-nul", "--pathspec-from-file=-")
	}
	return err
}
