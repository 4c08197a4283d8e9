package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const lastRelease = "e7cbe1e"

// released builds the last release from the history, and returns the same
// machine with that jig in its PATH.
func released(t *testing.T, m *rig.Machine) *rig.Machine {
	source, archive := filepath.Join(m.Root, "released"), filepath.Join(m.Root, "released.tar")
	if _, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"git", "archive", "--prefix=released/", "-o", archive, lastRelease}, Dir: rig.Module()}); err != nil {
		t.Skip("this copy of the source has no history to build the release from: ", err)
	}
	m.Program("tar", "-xf", archive, "-C", m.Root)
	old := m.In(m.Dir)
	old.Root = source
	rig.Build(t, source, old.Bin("jig"))
	old.Setenv("PATH", filepath.Dir(old.Bin("jig"))+string(os.PathListSeparator)+filepath.Dir(m.Bin("jig")))
	return old
}

// keeps fails for each value of the JSON in was that now lacks. It may have more.
func keeps(t *testing.T, path string, was, now any) {
	t.Helper()
	switch was := was.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range was {
			if _, ok := object[key]; !ok {
				t.Errorf("%s has lost %s", path, key)
			}
			keeps(t, path+"."+key, value, object[key])
		}
	case []any:
		list, _ := now.([]any)
		testkit.Equal(t, "the length of "+path, len(list), len(was))
		for i := range was {
			keeps(t, fmt.Sprint(path, ".", i), was[i], list[i])
		}
	default:
		if was != now {
			t.Errorf("%s was %v, and is %v", path, was, now)
		}
	}
}

func TestWhatTheLastReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	old := released(t, m)
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\nexec cat\n")
	testkit.Write(t, filepath.Join(m.Repo, "jig.local.toml"), "worktree.on_create = 'true'\n")
	testkit.Write(t, filepath.Join(m.Repo, "issues", "paging.md"), "# paging\n\n**Status:** Planned\n")
	old.Jig("trust")
	old.Jig("hooks", "install")
	old.Jig("spawn", "--issue", "paging")
	old.Jig("rm", "paging")
	spike := old.Sleeper("spike")
	testkit.Commit(t, spike.Worktree, "a.txt", "committed\n", "Try it")
	testkit.Write(t, filepath.Join(spike.Worktree, "b.txt"), "loose\n")
	old.Jig("rm", "--force", "spike")
	for _, mux := range []string{"tmux", "pty"} {
		m.Configure("spawn.mux = '" + mux + "'\n")
		old.Jig("spawn", mux, "--", "sh", "-c", "echo in "+mux+"; exec cat >> heard")
		old.Await(mux, "running")
	}
	old.Sleeper("ended")
	old.Jig("kill", "ended")
	old.Await("ended", "exited")

	const push, post = "git push origin main", "curl -X POST https://api.example.com/builds"
	app := old.App(120, 40)
	for command, keys := range map[string][]string{push: {"s"}, post: {"A", "y"}} {
		reply := old.Ask(t.Context(), m.Bash(command))
		app.Await("Approvals 1")
		app.Press("2")
		app.Await("y allow")
		app.Answer(keys...)
		testkit.Equal(t, command, reply().Decision, "allow")
		app.Await("[1 Workers]")
	}
	app.Press("q")
	app.Await("[exit 0]")
	old.Hook(m.Bash("npm publish"))

	for _, command := range []string{"ps -g --json", "records --json", "rules check --json -- " + post} {
		var was, now any
		testkit.Must(t, json.Unmarshal([]byte(old.Jig(strings.Fields(command)...)), &was))
		testkit.Must(t, json.Unmarshal([]byte(m.Jig(strings.Fields(command)...)), &now))
		keeps(t, command, was, now)
	}
	testkit.Equal(t, "the log", m.Jig("daemon", "logs"), old.Jig("daemon", "logs"))
	testkit.Equal(t, "the tracked repositories", m.Jig("daemon", "repos"), m.Repo)
	testkit.Equal(t, "what waits for trust", m.Jig("trust", "--list"), "")
	testkit.Equal(t, "a push in that session", m.Hook(m.Bash(push)), rig.Reply{})
	m.Jig("hooks", "uninstall")
	if settings, _ := os.ReadFile(filepath.Join(m.Home, ".claude", "settings.json")); strings.Contains(string(settings), "jig") {
		t.Errorf("the release's hooks are left: %s", settings)
	}

	for _, mux := range []string{"tmux", "pty"} {
		m.Jig("send", mux, "still there?")
		m.AwaitFile(filepath.Join(m.Await(mux, "running").Worktree, "heard"), "still there?")
		m.Jig("rm", "--force", mux)
	}
	m.Jig("resume", "ended")
	m.Await("ended", "running")
	m.Jig("restore", "spike")
	testkit.Equal(t, "the restored work", m.In(spike.Worktree).Program("sh", "-c", "git show HEAD:a.txt; cat b.txt"), "committed\nloose")

	m.Configure("issues.auto_spawn_labels = []\n")
	m.Jig("daemon", "start", "--once", "--timeout", "120")
	testkit.Equal(t, "workers, with none for the issue that has had one", len(m.Workers()), 2)
}
