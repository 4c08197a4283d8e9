package checkpoint

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/work/rebuilt"
)

const (
	// smallOutput is the most that is kept of a build's output, and the size above
	// which an ignored file that keeps changing is not saved at every call.
	smallOutput = 8 << 20
	// maxIgnoredFiles bounds what one ignored folder adds to every scan.
	maxIgnoredFiles = 10_000
)

// walk brings a tree of nodes up to date with the disk. It reads no file, and
// lists only the folders that have changed.
type walk struct {
	root  string
	began time.Time
	// limit is the size of the largest file or ignored folder to save.
	limit int64
	// keep chooses among the entries at the top.
	keep func(name string) bool
	// thorough takes another look at what earlier walks gave up on.
	thorough bool
	// match reports which paths the ignore rules cover. If it is nil, all are.
	match func(context.Context, []string) (map[string]bool, error)
	// tracks reports whether the index has a path or anything below it, and
	// reindexed whether the answers may have changed since the last walk.
	tracks    func(path string) bool
	reindexed bool
	// rematch is set when the ignore rules have changed since the last walk.
	rematch bool

	running sync.WaitGroup
	slots   chan struct{}
	removed atomic.Int64
	// rulesChanged is set when a .gitignore has changed.
	rulesChanged atomic.Bool

	mu sync.Mutex
	// unmatched holds the entries that wait for match, and changed the files to read.
	unmatched, changed []pathNode
}

// pathNode is a node with its path from the root.
type pathNode struct {
	path string
	*node
}

// quota is what is left for one ignored folder, which is saved whole or not at all.
type quota struct {
	bytes, files int64
	changed      []pathNode
}

func (q *quota) spent() bool { return q != nil && (q.bytes < 0 || q.files < 0) }

// run walks from top. git is asked about new entries a level at a time, so
// that no ignored folder is entered without its quota.
func (w *walk) run(ctx context.Context, top *node) error {
	root, err := os.OpenFile(w.root, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer root.Close()
	fd := int(root.Fd())
	w.slots = make(chan struct{}, min(runtime.NumCPU(), 8))
	top.Mode = unix.S_IFDIR
	if err := w.folder(root, "", top, true, nil); err != nil {
		return err
	}
	for w.running.Wait(); len(w.unmatched) > 0; w.running.Wait() {
		batch := w.unmatched
		w.unmatched = nil
		paths := make([]string, len(batch))
		for i, p := range batch {
			paths[i] = p.path
		}
		matched, err := w.match(ctx, paths)
		if err != nil {
			return err
		}
		for _, p := range batch {
			set(p.node, &p.Matched, matched[p.path])
			var stat unix.Stat_t
			if unix.Fstatat(fd, p.path, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
				p.omit(unreadable)
				continue
			}
			w.classify(p, true)
			w.visit(fd, p.path, p, &stat, nil)
		}
	}
	return nil
}

// folder looks at each entry of an open folder, whose path is prefix.
func (w *walk) folder(open *os.File, prefix string, dir *node, relist bool, q *quota) error {
	if relist {
		if err := w.list(open, prefix, dir); err != nil {
			return err
		}
	}
	fd := int(open.Fd())
	var stat unix.Stat_t
	for _, kid := range dir.Kids {
		if q.spent() {
			return nil
		}
		if err := unix.Fstatat(fd, kid.Name, &stat, unix.AT_SYMLINK_NOFOLLOW); errors.Is(err, unix.ENOENT) {
			kid.omit(rebuildable) // it has just gone, and the next listing drops it
			continue
		} else if err != nil {
			kid.omit(unreadable)
			continue
		}
		stamp := stampOf(&stat, w.began)
		same := stamp != 0 && stamp == kid.Stamp
		if same && q == nil && !w.rematch && !kid.Matched && kid.ID != "" && !kid.isDir() {
			continue // by far the most common case
		}
		if kid.Name == ".gitignore" && q == nil && !same && !w.rematch {
			w.rulesChanged.Store(true)
		}
		w.entry(fd, pathNode{prefix + kid.Name, kid}, &stat, q)
	}
	return nil
}

// list merges a folder's present names with the nodes that it had.
func (w *walk) list(open *os.File, prefix string, dir *node) error {
	names, err := open.Readdirnames(0)
	if err != nil {
		return err
	}
	had := make(map[string]*node, len(dir.Kids))
	for _, kid := range dir.Kids {
		had[kid.Name] = kid
	}
	slices.Sort(names)
	dir.Kids = make([]*node, 0, len(names))
	for _, name := range names {
		if prefix == "" && !w.keep(name) {
			continue
		}
		kid := had[name]
		if kid == nil {
			kid = &node{Name: name, dirty: true}
		}
		dir.Kids = append(dir.Kids, kid)
		delete(had, name)
	}
	for name, gone := range had {
		dir.dirty = true
		w.removed.Add(int64(gone.files()))
		if name == ".gitignore" && !gone.ignored() {
			w.rulesChanged.Store(true)
		}
	}
	return nil
}

// entry settles whether git ignores an entry, or leaves that for match.
func (w *walk) entry(fd int, p pathNode, stat *unix.Stat_t, q *quota) {
	if p.Mode&unix.S_IFMT != modeOf(stat.Mode)&unix.S_IFMT {
		w.removed.Add(int64(p.files()))
		*p.node = node{Name: p.Name, dirty: true}
	}
	switch {
	case q != nil || w.match == nil || p.Name == ".git":
		set(p.node, &p.Matched, true)
		set(p.node, &p.Tracked, false)
	case p.Mode == 0 || w.rematch:
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unmatched = append(w.unmatched, p)
		return
	default:
		w.classify(p, w.reindexed)
	}
	w.visit(fd, p.Name, p, stat, q)
}

// classify asks the index about an entry that an ignore rule covers, or that was left out.
func (w *walk) classify(p pathNode, ask bool) {
	if !ask {
		return
	}
	if tracked := (p.Matched || p.Omitted == rebuildable) && w.tracks(p.path); tracked != p.Tracked {
		p.Tracked, p.dirty = tracked, true
	}
	if p.dirty && p.Omitted != saved {
		p.Stamp = 0
	}
}

// visit takes in an entry, which is name in the folder fd. q is nil outside ignored folders.
func (w *walk) visit(fd int, name string, p pathNode, stat *unix.Stat_t, q *quota) {
	stamp := stampOf(stat, w.began)
	changed := stamp == 0 || stamp != p.Stamp
	if p.Mode != modeOf(stat.Mode) && p.ID != "" && !p.isDir() {
		p.ID = "" // so that it counts as changed
	}
	set(p.node, &p.Mode, modeOf(stat.Mode))
	p.Stamp, p.Size = stamp, stat.Size
	if !changed && p.Omitted != saved && (!w.thorough || p.Omitted == rebuildable) {
		return
	}
	kind := p.Mode & unix.S_IFMT
	switch special := kind != unix.S_IFDIR && kind != unix.S_IFREG && kind != unix.S_IFLNK; {
	case special, changed && (p.isDir() || q == nil && p.ignored()) && w.isRebuilt(p):
		p.omit(rebuildable)
	case q == nil && p.ignored():
		w.visitIgnored(fd, name, p, changed)
	default:
		w.descend(fd, name, p, changed, q)
	}
}

func (w *walk) isRebuilt(p pathNode) bool {
	return w.match != nil && rebuilt.Known(w.root+"/"+p.path) && (p.ignored() || !w.tracks(p.path))
}

// visitIgnored takes in an ignored file or folder whole, or leaves all of it out.
func (w *walk) visitIgnored(fd int, name string, p pathNode, changed bool) {
	q, over := &quota{bytes: w.limit, files: maxIgnoredFiles}, tooLarge
	if isOutput(p.Name, p.Mode) {
		q, over = &quota{bytes: min(w.limit, smallOutput), files: maxIgnoredFiles / 5}, largeOutput
	}
	w.descend(fd, name, p, changed, q)
	if q.spent() {
		p.omit(over)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changed = append(w.changed, q.changed...)
}

func (w *walk) descend(fd int, name string, p pathNode, changed bool, q *quota) {
	if q != nil {
		q.files--
	}
	if !p.isDir() {
		w.file(p, changed, q)
		return
	}
	relist := changed || p.Omitted != saved
	inner, err := fspath.OpenDirAt(fd, name)
	if err != nil {
		p.omit(unreadable)
		return
	}
	set(p.node, &p.Omitted, saved)
	enter := func() {
		defer inner.Close()
		if w.folder(inner, p.path+"/", p.node, relist, q) != nil {
			p.omit(unreadable)
		}
	}
	if q != nil { // a quota is for one goroutine
		enter()
		return
	}
	select {
	case w.slots <- struct{}{}:
		w.running.Go(func() {
			enter()
			<-w.slots
		})
	default:
		enter()
	}
}

func (w *walk) file(p pathNode, changed bool, q *quota) {
	if q != nil {
		q.bytes -= p.Size
	}
	switch {
	case !changed && p.ID != "":
	case q != nil && !w.thorough && p.Size > smallOutput && (p.ID != "" || p.Omitted == postponed):
		p.omit(postponed)
		p.Stamp = 0
	case q != nil:
		q.changed = append(q.changed, p)
	default:
		w.mu.Lock()
		defer w.mu.Unlock()
		w.changed = append(w.changed, p)
	}
}

// stampOf is zero for a file that changed too recently for its stamp to be trusted.
func stampOf(stat *unix.Stat_t, now time.Time) uint64 {
	if stamp := fspath.StampFrom(stat); stamp.SettledBy(now) {
		return stamp.Hash()
	}
	return 0
}

// stampFiles is stampOf for several files, which need not exist.
func stampFiles(now time.Time, paths ...string) uint64 {
	var stamp uint64
	for _, path := range paths {
		one := uint64(1)
		if stat := new(unix.Stat_t); unix.Stat(path, stat) == nil {
			if one = stampOf(stat, now); one == 0 {
				return 0
			}
		}
		stamp = fspath.Mix(stamp, one)
	}
	return max(stamp, 1)
}
