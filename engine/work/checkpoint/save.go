package checkpoint

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/git"
)

// Saved is the outcome of a Save.
type Saved struct {
	Checkpoint
	// Omitted lists what it does not hold, and Newly those of them that the one before did not list.
	Omitted, Newly []Omission
}

// Save takes a checkpoint of the whole worktree. call names the call that it is
// taken before, if any. Before a call, if nothing has changed since the last
// one, it returns that. It writes nothing to the worktree or the repository.
//
// A save before a call passes over large ignored files that keep changing, and
// folders that were too large last time, unless it is thorough. Others always are.
func (w *Worker) Save(ctx context.Context, cause Cause, call string, thorough bool) (Saved, error) {
	unlock, err := w.lock(ctx)
	if err != nil {
		return Saved{}, err
	}
	defer unlock()
	saved, err := w.save(ctx, cause, call, thorough || cause != BeforeCall)
	if err != nil && cause == TurnStart {
		// A checkpoint with no State uses the next one that is saved. Without it, an undo would go back a turn too far.
		_ = w.add(&Checkpoint{Cause: cause})
	}
	return saved, err
}

func (w *Worker) save(ctx context.Context, cause Cause, call string, thorough bool) (Saved, error) {
	at, err := w.locate()
	if err != nil {
		return Saved{}, err
	}
	s := &saveJob{Worker: w, at: at, cache: w.readCache(), began: time.Now(), thorough: thorough}
	s.handle = sync.OnceValues(func() (*git.Handle, error) { return w.git.At(ctx, at) })
	s.index = sync.OnceValues(func() (index, error) {
		h, err := s.handle()
		if err != nil {
			return nil, err
		}
		return readIndex(ctx, h)
	})
	last, omitted := s.cache.Last, s.cache.omissions()
	if last.Cause == Spawned {
		omitted = nil // nobody was told of them
	}
	state, files, err := s.state(ctx)
	if err != nil {
		return Saved{}, err
	}
	c := Checkpoint{Cause: cause, Call: call, Files: files, State: &state}
	if (cause == BeforeCall || cause == BeforeUndo) && reflect.DeepEqual(last.State, c.State) && s.cache.LogSize == w.logSize() {
		c = last
	} else if err := w.add(&c); err != nil {
		return Saved{}, err
	}
	s.cache.Last, s.cache.LogSize = c, w.logSize()
	w.writeCache(s.cache)
	saved := Saved{Checkpoint: c, Omitted: s.cache.omissions()}
	saved.Newly = slices.DeleteFunc(slices.Clone(saved.Omitted), func(o Omission) bool { return slices.Contains(omitted, o) })
	return saved, nil
}

// saveJob is the work on one checkpoint. It starts git only for what has changed,
// so after an edit to existing files it starts nothing.
type saveJob struct {
	*Worker
	at       git.Location
	cache    *cache
	began    time.Time
	thorough bool
	handle   func() (*git.Handle, error)
	index    func() (index, error)
}

// state stores the present state, and counts the files that have changed.
func (s *saveJob) state(ctx context.Context) (state State, files int, err error) {
	first := s.cache.Last.State == nil
	if !first {
		state = *s.cache.Last.State
	}
	indexStamp := stampFiles(s.began, filepath.Join(s.at.GitDir, "index"))
	reindexed := indexStamp == 0 || indexStamp != s.cache.IndexStamp
	s.cache.IndexStamp = indexStamp

	var asking sync.WaitGroup
	var staged []string
	var gitErr error
	before := state.Position
	asking.Go(func() {
		state.Position, gitErr = s.position(ctx, before)
		if gitErr == nil && (reindexed || state.Head != before.Head) {
			staged, gitErr = s.staged(ctx, state.Head)
		}
	})
	if reindexed {
		asking.Go(func() { _, _ = s.index() }) // whoever needs it sees the error
	}
	tree, err := s.walkWorktree(ctx, reindexed)
	asking.Wait()
	if err != nil || gitErr != nil {
		return state, 0, cmp.Or(gitErr, err)
	}
	if files, err = s.storeWorktree(ctx, tree, state.Head, first); err != nil {
		return state, 0, err
	}
	state.Whole, state.Tree = s.cache.Files.ID, s.cache.Files.Visible
	if state.Tree == "" {
		state.Tree, err = s.objects.putTree(nil, nil)
	}
	if err == nil && (reindexed || state.Head != before.Head) {
		state.Index, err = s.storeIndex(ctx, state.Head, staged)
	}
	if err == nil {
		state.GitDir, err = s.storeGitDir(ctx)
	}
	return state, files, err
}

// position reads the worker's HEAD and branch, and holds those commits.
func (s *saveJob) position(ctx context.Context, last Position) (Position, error) {
	now := last
	stamp := stampFiles(s.began, s.positionFiles(s.at, last.Ref)...)
	if stamp == 0 || stamp != s.cache.PositionStamp {
		h, err := s.handle()
		if err != nil {
			return now, err
		}
		if now, err = s.readPosition(ctx, h); err != nil {
			return now, err
		}
		s.cache.PositionStamp = stampFiles(s.began, s.positionFiles(s.at, now.Ref)...)
	}
	now.Stopped = stoppedCommits(s.at.GitDir)
	if slices.Equal(now.commits(), last.commits()) {
		return now, nil
	}
	return now, s.hold(ctx, now.commits())
}

// headTree is what an index is compared with: HEAD, or on a branch with no commit, the empty tree.
func (s *saveJob) headTree(head string) string {
	empty, _ := s.objects.id("tree", 0, strings.NewReader(""))
	return cmp.Or(head, empty)
}

func (s *saveJob) staged(ctx context.Context, head string) ([]string, error) {
	h, err := s.handle()
	if err != nil {
		return nil, err
	}
	return stagedPaths(ctx, h, s.headTree(head))
}

func (s *saveJob) storeIndex(ctx context.Context, head string, staged []string) (string, error) {
	x, err := s.index()
	if err != nil {
		return "", err
	}
	h, _ := s.handle() // the index was read with it
	return s.saveIndex(ctx, h, x, s.headTree(head), staged)
}

func (s *saveJob) newWalk(root string, keep func(string) bool) *walk {
	return &walk{root: root, keep: keep, began: s.began, limit: int64(s.limits.MaxMB) << 20, thorough: s.thorough}
}

// walkWorktree walks a second time if the first shows that the ignore rules have changed.
func (s *saveJob) walkWorktree(ctx context.Context, reindexed bool) (*walk, error) {
	w := s.newWalk(s.at.Root, func(name string) bool { return name != ".git" })
	w.match, w.reindexed = s.matchIgnored, reindexed
	w.tracks = func(path string) bool {
		x, err := s.index()
		return err != nil || x.tracks(path)
	}
	stamp := stampFiles(s.began, s.cache.RuleFiles...)
	w.rematch = s.cache.RuleFiles == nil || stamp == 0 || stamp != s.cache.RuleStamp
	if w.rematch {
		h, err := s.handle()
		if err != nil {
			return nil, err
		}
		s.cache.RuleFiles = h.IgnoreFiles()
		s.cache.RuleStamp = stampFiles(s.began, s.cache.RuleFiles...)
	}
	err := w.run(ctx, s.cache.Files)
	if err == nil && !w.rematch && w.rulesChanged.Load() {
		for _, p := range w.changed {
			p.Stamp = 0
		}
		w.rematch, w.changed = true, nil
		err = w.run(ctx, s.cache.Files)
	}
	return w, err
}

// matchIgnored asks git which paths its ignore rules cover, tracked or not.
func (s *saveJob) matchIgnored(ctx context.Context, paths []string) (map[string]bool, error) {
	h, err := s.handle()
	if err != nil {
		return nil, err
	}
	return matchIgnored(ctx, h, paths)
}

func matchIgnored(ctx context.Context, h *git.Handle, paths []string) (map[string]bool, error) {
	// check-ignore takes no literal pathspecs, so "./" keeps a leading colon from being magic.
	out, err := h.Feed(ctx, "./"+strings.Join(paths, "\x00./")+"\x00", "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
	matched := map[string]bool{}
	for _, path := range git.Records(out) {
		matched[strings.TrimPrefix(path, "./")] = true
	}
	if git.SaidNo(err) {
		err = nil
	}
	return matched, err
}

// storeWorktree stores the files that a walk found changed, and the trees above them.
func (s *saveJob) storeWorktree(ctx context.Context, w *walk, head string, first bool) (files int, err error) {
	r, err := s.readerAt(w.root)
	if err != nil {
		return 0, err
	}
	defer r.root.Close()
	// Listing HEAD costs about what it costs to store a few dozen small files.
	large := slices.ContainsFunc(w.changed, func(p pathNode) bool { return p.Size > largeFile && !p.ignored() })
	if first || large || len(w.changed) > 50 {
		h, err := s.handle()
		if err == nil {
			r.committed, err = readCommitted(ctx, h, head)
		}
		if err == nil && large {
			r.pointers, err = cleanPointers(ctx, h, r.committed)
		}
		if err != nil {
			return 0, err
		}
	}
	if first { // there is no earlier checkpoint, so count changes from HEAD
		for _, p := range w.changed {
			p.ID = r.committed.blobs[p.path]
		}
	}
	if files, err = r.readAll(ctx, w.changed); err != nil {
		return 0, err
	}
	if w.reindexed {
		x, err := s.index()
		if err != nil {
			return 0, err
		}
		s.cache.Gitlinks = x.gitlinks()
	}
	markGitlinks(s.cache.Files, "", s.cache.Gitlinks)
	return files + int(w.removed.Load()), s.objects.buildTrees(s.cache.Files, r.committed.safe)
}

func markGitlinks(dir *node, prefix string, links map[string]string) {
	for _, kid := range dir.Kids {
		if kid.isDir() && !kid.ignored() {
			set(kid, &kid.Gitlink, links[prefix+kid.Name])
			markGitlinks(kid, prefix+kid.Name+"/", links)
		}
	}
}

func (s *saveJob) storeGitDir(ctx context.Context) (string, error) {
	w := s.newWalk(s.at.GitDir, savedFromGitDir)
	w.thorough = true
	if err := w.run(ctx, s.cache.GitDir); err != nil {
		return "", err
	}
	r, err := s.readerAt(w.root)
	if err != nil {
		return "", err
	}
	defer r.root.Close()
	if _, err := r.readAll(ctx, w.changed); err != nil {
		return "", err
	}
	err = s.objects.buildTrees(s.cache.GitDir, nil)
	return s.cache.GitDir.ID, err
}

func (w *Worker) readerAt(dir string) (*reader, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	r := &reader{objects: w.objects, root: root, limit: int64(w.limits.MaxMB) << 20, room: sync.OnceValue(w.room)}
	r.budget = 2 * r.limit
	return r, nil
}
