package e2e

import (
	"context"
	"path/filepath"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// openOverLink opens jig behind a link whose output can be held up, as a slow
// network would. Keys get through meanwhile, and jig notices nothing.
func openOverLink(t *testing.T, m *rig.Machine) (app *rig.Terminal, hold func() (release func())) {
	script, file := testkit.Need(t, "script", "install util-linux"), filepath.Join(m.Root, "link")
	app = m.Open(90, 30, "sh", "-c", `"$0" -qfc jig /dev/null | sh -c 'echo $$ > "$0"; exec cat' "$1"`, script, file)
	app.Await("? help")
	app.AwaitGone("Looking for")
	link := testkit.Pid(t, testkit.Read(t, file))
	// script does not pass a hang-up on, so the app would outlive its window.
	jig := rig.DaemonPid(t, m)
	t.Cleanup(func() {
		_ = proc.Signal(link, syscall.SIGCONT)
		_ = proc.Signal(jig, syscall.SIGKILL)
	})
	return app, func() func() {
		testkit.Must(t, proc.Signal(link, syscall.SIGSTOP))
		return func() { testkit.Must(t, proc.Signal(link, syscall.SIGCONT)) }
	}
}

func TestAKeyPressedBeforeTheTerminalShowsARequestDoesNotAnswerIt(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	app, hold := openOverLink(t, m)
	waiting, withdraw := context.WithCancel(t.Context())
	defer withdraw()
	m.Ask(waiting, m.Bash("git push origin HEAD:seen"))
	app.Press("2")
	app.Await("HEAD:seen")
	unseen := m.Ask(t.Context(), m.Bash("git push origin HEAD:unseen"))
	app.Await("1/2")

	release := hold()
	withdraw()
	app.Answer("y")
	release()

	app.AwaitGone("HEAD:seen")
	app.Answer("n")
	testkit.Equal(t, "the call that was not on screen", unseen().Decision, "deny")
}
