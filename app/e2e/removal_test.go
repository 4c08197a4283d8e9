package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// killAtChange runs jig, and kills it with SIGKILL at its nth change to one of
// dirs or to a folder that appears in them. It reports whether it came to that.
func killAtChange(t *testing.T, m *rig.Machine, n int, dirs []string, args ...string) bool {
	t.Helper()
	watcher, err := fsnotify.NewWatcher()
	testkit.Must(t, err)
	defer watcher.Close()
	for _, dir := range dirs {
		_ = watcher.Add(dir) // it may be absent
	}
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	go func() {
		for range watcher.Errors { // Close waits until each is read. A folder that vanished is no fault.
		}
	}()
	go func() {
		for event := range watcher.Events {
			if event.Has(fsnotify.Write) || event.Has(fsnotify.Chmod) {
				continue
			}
			n--
			if n == 0 {
				kill()
			}
			if info, err := os.Stat(event.Name); err == nil && info.IsDir() {
				_ = watcher.Add(event.Name)
			}
		}
	}()
	_, err = proc.Run(ctx, proc.Cmd{Argv: append([]string{m.Bin("jig")}, args...), Dir: m.Dir, Env: m.Env})
	if ctx.Err() == nil {
		testkit.Must(t, err)
	}
	return err != nil
}

func TestRemovalAndRestoreFinishAfterAKillAtAnyPoint(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	testkit.Write(t, filepath.Join(m.Repo, ".git", "info", "exclude"), ".env\ndata/\n")
	tree := m.Sleeper("api").Worktree
	testkit.Commit(t, tree, "a.txt", "committed\n", "Add a thing")
	for _, name := range []string{"a.txt", "draft.txt", ".env", "data/labels.csv"} {
		testkit.Write(t, filepath.Join(tree, name), name+"\n")
	}
	testkit.Git(t, tree, "add", "draft.txt")
	picture := func() string {
		return m.In(tree).Program("sh", "-ec", "cat a.txt draft.txt .env data/labels.csv; git status -sb --ignored; git log --oneline; ls -A ..")
	}
	before := picture()
	m.Jig("kill", "api")

	gitDir, log := filepath.Join(m.Repo, ".git"), m.State("events", filepath.Base(tree), "events.jsonl")
	dirs := []string{filepath.Dir(filepath.Dir(tree)), filepath.Dir(tree), m.State("rescue"), m.State("events"), gitDir, filepath.Join(gitDir, "worktrees")}
	const step = 3
	for n, killed := 1, true; killed; n += step {
		killed = killAtChange(t, m, n, dirs, "rm", "--force", "api")
		if fspath.Exists(log) {
			m.Jig("rm", "--force", "api")
		}
		testkit.Equal(t, "the branch after a removal", testkit.Git(t, m.Repo, "branch", "--list", "api"), "")
		rescues, _ := filepath.Glob(m.State("rescue", "*"))
		if killAtChange(t, m, n, append(rescues, dirs...), "restore", "api") {
			killed = true
			// The kill may have come when only the rescue's remains were left to delete.
			if again := m.Run("", "restore", "api"); again.Code != 0 && !strings.Contains(string(again.Stderr), "no worker api was removed") {
				t.Fatalf("after a kill at change %d: %s", n, again.Stderr)
			}
		}
		if after := picture(); after != before {
			t.Fatalf("after a kill at change %d:\n%s\nwant:\n%s", n, after, before)
		}
	}
	m.Await("api", "exited")
}

func TestCleanupKeepsIgnoredDataAndSaysWhatItDropped(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	hosted := m.Publish(m.OnGitHub(everySecond), m.Repo, m.Remote)
	testkit.Write(t, filepath.Join(m.Repo, ".git", "info", "exclude"), "data/\nnode_modules/\n")
	tree := m.Sleeper("api").Worktree
	testkit.Commit(t, tree, "a.txt", "a\n", "Add a thing")
	testkit.Write(t, filepath.Join(tree, "data", "labels.csv"), "cat,1\n")
	testkit.Write(t, filepath.Join(tree, "node_modules", "a.js"), "")
	m.In(tree).Program(m.Bin("git"), "push", "-qu", "origin", "HEAD")
	m.Jig("kill", "api")
	squashMerge(t, m, "api", hosted.OpenDraft("api", m.Pushed("api")))
	rig.Daemon(m)

	m.AwaitFile(m.Jig("daemon", "logs", "--path"), "dropped=node_modules/")
	m.AwaitFile(m.State("notifications.jsonl"), "make again: node_modules/; for 30 days `jig restore api` brings back its ignored files: data/")
	m.Jig("restore", "api")
	testkit.Equal(t, "the data", testkit.Read(t, filepath.Join(tree, "data", "labels.csv")), "cat,1\n")
}
