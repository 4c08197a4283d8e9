package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// recentlyHeld is how much of the end of held.jsonl is read to learn what the
// store has. Forgetting an older commit only costs a second copy.
const recentlyHeld = 64 << 10

// largeHistory is the size of packs above which a repository's store borrows
// the history of its default branch, and does not copy it.
var largeHistory int64 = 128 << 20

// heldCommit is a line of held.jsonl: a commit whose whole history is in the store or
// in what the store borrows.
type heldCommit struct {
	V      int       `json:"v"`
	Commit string    `json:"commit"`
	Time   time.Time `json:"time"`
}

// Hold keeps commits or annotated tags, with their history, for Retention,
// whatever becomes of the repository's refs. It starts no process for those
// that were held in the last day. One that is already gone is passed over.
func (s *Store) Hold(ctx context.Context, commits ...string) error {
	leave, err := s.lockShared(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return s.hold(ctx, commits)
}

func (s *Store) hold(ctx context.Context, commits []string) error {
	recent, err := s.heldCommits(recentlyHeld)
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	commits = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(commits))), func(commit string) bool {
		return commit == "" || now.Sub(recent[commit]) < 24*time.Hour
	})
	if len(commits) == 0 {
		return nil
	}
	h, err := s.open(ctx)
	if err != nil {
		return err
	}
	h = s.inStore(h)
	revs := slices.Clone(commits)
	for commit := range recent {
		revs = append(revs, "^"+commit)
	}
	ids, err := s.unborrowed(ctx, h, revs)
	if err != nil { // an earlier commit may have lost what it borrowed
		ids, err = s.unborrowed(ctx, h, commits)
	}
	if err != nil {
		return err
	}
	if _, err := pack(ctx, h, s.path("objects"), ids); err != nil {
		return err
	}
	for _, commit := range commits {
		err = errors.Join(err, store.Append(s.path("held.jsonl"), heldCommit{formatVersion, commit, now}))
	}
	return err
}

// heldCommits reads the last tail bytes of held.jsonl, or with 0 all of it.
func (s *Store) heldCommits(tail int64) (map[string]time.Time, error) {
	commits := map[string]time.Time{}
	info, err := os.Stat(s.path("held.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return commits, nil
	}
	if err != nil {
		return nil, err
	}
	var offset int64
	if tail > 0 {
		offset = max(0, info.Size()-tail)
	}
	_, err = store.Scan(s.path("held.jsonl"), offset, func(line heldCommit) { commits[line.Commit] = line.Time })
	return commits, err
}

// unborrowed lists the objects that revs reach, less those that the store may borrow.
func (s *Store) unborrowed(ctx context.Context, h *git.Handle, revs []string) ([]string, error) {
	if store.DiskUsage(ctx, filepath.Join(git.ObjectsDir(s.repo), "pack")) <= largeHistory {
		return reachable(ctx, h, revs)
	}
	borrowed, err := h.Text(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master")
	if err != nil {
		return nil, err
	}
	tips := strings.Fields(borrowed)
	if len(tips) == 0 {
		tips = []string{"--remotes", "HEAD"}
	}
	return reachable(ctx, h, revs, tips...)
}

// reachable lists the objects that revs reach and that except does not.
func reachable(ctx context.Context, h *git.Handle, revs []string, except ...string) ([]string, error) {
	if len(revs) == 0 {
		return nil, nil
	}
	// A partial clone lacks some by design.
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin", "--not"}
	out, err := h.Feed(ctx, lines(revs), slices.Concat(args, except, []string{"--"})...)
	return strings.Fields(out), err
}

// copyToRepo copies objects, with all that they reach, back into the repository, so
// that a ref or the index can point to them again. It changes no ref.
func (s *Store) copyToRepo(ctx context.Context, roots []string) error {
	repo, err := s.open(ctx)
	if err != nil {
		return err
	}
	both := s.inRepo(repo)
	gone, err := missing(ctx, both, roots)
	for id := range gone {
		return fmt.Errorf("%.12s is no longer in the repository or in its checkpoints", id)
	}
	if err != nil {
		return err
	}
	ids, err := reachable(ctx, both, roots, "--branches", "--tags", "--remotes")
	if err != nil {
		return err
	}
	if gone, err = missing(ctx, repo, ids); err != nil {
		return err
	}
	_, err = pack(ctx, both, git.ObjectsDir(s.repo), slices.DeleteFunc(ids, func(id string) bool { return !gone[id] }))
	return err
}
