package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// sample is a worker in a small repository that ignores .env, data/ and node_modules/.
type sample struct {
	*Worker
	t    testing.TB
	main string
}

func newSample(t testing.TB) *sample {
	t.Helper()
	s, repo := newStore(t)
	testkit.Commit(t, repo, ".gitignore", ".env\ndata/\nnode_modules/\n*.log\n", "Ignore")
	testkit.Commit(t, repo, "src/a.go", "package a\n", "Add a")
	testkit.Remote(t, repo)
	return addWorker(t, s, repo, "fix")
}

func addWorker(t testing.TB, s *Store, repo, name string) *sample {
	t.Helper()
	root := repo + "-" + name
	testkit.Git(t, repo, "worktree", "add", "-q", "-b", name, root)
	return &sample{s.Of(models.Origin{Name: name, Worktree: root, Branch: name}, config.Checkpoints{MaxMB: 2, TotalMB: 64}), t, repo}
}

func (s *sample) dirs() store.Dirs { return store.Dirs{State: filepath.Dir(filepath.Dir(s.dir))} }

// sh runs a script in the worktree, and returns what it printed.
func (s *sample) sh(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.root
	cmd.Env = append(os.Environ(), "GIT_EDITOR=true")
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *sample) save(cause Cause) Saved {
	s.t.Helper()
	saved, err := s.Save(s.t.Context(), cause, "", false)
	testkit.Must(s.t, err)
	return saved
}

func goAhead(models.Undo) error { return nil }

func (s *sample) undo(id string) models.Undo {
	s.t.Helper()
	done, err := s.Undo(s.t.Context(), id, goAhead)
	testkit.Must(s.t, err)
	return done
}

// snapshot describes the worktree and what git says of it, without this package's help.
type snapshot map[string]string

func (s *sample) snapshot() snapshot {
	s.t.Helper()
	all := snapshot{"(git)": s.sh(`export GIT_OPTIONAL_LOCKS=0; git ls-files -s -v; git status --long | grep -v -e "^HEAD det" -e "^Not cur"; git rev-parse HEAD refs/heads/` + s.branch)}
	testkit.Must(s.t, filepath.Walk(s.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == filepath.Join(s.root, ".git") {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = fmt.Sprintf("%x", sha256.Sum256([]byte(testkit.Read(s.t, path))))
		}
		all[strings.TrimPrefix(path, s.root)] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return all
}

func (s *sample) mustMatch(what string, want snapshot) {
	s.t.Helper()
	got := s.snapshot()
	for _, path := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[path] != want[path] {
			s.t.Fatalf("%s: %q is\n%s\nand should be\n%s", what, path, got[path], want[path])
		}
	}
}

// roundTrip checks that an undo takes back a script, and that a second brings its result back.
func (s *sample) roundTrip(script string) models.Undo {
	s.t.Helper()
	start, before := s.save(TurnStart), s.snapshot()
	s.sh(script)
	after := s.snapshot()
	done := s.undo(start.ID)
	s.mustMatch("after the undo", before)
	s.undo(done.From.ID)
	s.mustMatch("after undoing the undo", after)
	s.undo(start.ID)
	return done
}
