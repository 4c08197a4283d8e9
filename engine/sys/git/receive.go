package git

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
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
	// Each must be known to be the other repository's to use, and not only by its own word.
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
	tops, haves, err := h.span(ctx, w)
	if err != nil {
		return err
	}
	return h.Pack(ctx, tops, haves, out)
}

// span returns the commits between which all that is wanted lies.
func (h *Handle) span(ctx context.Context, w Wanted) (tops, haves []string, err error) {
	if w.Tree == "" {
		return w.Commits, w.Haves, nil
	}
	// git leaves out of a tree only what a parent of its commit has.
	parents, haves := slices.Clone(w.Commits), slices.Clone(w.Haves)
	if before := h.wrap(ctx, w.Before); before != "" {
		parents, haves = append(parents, before), append(haves, before)
	}
	commit, err := h.WorkingCommit(ctx, w.Tree, slices.Compact(parents)...)
	return []string{commit}, haves, err
}

// Haves returns a base's tips, and where a commit that another repository has named leaves them. That one may lack the tips.
func (h *Handle) Haves(ctx context.Context, tips []string, named string) []string {
	if len(tips) == 0 || !IsHash(named) {
		return tips
	}
	forks, _ := h.Text(ctx, append([]string{"merge-base", "--all", named}, tips...)...) // they only make the pack smaller
	return slices.Concat(tips, strings.Fields(forks))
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
// It asks even for what is here already, since to know a hash is not to have been given the object.
func (h *Handle) Receive(ctx context.Context, w Wanted, temp string, fetch func(Wanted, io.Writer) error) (err error) {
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
func (h *Handle) vet(ctx context.Context, w Wanted, dir string, pack *io.SectionReader) error {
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
	sent, err := apart.packed(ctx, dir, pack)
	if err != nil {
		return err
	}
	return apart.onlyFrom(ctx, w, sent)
}

// packed returns the objects of the one pack in dir. It leaves out those that git has appended from here, as bases of deltas.
func (h *Handle) packed(ctx context.Context, dir string, pack io.ReaderAt) (map[string]bool, error) {
	var header [12]byte
	indexes, _ := fs.Glob(os.DirFS(dir), "pack/*.idx")
	if _, err := pack.ReadAt(header[:], 0); err != nil || len(indexes) != 1 {
		return nil, errors.New("it is not one pack")
	}
	index, err := os.ReadFile(filepath.Join(dir, indexes[0]))
	if err != nil {
		return nil, err
	}
	listed, err := h.Feed(ctx, string(index), "show-index")
	at := map[int64]string{}
	for line := range strings.Lines(listed) {
		if fields := strings.Fields(line); len(fields) > 1 {
			offset, _ := strconv.ParseInt(fields[0], 10, 64)
			at[offset] = fields[1]
		}
	}
	own := map[string]bool{}
	for _, offset := range slices.Sorted(maps.Keys(at))[:min(len(at), int(binary.BigEndian.Uint32(header[8:])))] {
		own[at[offset]] = true
	}
	return own, err
}

// onlyFrom fails if what is wanted leads to an object that was not sent, and that the haves do not lead to.
func (h *Handle) onlyFrom(ctx context.Context, w Wanted, sent map[string]bool) error {
	tops, haves, err := h.span(ctx, w)
	if err != nil {
		return err
	}
	if w.Tree != "" { // that commit is jig's own
		sent[tops[0]] = true
	}
	unsent := map[string]bool{}
	err = h.eachObject(ctx, tops, haves, func(hash string) {
		if !sent[hash] {
			unsent[hash] = true
		}
	})
	// That walk leaves out only what the nearest commits have. A sender may also leave out a file's older version.
	if err == nil && len(unsent) > 0 {
		err = h.eachObject(ctx, haves, nil, func(hash string) { delete(unsent, hash) })
	}
	if err == nil && len(unsent) > 0 {
		return errors.New("it uses commits or files of this machine that were never sent there")
	}
	return err
}

func (h *Handle) eachObject(ctx context.Context, from, without []string, use func(hash string)) error {
	if len(from) == 0 {
		return nil
	}
	input := strings.Join(append([]string{strings.Join(from, "\n")}, without...), "\n^") + "\n"
	list := &lineWriter{use: func(line string) { use(strings.TrimPrefix(line, "?")) }} // a partial clone marks what it lacks
	_, err := h.Run(ctx, Cmd{Args: []string{"rev-list", "--objects", "--no-object-names", "--missing=print", "--stdin"}, Input: strings.NewReader(input), Stdout: list})
	return err
}

// lineWriter passes on each whole line.
type lineWriter struct {
	use  func(line string)
	rest string
}

func (l *lineWriter) Write(data []byte) (int, error) {
	lines := strings.Split(l.rest+string(data), "\n")
	for _, line := range lines[:len(lines)-1] {
		l.use(line)
	}
	l.rest = lines[len(lines)-1]
	return len(data), nil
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
