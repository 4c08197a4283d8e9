package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestExecRunsAsThePersonInTheWorktreeAndNeverForAWorker(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("worktree.env.PORT = '$JIG_PORT'")
	w := m.Sleeper("api")
	m.Jig("exec", "api", "--", "sh", "-c", `[ "$PORT" -gt 1023 ] && [ "$PORT" = "$JIG_PORT" ]`)
	testkit.Equal(t, "the path", m.Jig("path", "api"), w.Worktree)
	testkit.Program(t, w.Worktree+"/run", "#!/bin/sh\necho \"$PWD [$JIG_WORKER$JIG_WORKER_ID] $1\"; cat; exit 7\n")
	res := m.Run("input", "exec", "api", "--", "./run", "--help; a")
	testkit.Equal(t, "the output", res.Text(), w.Worktree+" [] --help; a\ninput")
	testkit.Equal(t, "the exit code", res.Code, 7)
	m.Refuses(1, "sh -c", "exec", "api", "--", "ls | cat")
	m.Refuses(2, "no command", "exec", "api")

	said := filepath.Join(m.Root, "said")
	m.Jig("spawn", "nosy", "--", "sh", "-c", `env -u JIG_WORKER_ID jig exec api -- touch ran 2> "$0"`, said)
	m.AwaitFile(said, "cannot stand in for a person")
	m.As(w).Refuses(1, "a terminal of your own", "exec", "api", "--", "touch", "ran")
	m.Configure("[[rules]]\ntool = 'bash'\naction = 'git push'\ndecision = 'deny'\n")
	for line, want := range map[string]string{"jig path api": "allow", "jig exec api -- ls": "ask", "jig exec api -- git push": "deny", "jig exec api git push": "deny"} {
		if got := m.Run("", "rules", "check", "--", line).Text(); !strings.HasPrefix(got, want) {
			t.Errorf("%s: want %s, got %s", line, want, got)
		}
	}

	testkit.Must(t, os.RemoveAll(w.Worktree))
	m.Refuses(1, "is gone", "path", "api")
}

func TestTheShellAndTheEditorOpenInTheWorktree(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Setenv("SHELL", m.Bin("sh"))
	m.Setenv("EDITOR", "echo edits > edited")
	w := m.Sleeper("api")
	app := m.App(120, 30)
	app.Press("e")
	m.AwaitFile(w.Worktree+"/edited", "edits "+w.Worktree)
	app.Await("? help")
	app.Press("!")
	app.Await("`exit` goes back")
	app.Press("C-c") // which is the shell's, and must not end jig
	app.Type("echo typed > here; exit 1\n")
	m.AwaitFile(w.Worktree+"/here", "typed")
	app.Await("? help")
}

func TestFromASidePaneJigStaysInSight(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		m.Jig("spawn", "api", "--", "sh", "-c", `echo the agent; read line; echo "heard $line"; exec cat`)
		leave := []string{"C-b", "d"}
		if !fspath.Exists(m.Bin("tmux")) {
			m.Link(testkit.Need(t, "tmux", "install tmux 3.2 or later"))
			leave = []string{"C-q"}
		}
		screen := m.Open(150, 30, "tmux", "-u", "new-session", "-s", "work", "echo my own pane; cat")
		screen.Await("my own pane")
		m.Tmux("split-window", "-t", "work", "-h", "-l", "36", "-c", m.Repo, "jig")
		screen.Await("my own pane", "enter attach")
		screen.Press("Enter")
		screen.Await("the agent", "goes back", "? help")
		screen.Type("hello\n")
		screen.Await("heard hello", "? help")
		screen.Press(leave...)
		screen.Await("my own pane", "? help")
	})
}
