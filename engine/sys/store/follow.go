package store

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/models"
)

// goneMark is added to the paths of a lost repository if another is there now, so that they lead nowhere.
const goneMark = " (gone)"

// Follow returns a recorded repository as it is now, which costs one stat unless
// it has moved. If it cannot be found, the result is Lost: its paths lead
// nowhere, so nothing acts on another repository that has taken its place. Such a
// result can be followed again.
func (d Dirs) Follow(repo models.Repo) models.Repo {
	if repo.GitDir == "" || inPlace(repo) {
		return repo
	}
	s := d.newSearch()
	s.thorough = true
	return s.follow(repo)
}

// FollowWorktree is Follow for a repository and one of its linked worktrees, which
// may have moved with it. It mends the links between the two, as git would.
func (d Dirs) FollowWorktree(repo models.Repo, worktree string) (models.Repo, string) {
	now := d.Follow(repo)
	was := Recorded(repo)
	if Lost(now) || now == repo || now.GitDir == repo.GitDir && now.Checkout == repo.Checkout {
		return now, worktree
	}
	moved := movedPath(worktree, was.GitDir, now.GitDir)
	wasAt := func(gitDir string) bool { return gitDir == was.GitDir || d.moves().wasAt(now, gitDir) }
	_ = relink(now, wasAt, worktree, moved) // git then says that the worktree needs repair
	return now, moved
}

// Lost reports whether Follow could not find a repository, or its main checkout.
func Lost(followed models.Repo) bool {
	return !fspath.Exists(followed.GitDir) || !fspath.Exists(followed.Checkout)
}

// Recorded returns a lost repository with the paths that it last had.
func Recorded(repo models.Repo) models.Repo {
	repo.GitDir, repo.Checkout = strings.TrimSuffix(repo.GitDir, goneMark), strings.TrimSuffix(repo.Checkout, goneMark)
	return repo
}

// Notice finds the recorded repositories that have moved to here, however far.
// It also gives an identity to those that were recorded by path alone. If byPerson
// returns true, here is taken for such a repository when it lists that one's worktrees.
func (d Dirs) Notice(here models.Repo, byPerson func() bool) {
	s := d.newSearch()
	s.here, s.byPerson = here, byPerson
	for _, repo := range d.known() {
		s.follow(repo)
	}
}

// known returns each repository that was ever recorded, where it was last seen.
func (d Dirs) known() (repos []models.Repo) {
	all := d.moves()
	add := func(repo models.Repo) {
		repo = all.last(repo).To
		if !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	for _, m := range all {
		add(m.From)
	}
	lines, _ := d.repoLines()
	for _, line := range lines {
		add(line.Repo)
	}
	return repos
}

// Checkouts lists where each recorded repository's main checkout was last seen.
func (d Dirs) Checkouts() (dirs []string) {
	for _, repo := range d.known() {
		dirs = append(dirs, repo.Checkout)
	}
	return dirs
}

// HeldRepository reports whether dir lies where a recorded repository's checkout is, or was.
func (d Dirs) HeldRepository(dir string) bool {
	repos := d.known()
	for _, m := range d.moves() {
		repos = append(repos, m.From, m.To)
	}
	return slices.ContainsFunc(repos, func(repo models.Repo) bool { return fspath.Within(dir, repo.Checkout) })
}

// Relocate records, at a person's request, that the repository whose checkout or git
// directory was at old is now here. It refuses if that repository can still be found.
func (d Dirs) Relocate(old string, here models.Repo) error {
	was := append(d.known(), d.newSearch().workersRepos()...)
	was = slices.DeleteFunc(was, func(repo models.Repo) bool {
		return !slices.Contains([]string{repo.Checkout, repo.GitDir, filepath.Dir(repo.GitDir)}, old)
	})
	err := fmt.Errorf("jig knows no repository that was at %s; `jig ps -g --json` and `jig daemon repos` give the paths", old)
	for _, repo := range slices.Backward(was) {
		switch now := d.Follow(repo); {
		case Lost(now):
			return d.Adopt(now, here)
		case now.Is(here):
			err = nil
		default:
			err = fmt.Errorf("the repository that was at %s is at %s, so this is another one", old, now.Checkout)
		}
	}
	return err
}

// Adopt records that a lost repository is now the one at here.
func (d Dirs) Adopt(lost, here models.Repo) error {
	_, err := d.addMove(Recorded(lost), here)
	return err
}

// inPlace reports whether a repository is where its record says.
func inPlace(repo models.Repo) bool {
	return hasIdentity(repo.GitDir, repo.ID) && (repo.CheckoutID == "" || hasIdentity(repo.Checkout, repo.CheckoutID))
}

// hasIdentity is false for a link that was left in a folder's old place.
func hasIdentity(dir, identity string) bool {
	return identity != "" && fspath.Identity(dir) == identity && fspath.Real(dir) == dir
}

// movedPath returns where path is, if it was in the folder whose move took a git
// directory from was to now.
func movedPath(path, was, now string) string {
	for !fspath.Exists(path) {
		if rel, err := filepath.Rel(was, fspath.Real(path)); err == nil && filepath.IsLocal(rel) {
			if moved := filepath.Join(now, rel); fspath.Exists(moved) || !fspath.Exists(was) {
				return moved
			}
			break
		}
		if filepath.Base(was) != filepath.Base(now) || was == now {
			break
		}
		was, now = filepath.Dir(was), filepath.Dir(now)
	}
	return path
}
