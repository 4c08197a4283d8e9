package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestJigCheckSurvivesBeingKilled(t *testing.T) {
	m := rig.New(t)
	w, pids := m.Sleeper("auth"), filepath.Join(testkit.Dir(t), "pids")
	m.Refuses(1, "[land]\ncheck = ", "check", "auth")
	m.Configure("land.check = 'sh test.sh'")
	script := filepath.Join(w.Worktree, "test.sh")
	testkit.Write(t, script, "touch left; sh -c 'sleep 600 & echo $! > "+pids+"'; sleep 600")
	jig, err := proc.Detach(proc.Cmd{Argv: []string{m.Bin("jig"), "check", "auth"}, Dir: m.Dir, Env: m.Env})
	testkit.Must(t, err)
	m.AwaitFile(pids, "\n")
	testkit.Contains(t, m.Jig("ps", "--json"), `"check": "running"`)
	testkit.Must(t, proc.Signal(jig.Pid(), syscall.SIGKILL))
	jig.Wait()
	rig.AwaitEnd(t, testkit.Pid(t, testkit.Read(t, pids)))
	if row := m.Jig("ps", "--json"); strings.Contains(row, `"check": "running"`) {
		t.Errorf("the row outlives the check: %s", row)
	}

	testkit.Write(t, script, "test ! -e left && echo clean")
	testkit.Equal(t, "the output", strings.TrimSpace(m.Jig("check", "auth")), "clean")
	testkit.Write(t, script, m.Bin("jig")+" check auth")
	res := m.Run("", "check", "auth", "--send")
	testkit.Contains(t, fmt.Sprintf("%d %s%s", res.Code, res.Stdout, res.Stderr), "1 jig: ", "failed: it exited with 1", "a shell would run")
}

func TestTheAppSuggestsRunsAndSendsACheck(t *testing.T) {
	m := rig.New(t)
	m.Link(testkit.Need(t, "make", "install make"))
	hold := filepath.Join(testkit.Dir(t), "hold")
	testkit.Write(t, hold, "")
	testkit.Commit(t, m.Repo, "Makefile", "test:\n\t@echo compiling; while test -e "+hold+"; do sleep 0.1; done; echo $$((40+2)) is wrong; false\n", "a test")
	model := rig.WithClaude(t, m, scripted.Say("Done."), scripted.Say("I see."))
	m.Jig("spawn", "auth", "--base", "main", "--prompt", "go")
	m.Await("auth", "idle")
	app := m.App(100, 30)
	app.Press("C")
	app.Await(`check = "make test"`)
	app.Press("y")
	app.Await("● running", "compiling")
	app.Press("Escape")
	app.AwaitGone("compiling")
	app.Await("running")
	app.Press("C")
	app.Await("compiling")
	testkit.Must(t, os.Remove(hold))
	app.Await("failed: it exited with 2", "42 is wrong")
	app.Press("m")
	rig.AwaitTold(t, model, "42 is wrong")
}

func TestAFailedTurnGoesBackToItsAgent(t *testing.T) {
	m := rig.New(t)
	m.Configure("daemon.interval_seconds = 1\n[land]\ncheck = 'echo $((40+2)) is wrong; test -e mended'\ncheck_on_idle = true\n")
	model := rig.WithClaude(t, m, scripted.Bash("touch broken"), scripted.Say("Done."), scripted.Bash("touch mended"), scripted.Say("Mended."))
	m.Jig("spawn", "auth", "--prompt", "go")
	app := m.App(120, 30)
	rig.AwaitTold(t, model, "42 is wrong")
	app.Await("passed")
}
