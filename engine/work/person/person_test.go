package person_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/person"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestTheProcessesOfAnAgentsPollAreNoPersons(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	testkit.Must(t, person.Only(dirs))
	testkit.Write(t, filepath.Join(dirs.State, person.AgentPoll), "sleep 60 & echo $! > child; wait\n")
	poll, err := proc.Detach(proc.Cmd{Argv: []string{"/bin/sh", person.AgentPoll, "id"}, Dir: dirs.State, Env: os.Environ()})
	testkit.Must(t, err)
	defer poll.Wait()
	defer func() { _ = proc.SignalGroup(poll.Pid(), syscall.SIGKILL) }()
	var child int
	testkit.Eventually(t, func() (err error) {
		text, _ := os.ReadFile(filepath.Join(dirs.State, "child"))
		child, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err
	})
	testkit.Refused(t, person.Check(dirs, child), "an agent's watch")
}
