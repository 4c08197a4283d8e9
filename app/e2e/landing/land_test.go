package landing

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// committed spawns a worker that has committed one file.
func committed(m *rig.Machine, name, file, text string) {
	testkit.Commit(m.T, m.Sleeper(name).Worktree, file, text, "Add "+name)
}

func TestJigLandAsksRefusesAndStartsWhatWaited(t *testing.T) {
	m := rig.New(t)
	m.Configure("land.check = '! grep -r --exclude-dir=.git BROKEN .'\n")
	committed(m, "good", "good", "good\n")
	committed(m, "bad", "bad", "BROKEN\n")
	committed(m, "risky", ".envrc", "export A=1\n")
	m.Jig("spawn", "next", "--after", "good", "--", "sleep", "600")
	m.Refuses(2, "use squash, rebase or merge", "land", "--strategy", "x", "good")
	m.Refuses(2, "-m is for one worker", "land", "-m", "x", "good", "bad")
	m.Refuses(1, "nobody", "land", "--yes", "good", "nobody")
	m.Refuses(1, "or give --yes", "land", "good")
	m.Refuses(1, "always asks", "land", "--yes", "risky")
	m.Judges("only a person", "jig land --yes good")
	m.Jig("spawn", "sneak", "--", "sh", "-c", "jig land --yes good 2> said; sleep 600")
	m.AwaitFile(filepath.Join(m.Await("sneak", "running").Worktree, "said"), "cannot stand in for a person")

	res := m.Run("", "land", "--yes", "bad", "good")
	testkit.Contains(t, fmt.Sprintf("%d %s", res.Code, res.Stdout), "1 Landed good on main as ")
	testkit.Contains(t, string(res.Stderr), "Checking main with bad, good…", "bad fails the check on main", "./bad:BROKEN", "1 of 2 did not land")
	m.Await("good", "merged")
	testkit.Equal(t, "what next starts with", testkit.Read(t, filepath.Join(m.Await("next", "running").Worktree, "good")), "good\n")
	testkit.Equal(t, "a new worker's base", m.Sleeper("fresh").Base, "main")

	terminal := m.Open(100, 30, "jig", "land", "--yes", "--push", "-m", "Set A", "risky")
	terminal.Await("+export A=1", "Land that? [y/N]")
	terminal.Press("y", "Enter")
	terminal.Await("Landed risky", "Pushed to origin/main")
	testkit.Equal(t, "the remote", strings.Fields(testkit.Git(t, m.Remote, "log", "-2", "--format=%f", "main")), []string{"Set-A", "Add-good"})
}

func TestARealAgentMendsAConflictInItsSandboxAndIsCleanedUp(t *testing.T) {
	m := rig.New(t)
	m.Configure("daemon.interval_seconds = 1\nland.check = 'test -e shared'\n")
	committed(m, "first", "shared", "first\n")
	model := rig.WithClaude(t, m, rig.Commit("shared", "Add second"), scripted.Say("Done."),
		scripted.Bash("git rebase main; printf 'first\\nsecond\\n' > shared && git add shared && GIT_EDITOR=: git rebase --continue"), scripted.Say("Mended."))
	m.Jig("spawn", "second", "--prompt", "go")
	rig.AwaitRow(t, m, "second", func(row rig.Row) bool { return row.Said == "Done." })
	testkit.Contains(t, string(m.Run("", "land", "--yes", "first", "second").Stderr), "second conflicts with main in shared. Its agent is told")
	rig.AwaitTold(t, model, "git rebase main")
	rig.AwaitRow(t, m, "second", func(row rig.Row) bool { return row.Said == "Mended." })
	m.Jig("rm", "first")

	app := m.App(100, 30)
	app.Await("second")
	app.Press("L")
	app.Await("Land second?", "You have not read +1 -0 in 1 file")
	app.Answer("y")
	app.Await("Landed second on main")
	testkit.Equal(t, "the checkout", testkit.Read(t, filepath.Join(m.Repo, "shared")), "first\nsecond\n")
	app.Press("Escape")
	app.Await("No workers yet")
}
