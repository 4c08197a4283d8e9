package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestWorkersGoOnWhenTheAppQuitsOrIsKilled(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		// A stand-in for an agent: what matters here is only that the app starts it.
		testkit.Program(t, m.Bin("claude"), "#!/bin/sh\necho ready; exec cat\n")
		for name, leave := range map[string]func(*rig.Terminal){
			"quit":   func(app *rig.Terminal) { app.Press("q"); app.Await("still running", "[exit 0]") },
			"killed": func(*rig.Terminal) { rig.KillDaemon(t, m) },
		} {
			app := m.App(120, 30)
			app.Press("n", name, "Enter")
			app.Await("Started " + name)
			leave(app)
			app.Close()
			agent := m.Open(80, 24, "jig", "attach", name)
			agent.Await("ready")
			agent.Press("are you there", "Enter")
			agent.Await("are you there are you there")
		}
	})
}

func TestAttachingFromTheAppHasAWayBack(t *testing.T) {
	t.Parallel()
	spawn := func(m *rig.Machine) {
		m.Jig("spawn", "api", "--", "sh", "-c", `read line; while :; do printf '\rgot %s in %s ' "$line" "$(stty size)"; sleep 0.1; done`)
	}
	t.Run("inside tmux it switches", func(t *testing.T) {
		m := rig.New(t)
		screen := rig.SidePane(m, 60)
		spawn(m)
		screen.Await("enter attach")
		screen.Press("Enter")
		screen.Await("C-b L")
		screen.Press("hi", "Enter")
		screen.Await("got hi in 23 63")
		screen.Press("C-b", "L")
		screen.Await("n new")
	})
	t.Run("with no tmux", func(t *testing.T) {
		m := rig.Bare(t)
		spawn(m)
		screen := m.App(90, 30)
		screen.Press("Enter")
		screen.Await("ctrl+q")
		screen.Press("hi", "Enter")
		screen.Await("got hi in 29 90")
		screen.Press("C-q")
		screen.Await("n new", "got hi")
		screen.Press("?")
		screen.Await("Keys", "next for you")
	})
}

func TestTinyWindowsBreakNothing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Open(2, 1, "tmux", "new-session", "cat")
	m.Jig("spawn", "api", "--", "sh", "-c", "stty size > size; cat")
	m.AwaitFile(filepath.Join(m.Await("api", "running").Worktree, "size"), "32 100")
	app := m.App(56, 20)
	app.Resize(2, 1)
	app.AwaitGone("api")
	app.Resize(56, 20)
	app.Await("api", "n new")
}

func TestACommitIsNoticedWithNoHookAndTakesNoLock(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	tree := m.Sleeper("api").Worktree
	app := m.App(140, 30)
	app.Press("d")
	for i := range 25 { // each of these fails if it meets index.lock
		testkit.Commit(t, tree, "a.txt", fmt.Sprintln(i), fmt.Sprint("Step ", i))
	}
	app.Await("ungoverned +1 -0 new 25", "Step 24")
	app.Press("t")
	app.Await("spawned from origin/main", "Step 24")
}

func TestTheDemoShowsANudgeABlockAndAPanel(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	app := m.In(m.Home).App(100, 40, "demo")
	app.Await("HEALTH", "#42")
	app.Press("/", "error-pages", "Enter", "t")
	app.Await("#42 draft ci", "nudged: ci", "read errors.go")
	app.Press("Escape")
	app.Await("deploy-docs")
	app.Press("/", "deploy", "Enter")
	app.Await("· denied by policy")
	app.Press("5")
	app.Await("[Branches]", "Answer errors in JSON")
	app.Press("q")
	app.Await("[exit 0]")
}

func TestTheDemoAsksAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*rig.Terminal){
		"quit":          func(app *rig.Terminal) { app.Press("q"); app.Await("[exit 0]") },
		"window closed": (*rig.Terminal).Close,
	} {
		t.Run(name, func(t *testing.T) {
			m := rig.Bare(t)
			for _, tool := range strings.Fields("bash sleep touch mkdir ls rm grep sed") {
				testkit.Must(t, os.Remove(m.Bin(tool)))
			}
			app := m.In(m.Home).App(100, 30, "demo")
			app.Await("DEMO", "wants to push 2 commits")
			app.Press("a")
			app.Await("y allow", "Verify token expiry")
			app.Answer("y")
			app.Await("#43")
			roots, _ := filepath.Glob(filepath.Join(m.Root, "tmp", "jig-demo*"))
			testkit.Equal(t, "demo folders", len(roots), 1)

			leave(app)
			testkit.Eventually(t, func() error {
				lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
				for _, file := range lines {
					if line, _ := os.ReadFile(file); strings.Contains(string(line), roots[0]) {
						return fmt.Errorf("still running: %q", line)
					}
				}
				if _, err := os.Stat(roots[0]); err == nil {
					return fmt.Errorf("%s is still there", roots[0])
				}
				return nil
			})
			home, _ := os.ReadDir(m.Home)
			testkit.Equal(t, "entries in home, .gitconfig being one", len(home), 1)
		})
	}
}
