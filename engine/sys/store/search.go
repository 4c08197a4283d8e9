package store

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/fspath"
	"jig/models"
)

// A search looks this many folders up from a repository's old place, and at this
// many entries of each.
const searchLevels, searchEntries = 3, 1000

// search finds repositories that have moved. It goes by the identity of a folder,
// by jig's state and by the .git files of worktrees. A sandboxed command cannot
// write any of these, whereas it can write inside a git directory.
type search struct {
	Dirs
	moves   func() moves
	spawned func() []spawned
	// thorough also looks around the old place.
	thorough bool
	// here is where jig was started, if that is known.
	here     models.Repo
	byPerson func() bool
}

// EventLog is the name of the log in a worker's folder.
const EventLog = "events.jsonl"

// spawned is the first line of a worker's log.
type spawned struct {
	Time   time.Time
	Origin *models.Origin
}

func (d Dirs) newSearch() *search {
	return &search{Dirs: d, moves: sync.OnceValue(d.moves), spawned: sync.OnceValue(d.spawned)}
}

func (d Dirs) spawned() (all []spawned) {
	entries, _ := os.ReadDir(d.Events())
	for _, entry := range entries {
		log, err := os.Open(filepath.Join(d.Events(), entry.Name(), EventLog))
		if err != nil {
			continue
		}
		var first spawned
		if json.NewDecoder(log).Decode(&first) == nil && first.Origin != nil {
			all = append(all, first)
		}
		_ = log.Close()
	}
	return all
}

func (s *search) workersRepos() (repos []models.Repo) {
	for _, w := range s.spawned() {
		repos = append(repos, s.moves().last(w.Origin.Repo).To)
	}
	return repos
}

// workersOf returns a repository's workers whose worktrees are there.
func (s *search) workersOf(repo models.Repo) []spawned {
	return slices.DeleteFunc(slices.Clone(s.spawned()), func(w spawned) bool {
		return key(s.moves().last(w.Origin.Repo).To) != key(repo) || !fspath.Exists(filepath.Join(w.Origin.Worktree, ".git"))
	})
}

func (s *search) follow(recorded models.Repo) models.Repo {
	last := s.moves().last(Recorded(recorded))
	repo := last.To
	if inPlace(repo) {
		return repo
	}
	gitDir := s.gitDir(last)
	if gitDir == "" {
		if fspath.Exists(repo.GitDir) {
			repo.GitDir += goneMark
		}
		if fspath.Exists(repo.Checkout) {
			repo.Checkout += goneMark
		}
		return repo
	}
	checkout := s.checkout(repo, gitDir)
	if checkout == "" {
		repo.GitDir = gitDir
		if fspath.Exists(repo.Checkout) {
			repo.Checkout += goneMark
		}
		return repo
	}
	now, _ := s.addMove(repo, RepoAt(gitDir, checkout)) // at worst, it is searched for again
	return now
}

// gitDir returns where a repository's git directory is, or "".
func (s *search) gitDir(last move) string {
	repo := last.To
	if repo.ID == "" {
		return s.withoutIdentity(repo)
	}
	is := func(dir string) bool { return fspath.Identity(dir) == repo.ID }
	named := []string{repo.GitDir, s.here.GitDir, GitDirOf(repo.Checkout)}
	for _, w := range s.workersOf(repo) {
		named = append(named, commonDirOf(w.Origin.Worktree))
	}
	if dir := first(slices.Values(named), is); dir != "" {
		return dir
	}
	// A move to another disk is a copy. It counts only if the original is not to be found.
	successor := s.repairedTo(repo)
	if last.V != 0 && last.State != fspath.Identity(s.State) && fspath.Exists(repo.GitDir) {
		successor = fspath.Real(repo.GitDir)
	}
	if s.thorough || successor != "" {
		if dir := first(around(repo.GitDir), is); dir != "" {
			return dir
		}
	}
	return successor
}

// withoutIdentity finds a repository that was recorded by its path alone.
func (s *search) withoutIdentity(repo models.Repo) string {
	if fspath.Identity(repo.GitDir) != "" && s.unchanged(repo) {
		return fspath.Real(repo.GitDir)
	}
	if dir := s.repairedTo(repo); dir != "" {
		return dir
	}
	if s.here.GitDir != "" && s.listsWorkers(s.here.GitDir, repo) && s.byPerson() {
		return s.here.GitDir
	}
	return ""
}

// unchanged reports whether a path still holds the repository that it was recorded
// for. One that is younger than its workers, and lists none of them, is another.
func (s *search) unchanged(repo models.Repo) bool {
	_, born, _ := fspath.Birth(repo.GitDir)
	younger := slices.ContainsFunc(s.workersOf(repo), func(w spawned) bool { return born.After(w.Time) })
	return !younger || s.listsWorkers(repo.GitDir, repo)
}

func (s *search) listsWorkers(gitDir string, repo models.Repo) bool {
	return slices.ContainsFunc(s.workersOf(repo), func(w spawned) bool { return lists(gitDir, w.Origin.Worktree) })
}

// repairedTo returns the new repository to which `git worktree repair` has linked
// all of a repository's workers, or "".
func (s *search) repairedTo(repo models.Repo) (gitDir string) {
	for _, w := range s.workersOf(repo) {
		named := commonDirOf(w.Origin.Worktree)
		if gitDir != "" && named != gitDir || !lists(named, w.Origin.Worktree) {
			return ""
		}
		gitDir = named
	}
	if gitDir == repo.GitDir || s.moves().wasAt(repo, gitDir) {
		return ""
	}
	return gitDir
}

// checkout returns the main checkout of a repository that was found at gitDir, or
// "". It reads no git config, which a worker could have changed.
func (s *search) checkout(repo models.Repo, gitDir string) string {
	switch {
	case repo.Checkout == repo.GitDir:
		return gitDir
	case !separate(repo) && filepath.Base(gitDir) == ".git":
		return filepath.Dir(gitDir)
	}
	rel, _ := filepath.Rel(repo.GitDir, repo.Checkout)
	likely := slices.Values([]string{repo.Checkout, filepath.Join(gitDir, rel), s.here.Checkout})
	if repo.CheckoutID == "" || fspath.Identity(gitDir) != repo.ID {
		return first(likely, func(dir string) bool { return GitDirOf(dir) == gitDir })
	}
	is := func(dir string) bool { return fspath.Identity(dir) == repo.CheckoutID }
	if dir := first(likely, is); dir != "" || !s.thorough {
		return dir
	}
	return first(around(repo.Checkout), is)
}

// first returns the real path of the first folder that fits.
func first(dirs iter.Seq[string], fits func(string) bool) string {
	for dir := range dirs {
		if filepath.IsAbs(dir) && fits(dir) {
			return fspath.Real(dir)
		}
	}
	return ""
}

// around yields the places to which a path's folder, or one above it, could have
// been renamed or moved nearby: each end of the path, below each neighbour.
func around(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		top, _, _ := strings.Cut(path, "/.git/") // a submodule moves with its parent
		top = strings.TrimSuffix(strings.TrimSuffix(top, "/.git"), "/.bare")
		ends := []string{strings.TrimPrefix(path, top)}
		for range searchLevels {
			ends = append(ends, strings.TrimPrefix(path, filepath.Dir(top)))
			top = filepath.Dir(top)
			for _, name := range namesIn(top) {
				for _, end := range ends {
					if !yield(filepath.Join(top, name, end)) {
						return
					}
				}
			}
		}
	}
}

// namesIn does not list the root folder, since that could wake a disk or a network mount.
func namesIn(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	if dir == "/" {
		return []string{"."}
	}
	names, _ := f.Readdirnames(searchEntries)
	return append(names, ".")
}
