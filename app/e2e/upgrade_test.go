package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const firstRelease = "042393e"

// released builds the first release from the history, and returns the same
// machine with that jig in its PATH.
func released(t *testing.T, m *rig.Machine) *rig.Machine {
	source, archive := filepath.Join(m.Root, "released"), filepath.Join(m.Root, "released.tar")
	if _, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"git", "archive", "--prefix=released/", "-o", archive, firstRelease}, Dir: rig.Module()}); err != nil {
		t.Skip("this copy of the source has no history to build the release from: ", err)
	}
	m.Program("tar", "-xf", archive, "-C", m.Root)
	old := m.In(m.Dir)
	old.Root = source
	rig.Build(t, source, old.Bin("jig"))
	old.Setenv("PATH", filepath.Dir(old.Bin("jig"))+string(os.PathListSeparator)+filepath.Dir(m.Bin("jig")))
	return old
}

func TestThisJigAndTheLastReleaseSayWhenTheyMeet(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	old := released(t, m)
	for _, pair := range []struct {
		host, guest *rig.Machine
		news        string
	}{{old, m, "is older than this one"}, {m, old, "is newer than this one"}} {
		window := daemon(pair.host)
		pair.guest.Open(120, 35, "jig").Await(pair.news, "[exit 1]")
		status := pair.guest.Run("", "daemon", "status")
		contains(t, fmt.Sprint(status.Code, " ", status.Text()), "0 running")
		equal(t, "a word of the older daemon", strings.Contains(string(status.Stderr), pair.news), pair.host == old)

		// Agents go on asking through an upgrade, or a step back.
		app := pair.host.App(120, 35)
		reply := pair.guest.Ask(t.Context(), m.Bash("git push origin HEAD:upgraded"))
		app.Press("2")
		app.Await("git push origin HEAD:upgraded")
		app.Answer("y")
		equal(t, "the decision", reply().Decision, "allow")
		app.Close()

		pair.guest.Jig("daemon", "stop")
		window.Await("[exit 0]")
		testkit.Eventually(t, func() error {
			if got := m.Run("", "daemon", "status").Text(); got != "not running" {
				return fmt.Errorf("the daemon is %s", got)
			}
			return nil
		})
	}
}
