package check

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	resultVersion = 1
	// resultsKept is how many trees of one repository keep their result.
	resultsKept = 200
)

// Results is the folder of one repository's results, which has a file for each tree.
type Results string

// ResultsOf returns a repository's results. The folder need not exist.
func ResultsOf(dirs store.Dirs, repo models.Repo) Results {
	return Results(filepath.Join(dirs.State, "checks", repoKey(repo)))
}

// stored is a result, with what it depends on beside its tree.
type stored struct {
	V int `json:"v"`
	Result
	Time time.Time `json:"time"`
	// Recipe stands for the settings that it ran under, and Minutes is its time limit.
	Recipe  string `json:"recipe"`
	Minutes int    `json:"minutes"`
	Lent    lent   `json:"lent,omitempty"`
}

// Recipe stands for the settings that a result depends on.
func Recipe(cfg config.Config) string {
	return store.ShortHash(string(store.Marshal([]any{cfg.Land.Check, cfg.Worktree.OnCreate, cfg.Worktree.Copy, cfg.Worktree.Env})), 32)
}

func (rs Results) path(name string) string     { return filepath.Join(string(rs), name) }
func (rs Results) livePath(tree string) string { return rs.path(tree + ".live") }

// Of returns a tree's last result, whatever the settings were then.
func (rs Results) Of(tree string) (Result, bool) {
	kept, found := rs.read(tree)
	return kept.Result, found
}

// Live returns the end of what a tree's running check has printed.
func (rs Results) Live(tree string) string {
	return string(store.ReadSmall(rs.livePath(tree), tailSize))
}

func (rs Results) read(tree string) (kept stored, found bool) {
	err := store.ReadJSON(rs.path(tree+".json"), resultVersion, &kept)
	return kept, err == nil
}

// holds reports whether a result of the same recipe can stand for a new run. A failure may be the
// machine's fault, so it lapses with anything that could have mended it.
func (rs Results) holds(kept stored, cfg config.Config) bool {
	if kept.Passed {
		return true
	}
	doubted, err := time.Parse(time.RFC3339Nano, string(store.ReadSmall(rs.path("doubted"), 100)))
	return kept.Minutes >= cfg.Land.CheckTimeoutMinutes && kept.Lent.unchanged() && (err != nil || doubted.Before(kept.Time))
}

// doubtFailures keeps every failure so far from being reused. That is the only
// way to have a combination checked again, which is no worker's tree.
func (rs Results) doubtFailures() {
	_ = store.WriteUnsynced(rs.path("doubted"), []byte(time.Now().Format(time.RFC3339Nano)))
}

// lock lets one process at a time check a tree. It calls waiting before it waits.
func (rs Results) lock(ctx context.Context, tree string, waiting func()) (unlock func(), err error) {
	if err := store.MakeDir(string(rs)); err != nil {
		return nil, err
	}
	if unlock, err = store.TryLock(rs.path(tree + ".lock")); !errors.Is(err, store.ErrLocked) {
		return unlock, err
	}
	waiting()
	return store.Lock(ctx, rs.path(tree+".lock"))
}

func (rs Results) write(tree string, kept stored, cfg config.Config) error {
	kept.V, kept.Time, kept.Minutes = resultVersion, time.Now().UTC(), cfg.Land.CheckTimeoutMinutes
	if kept.Passed {
		kept.Lent = nil
	}
	defer rs.prune()
	return store.WriteJSON(rs.path(tree+".json"), kept)
}

// prune deletes the files of all but the latest trees.
func (rs Results) prune() {
	entries, _ := os.ReadDir(string(rs))
	used := map[string]time.Time{}
	for _, entry := range entries {
		tree, _, ofTree := strings.Cut(entry.Name(), ".")
		if info, err := entry.Info(); err == nil && ofTree && info.ModTime().After(used[tree]) {
			used[tree] = info.ModTime()
		}
	}
	for _, tree := range allButLatest(used, resultsKept) {
		if !store.Held(rs.path(tree + ".lock")) {
			for _, ending := range []string{".json", ".live", ".lock"} {
				_ = os.Remove(rs.path(tree + ending))
			}
		}
	}
}

func allButLatest(used map[string]time.Time, kept int) []string {
	names := slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[b].Compare(used[a]) })
	return names[min(kept, len(names)):]
}
