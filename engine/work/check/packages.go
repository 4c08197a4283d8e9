package check

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work/worktree"
)

// ecosystem says where one family of tools installs packages inside a project.
// What a build writes is not among them: it may have come from other code.
type ecosystem struct {
	// manifests are the files that say what to install, and folders what is installed beside them.
	manifests, folders []string
}

var ecosystems = []ecosystem{
	{
		[]string{"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "deno.json"},
		[]string{"node_modules", ".pnp.cjs", ".pnp.loader.mjs", ".yarn", ".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz"},
	},
	{
		[]string{"pyproject.toml", "uv.lock", "poetry.lock", "requirements.txt", "requirements-dev.txt", "setup.py", "setup.cfg", "Pipfile", "pytest.ini", "tox.ini"},
		[]string{".venv", "venv"},
	},
	{[]string{"composer.json", "composer.lock", "go.mod"}, []string{"vendor"}},
	{[]string{"Gemfile", "Gemfile.lock"}, []string{"vendor", "vendor/bundle", ".bundle"}},
	{[]string{"mix.exs", "mix.lock"}, []string{"deps"}},
	{[]string{"Podfile", "Podfile.lock"}, []string{"Pods"}},
}

// loan is what a tree could borrow of one ecosystem. Its paths are relative to the top.
type loan struct {
	manifests, folders []string
	// lenders are the worktrees that have any of those folders.
	lenders []string
}

// wanted lists the folders of packages that a commit may need and does not hold.
func wanted(files listing, worktrees []string) (loans []loan) {
	taken := map[string]bool{}
	for _, kind := range ecosystems {
		var l loan
		projects := map[string]bool{}
		for name := range files.entries {
			if slices.Contains(kind.manifests, path.Base(name)) {
				l.manifests, projects[path.Dir(name)] = append(l.manifests, name), true
			}
		}
		if slices.Contains(kind.folders, ".venv") {
			projects["."] = true // a Python project may have no manifest at all
		}
		for _, project := range slices.Sorted(maps.Keys(projects)) {
			for _, folder := range kind.folders {
				name := path.Join(project, folder)
				if _, tracked := files.entries[name]; !tracked && !taken[name] && files.isFolder(path.Dir(name)) {
					l.folders, taken[name] = append(l.folders, name), true
				}
			}
		}
		l.lenders = slices.DeleteFunc(slices.Clone(worktrees), func(worktree string) bool {
			return !slices.ContainsFunc(l.folders, func(name string) bool { return installed(worktree, name) })
		})
		loans = append(loans, l)
	}
	return loans
}

func installed(worktree, name string) bool {
	_, err := os.Lstat(filepath.Join(worktree, name))
	return err == nil
}

func folders(loans []loan) (names []string) {
	for _, l := range loans {
		names = append(names, l.folders...)
	}
	return names
}

// lender is the worktree whose manifests are most like those in root. Of equals, it is the first.
func (l loan) lender(root string) (best string) {
	const largest = 32 << 20
	most := -1
	for _, worktree := range l.lenders {
		same := 0
		for _, name := range l.manifests {
			if len(l.lenders) > 1 && bytes.Equal(store.ReadSmall(filepath.Join(root, name), largest), store.ReadSmall(filepath.Join(worktree, name), largest)) {
				same++
			}
		}
		if same > most {
			best, most = worktree, same
		}
	}
	return best
}

// borrow makes each folder of the loans a copy of a lender's, or else removes it.
func (s *scratch) borrow(ctx context.Context, loans []loan, hidden func(path string) bool) error {
	mirror := worktree.Mirror{To: s.root, Hidden: hidden, Before: map[uint64]bool{}, After: map[uint64]bool{}}
	for _, pair := range s.Copies {
		mirror.Before[pair] = true
	}
	for _, l := range loans {
		lender := l.lender(s.root)
		for _, name := range l.folders {
			var err error
			if lender != "" && installed(lender, name) {
				mirror.From = fspath.Real(lender)
				err = mirror.Copy(ctx, name)
			} else {
				err = store.RemoveAll(filepath.Join(s.root, name))
			}
			if err != nil {
				return fmt.Errorf("copy %s: %w", filepath.Join(lender, name), err)
			}
		}
	}
	s.Copies = slices.Collect(maps.Keys(mirror.After))
	return nil
}

// lent has, for each folder that packages could have come from, when it last changed, or 0 if it was not there.
type lent map[string]int64

func stampsOf(loans []loan, worktrees []string) lent {
	stamps := lent{}
	for _, worktree := range worktrees {
		for _, name := range folders(loans) {
			dir := filepath.Join(worktree, name)
			stamps[dir] = changedAt(dir)
			versions, _ := os.ReadDir(filepath.Join(dir, "lib"))
			for _, version := range versions {
				if inner := filepath.Join(dir, "lib", version.Name(), "site-packages"); fspath.Exists(inner) {
					stamps[inner] = changedAt(inner)
				}
			}
		}
	}
	return stamps
}

func changedAt(dir string) int64 {
	stamp, _ := fspath.StampOf(dir)
	return stamp.Changed
}

// unchanged is false once a package has been installed or removed.
func (l lent) unchanged() bool {
	for dir, was := range l {
		if changedAt(dir) != was {
			return false
		}
	}
	return true
}
