package guard

import (
	"os"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

const (
	noMigrations = `rules = [{tool = "bash", action = "make migrate", decision = "deny"}]` + "\n"
	blocked      = "jig blocked this call"
)

func TestPolicyWorkersRescuesAndTrustFollowAMovedRepository(t *testing.T) {
	t.Parallel()
	for _, repair := range []bool{true, false} {
		m := rig.Bare(t)
		testkit.Write(t, m.Repo+"/jig.toml", noMigrations+"[worktree]\non_create = 'touch made'\n")
		m.Jig("trust")
		w := m.Sleeper("api")
		testkit.Write(t, m.Sleeper("old").Worktree+"/draft.txt", "draft")
		m.Jig("rm", "--force", "old")
		m.Hook(m.Bash("ls"))

		moved := m.In(m.Repo + "2")
		testkit.Must(t, os.Rename(m.Repo, moved.Dir))
		m.Dir = m.Root
		if repair {
			testkit.Git(t, moved.Dir, "worktree", "repair")
		}
		m.As(w).Judges(blocked, "make migrate")
		m.As(w).Does("git commit -q --allow-empty -m Still")
		stale := m.In(m.Repo).Bash("make test")
		testkit.Contains(t, m.Hook(stale).Reason, "policy is broken")

		// A new repository in the old place inherits nothing.
		testkit.Repo(t, m.Repo)
		m.As(w).Judges(blocked, "make migrate")
		testkit.Equal(t, "the newcomer's workers", m.In(m.Repo).Jig("ps", "--json"), "[]")

		testkit.Contains(t, moved.Jig("ps"), "api")
		testkit.Equal(t, "the checkpoints are kept", len(rig.Checkpoints(moved)) > 1, true)
		moved.Jig("restore", "old")
		testkit.Equal(t, "the draft", testkit.Read(t, moved.Await("old", "exited").Worktree+"/draft.txt"), "draft")
		testkit.Read(t, moved.Sleeper("new").Worktree+"/made")
		moved.Jig("rm", "--force", "api")
	}
}

func TestARepositoryThatCannotBeFoundBreaksThePolicyUntilItIsRelocated(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Write(t, m.Repo+"/jig.toml", noMigrations)
	w := m.Sleeper("api")
	copied := filepath.Join(m.Root, "far", "shop")
	testkit.Must(t, os.CopyFS(copied, os.DirFS(m.Repo)))
	m.In(copied).Refuses(1, "so this is another one", "relocate", m.Repo)
	testkit.Must(t, os.RemoveAll(m.Repo))
	m.Dir = copied
	m.As(w).Judges("jig relocate", "make migrate", "touch a")
	m.Jig("relocate", m.Repo)
	m.As(w).Judges(blocked, "make migrate")
	m.As(w).Does("git commit -q --allow-empty -m Still")
}

func TestCommittedPolicyHoldsInABareClone(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Commit(t, m.Repo, "jig.toml", noMigrations, "Add a policy")
	top := filepath.Join(m.Root, "clone")
	testkit.Git(t, m.Root, "clone", "-q", "--bare", m.Repo, top+"/.bare")
	testkit.Write(t, top+"/.git", "gitdir: ./.bare\n")
	m.As(m.In(top).Sleeper("api")).Judges(blocked, "make migrate")
	testkit.Git(t, top, "worktree", "add", "-q", "main")
	m.In(top+"/main").Judges(blocked, "make migrate")
	m.In(top).Judges(blocked, "make migrate")
}

func TestTheStricterOfTheStartingCommitAndTheMainCheckoutWins(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Commit(t, m.Repo, "jig.toml", noMigrations, "Add a policy")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	testkit.Git(t, m.Repo, "checkout", "-q", "--detach", "HEAD~")
	w := m.Sleeper("api")
	worker := m.As(w)
	worker.Judges(blocked, "make migrate")

	testkit.Git(t, w.Worktree, "reset", "-q", "--hard", "HEAD~")
	testkit.Write(t, m.Repo+"/jig.toml", `rules = [{tool = "bash", action = "make", decision = "ask"}]`)
	worker.Judges(blocked, "make migrate")
	worker.Judges("needs a person's approval", "make test")
	m.Jig("rm", "--force", "api")
	m.Jig("restore", "api")
	worker.Judges(blocked, "make migrate")
}
