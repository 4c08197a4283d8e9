package e2e

import (
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestManyWorkersAtOnce(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	trees := map[string]string{}
	for _, name := range []string{"a", "b", "c"} {
		trees[name] = m.Sleeper(name).Worktree
	}
	m.As(m.Await("a", "running")).EndsTurn() // which makes it an agent, to jig
	res := m.Run("", "send", "--all", "hello")
	testkit.Equal(t, "sent", res.Text(), "Sent to a")
	testkit.Contains(t, string(res.Stderr), "Left out b", "Left out c")

	res = m.Run("", "kill", "a", "nobody", "b", "shop/a")
	testkit.Equal(t, "stopped", rig.SortedLines(res.Text()), "Stopped a; Stopped b")
	testkit.Contains(t, string(res.Stderr), "no worker nobody", "1 of 3 failed")
	testkit.Equal(t, "the exit code", res.Code, 1)
	testkit.Equal(t, "resumed", rig.SortedLines(m.Jig("resume", "a", "b")), "Resumed a; Resumed b")

	testkit.Commit(t, trees["a"], "a.txt", "a\n", "Add a")
	res = m.Run("", "rm", "a", "b")
	testkit.Equal(t, "removed", res.Text(), "Removed b")
	testkit.Contains(t, string(res.Stderr), "a has work that exists nowhere else", "1 of 2 failed")

	m.Refuses(2, "not both", "rm", "--merged", "a")
	m.Refuses(2, "-g goes with --all", "resume", "-g", "a")
	m.Refuses(0, "No worker has merged", "rm", "--merged")
}

func TestRmMergedTakesOnlyWorkThatIsOnTheBase(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	for _, name := range []string{"merged", "squashed", "busy", "open"} {
		testkit.Commit(t, m.Sleeper(name).Worktree, name+".txt", "1\n", "Add "+name)
	}
	m.Sleeper("fresh")
	caughtUp := m.Sleeper("caught-up").Worktree
	testkit.Git(t, m.Repo, "merge", "-q", "--no-edit", "merged", "busy")
	testkit.Git(t, m.Repo, "merge", "-q", "--squash", "squashed")
	testkit.Git(t, m.Repo, "commit", "-qm", "Squash")
	testkit.Git(t, caughtUp, "merge", "-q", "main")
	m.As(m.Await("busy", "running")).Judges("allow", "ls")

	res := m.Run("", "rm", "--merged")
	testkit.Equal(t, "removed", rig.SortedLines(res.Text()), "Removed merged; Removed squashed")
	testkit.Contains(t, string(res.Stderr), "busy is running", "1 of 3 failed")
}
