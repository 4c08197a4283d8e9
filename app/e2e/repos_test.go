package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestAnUntrackedRepositoryGetsNoMoreWorkers(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	away := m.In(m.Home)
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\nexec cat\n")
	m.Configure("issues.auto_spawn_labels = []\n")
	testkit.Write(t, filepath.Join(m.Repo, "issues", "paging.md"), "# paging\n\n**Status:** Planned\n")
	testkit.Equal(t, "at first", m.Jig("daemon", "repos", "--json"), "[]")
	m.Refuses(1, "jig daemon repos", "daemon", "untrack")

	own := m.Sleeper("own")
	testkit.Equal(t, "after a spawn", m.Jig("daemon", "repos"), m.Repo)
	m.In(own.Worktree).Jig("daemon", "untrack")
	away.Jig("daemon", "start", "--once", "--timeout", "120")
	testkit.Equal(t, "workers while untracked", len(m.Workers()), 1)

	away.Jig("daemon", "track", m.Repo)
	away.Jig("daemon", "start", "--once", "--timeout", "120")
	testkit.Equal(t, "the issue", m.Await("paging", "starting").Issue, "paging")

	gone := testkit.Repo(t, filepath.Join(m.Root, "gone"))
	m.Jig("daemon", "track", gone)
	testkit.Must(t, os.RemoveAll(gone))
	m.Jig("daemon", "untrack", "../gone")
	testkit.Equal(t, "at last", m.Jig("daemon", "repos"), m.Repo)
}
