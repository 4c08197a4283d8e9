package landing

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// The model waits until the daemon has seen the conflict, so that the note is there for its next result.
func TestARealAgentHearsOfAConflictOnce(t *testing.T) {
	for _, d := range rig.Drivers() {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			s := rig.StartSession(t, d, func(m *rig.Machine) {
				testkit.Commit(t, m.Repo, "limit.txt", "limit = 1\n", "Add a limit")
				testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
				other := m.As(m.Sleeper("other"))
				testkit.Write(t, filepath.Join(other.Dir, "limit.txt"), "limit = 2 # "+rig.Planted+"\n")
			})
			foreseen, next := make(chan struct{}), d.Bash("true")
			next.After = foreseen
			end := s.Turn(d.Bash("echo 'limit = 3' > limit.txt"), next)
			log := s.M.State("events", filepath.Base(s.Tree), "events.jsonl")
			s.M.AwaitFile(log, "would conflict with other in limit.txt")
			close(foreseen)
			testkit.Contains(t, end(), "another agent in its own worktree", "1 | limit = 2 # [redacted:", "1 | limit = 3")

			s.App.Await("⚠")
			s.App.Press("c")
			s.App.Await("1 ┃ limit = 2", "1 ┃ limit = 3")

			requests := len(s.Model.Heard())
			testkit.Commit(t, s.M.Repo, "limit.txt", "limit = 4\n", "Raise the limit")
			s.M.AwaitFile(log, "would conflict with main in limit.txt")
			testkit.Equal(t, "the requests to the model", len(s.Model.Heard()), requests)
			s.Turn(d.Bash("true"))()
			heard := s.Model.Heard()
			for _, once := range []string{"another agent in its own worktree", "1 | limit = 4"} {
				testkit.Equal(t, "the mentions of "+once, strings.Count(heard[len(heard)-1], once), 1)
			}
			s.NeverTold(rig.Planted[4:])
		})
	}
}

func TestConflictsAreListedWithNoDaemon(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	a, b := m.Sleeper("a"), m.Sleeper("b")
	testkit.Equal(t, "with none", strings.TrimSpace(m.Jig("conflicts", "--json")), "[]")
	testkit.Write(t, filepath.Join(a.Worktree, "new"), "a\n")
	testkit.Commit(t, b.Worktree, "new", "b\n", "Add a file")
	testkit.Commit(t, m.Repo, "new", "main\n", "Add a file")
	listed := strings.Join(strings.Fields(m.Jig("conflicts", "--json")), "")
	testkit.Contains(t, listed, `{"repo":"shop","workers":["a"],"files":["new"],`, `{"repo":"shop","workers":["a","b"],"files":["new"],`)
	testkit.Contains(t, m.In(m.Root).Jig("conflicts"), "shop/b  main (its base)  new")
}
