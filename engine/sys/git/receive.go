package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Bounds on what another machine sends. A small pack can unfold to far more, as objects or as paths.
const (
	// MostPack is the most bytes of one pack.
	MostPack     = 512 << 20
	mostUnpacked = 2 << 30
	mostObjects  = 200_000
	mostListed   = 128 << 20
)

// Wanted asks another repository for some commits, and for a tree if one is named.
type Wanted struct {
	Commits []string
	Tree    string
	// Haves are commits that need not be sent, nor anything that they lead to. Before is such a tree.
	Haves  []string
	Before string
}

func (w Wanted) objects() []string {
	if w.Tree == "" {
		return w.Commits
	}
	return append(slices.Clone(w.Commits), w.Tree)
}

// Holds reports whether the repository has what is wanted, and all that it leads to.
func (h *Handle) Holds(ctx context.Context, w Wanted) bool {
	if len(w.Commits) == 0 || slices.ContainsFunc(w.objects(), func(text string) bool { return !IsHash(text) }) {
		return false
	}
	names, kinds := strings.Join(w.objects(), "\n")+"\n", strings.Repeat("commit\n", len(w.Commits))
	if w.Tree != "" {
		kinds += "tree\n"
	}
	if found, err := h.Feed(ctx, names, "cat-file", "--batch-check=%(objecttype)"); err != nil || found+"\n" != kinds {
		return false
	}
	_, err := h.Feed(ctx, names, "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all")
	return err == nil
}

// Supply writes the pack for another repository's Receive.
func (h *Handle) Supply(ctx context.Context, w Wanted, out io.Writer) error {
	if w.Tree == "" {
		return h.Pack(ctx, w.Commits, w.Haves, out)
	}
	// git leaves out of a tree only what a parent of its commit has.
	parents := slices.Clone(w.Commits)
	if before := h.wrap(ctx, w.Before); before != "" {
		parents, w.Haves = append(parents, before), append(w.Haves, before)
	}
	commit, err := h.WorkingCommit(ctx, w.Tree, slices.Compact(parents)...)
	if err != nil {
		return err
	}
	return h.Pack(ctx, []string{commit}, w.Haves, out)
}

// wrap returns a commit of a tree that is the same in every repository, or "" if this one lacks the tree.
func (h *Handle) wrap(ctx context.Context, tree string) string {
	if found, _ := h.Present(ctx, []string{tree}); len(found) == 0 {
		return ""
	}
	commit, _ := h.WorkingCommit(ctx, tree)
	return commit
}

// Receive gets what is wanted from a repository that is not trusted, whose Supply fetch calls. The pack waits in
// a new folder under temp until git has checked every object in it, so a bad one leaves nothing. No ref moves.
func (h *Handle) Receive(ctx context.Context, w Wanted, temp string, fetch func(Wanted, io.Writer) error) (err error) {
	if h.Holds(ctx, w) {
		return nil
	}
	if w.Haves, err = h.Present(ctx, w.Haves); err != nil {
		return err
	}
	if h.wrap(ctx, w.Before) == "" {
		w.Before = ""
	}
	dir, err := os.MkdirTemp(temp, "incoming")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	pack, err := os.Create(filepath.Join(dir, "received"))
	if err != nil {
		return err
	}
	defer pack.Close()
	if err := fetch(w, pack); err != nil {
		return err
	}
	h = h.withEnv([]string{fmt.Sprint("GIT_ALLOC_LIMIT=", MostPack)})
	if err := h.vet(ctx, w, dir, io.NewSectionReader(pack, 0, MostPack)); err != nil {
		return fmt.Errorf("git refuses what was sent: %s", Complaint(err))
	}
	// A pack for each of many small changes would slow every git down.
	_, err = h.Run(ctx, Cmd{Args: []string{"unpack-objects", "-q"}, Input: io.NewSectionReader(pack, 0, MostPack)})
	return err
}

// vet checks a pack, with dir for its objects.
func (h *Handle) vet(ctx context.Context, w Wanted, dir string, pack io.Reader) error {
	known := h.folders
	if known == nil {
		known = []string{ObjectsDir(h.Repo)}
	}
	apart := h.WithObjects(dir, known...)
	if err := apart.Unpack(ctx, pack, "--strict"); err != nil {
		// Its first line names the fault, and the last only says that there was one.
		if _, fault, found := strings.Cut(err.Error(), "error: "); found {
			fault, _, _ = strings.Cut(fault, "\n")
			return errors.New(fault)
		}
		return err
	}
	sizes, err := h.WithObjects(dir).Text(ctx, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	var count, total int64
	for size := range strings.FieldsSeq(sizes) {
		n, _ := strconv.ParseInt(size, 10, 64)
		if count, total = count+1, total+n; count > mostObjects || total > mostUnpacked {
			return fmt.Errorf("it unpacks to over %d GiB or %d objects", mostUnpacked>>30, mostObjects)
		}
	}
	if !apart.Holds(ctx, w) {
		return errors.New("objects are missing")
	}
	for _, top := range slices.Compact(slices.Clone(w.objects())) {
		paths := &counter{left: mostListed}
		_, err := apart.Run(ctx, Cmd{Args: []string{"ls-tree", "-r", "-t", "-z", top}, Stdout: paths})
		if paths.left < 0 {
			return errTooMany
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errTooMany = errors.New("it has too many files")

// counter drops what is written to it, and fails once that is too much.
type counter struct{ left int }

func (c *counter) Write(data []byte) (int, error) {
	if c.left -= len(data); c.left < 0 {
		return 0, errTooMany
	}
	return len(data), nil
}
