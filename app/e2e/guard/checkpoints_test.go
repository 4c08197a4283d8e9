package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestWhatACallDestroysComesBackEvenAfterRemoval(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Commit(t, m.Repo, "src/a.go", "committed\n", "Add a")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	w := m.Sleeper("api")
	worker := m.As(w)
	for _, command := range []string{"rm -rf src", "git show HEAD:src/a.go > src/a.go", "git diff | git apply -R", "git reset -q --hard"} {
		testkit.Write(t, w.Worktree+"/src/a.go", command)
		worker.Does(command)
		m.Refuses(1, "in the middle of a turn", "undo", "api")
		worker.EndsTurn()
		m.Jig("undo", "api", "--to", rig.Checkpoints(m)[1].ID)
		testkit.Equal(t, "the file", testkit.Read(t, w.Worktree+"/src/a.go"), command)
	}

	saved := rig.Checkpoints(m)
	testkit.Write(t, w.Worktree+"/src/b.go", "unsaved")
	worker.Does("cat src/b.go; git status; grep -r x . || true")
	testkit.Equal(t, "checkpoints after a read", len(rig.Checkpoints(m)), len(saved))
	worker.Judges("controls jig", "jig undo api")
	m.Jig("kill", "api")
	saved = rig.Checkpoints(m)
	m.Refuses(1, `has no checkpoint "0badf00d"`, "undo", "api", "--to", "0badf00d")
	testkit.Equal(t, "checkpoints after a bad id", len(rig.Checkpoints(m)), len(saved))

	m.Jig("rm", "--force", "api")
	testkit.Git(t, m.Repo, "gc", "-q", "--prune=now")
	m.Refuses(1, "jig restore api", "undo", "api")
	m.Jig("restore", "api")
	m.Jig("undo", "api", "--to", saved[len(saved)-2].ID)
	testkit.Equal(t, "the first edit", testkit.Read(t, w.Worktree+"/src/a.go"), "rm -rf src")
}

func TestNoWorkerCanUndo(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	w := m.Sleeper("api")
	testkit.Write(t, w.Worktree+"/a.txt", "kept")
	said := filepath.Join(m.Root, "said")
	m.Jig("spawn", "other", "--", "sh", "-c", `env -u JIG_WORKER_ID jig undo api 2>"$0"; sleep 600`, said)
	m.AwaitFile(said, "cannot stand in for a person")
	testkit.Equal(t, "the file is there", fspath.Exists(w.Worktree+"/a.txt"), true)
}

func TestADestructiveCallAsksWhereNoCheckpointHoldsItsLoss(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure("[checkpoints]\nmax_mb = 1\n")
	testkit.Commit(t, m.Repo, "src/a.go", "committed\n", "Add a")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	m.Judges("allow", "rm -rf src")
	testkit.Write(t, m.Repo+"/src/a.go", "edited\n")
	m.Judges("only jig's workers have checkpoints", "rm -rf src", "git show HEAD:src/a.go > src/a.go", "git diff | git apply -R")

	w := m.Sleeper("api")
	testkit.Write(t, w.Worktree+"/data/big.bin", strings.Repeat("x", 2<<20))
	m.As(w).Judges("data/big.bin", "rm -rf data", "git clean -fdx")
	m.As(w).Judges("allow", "rm -rf src", "touch a")

	testkit.Must(t, os.RemoveAll(m.State("checkpoints")))
	testkit.Write(t, m.State("checkpoints"), "a file in the folder's place")
	m.As(w).Judges("no checkpoint could be taken", "rm -rf src", "./build.sh")
	m.As(w).Judges("allow", "ls")
}

func TestTheChangelogsRuleBringsBackTheQuestion(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure(`rules = [{tool = "bash", action = "git reset --hard", decision = "ask"}, {tool = "bash", action = "rm", decision = "allow"}]`)
	m.As(m.Sleeper("api")).Judges("needs a person's approval", "git reset --hard")
	testkit.Write(t, m.Repo+"/draft.txt", "unsaved")
	m.Judges("allow", "rm draft.txt")
}
