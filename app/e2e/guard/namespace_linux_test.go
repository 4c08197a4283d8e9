package guard

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// inNestedPids runs a shell line in a pid namespace that shares the machine's
// files, as a development container does. The namespace lasts until the test ends.
func inNestedPids(t *testing.T, m *rig.Machine, line string) {
	unshare := []string{testkit.Need(t, "unshare", "install util-linux"), "--map-current-user", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if _, err := proc.Run(t.Context(), proc.Cmd{Argv: append(unshare, "true")}); err != nil {
		testkit.Skip(t, "this system allows no pid namespace")
	}
	ctx, end := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = proc.Run(ctx, proc.Cmd{Argv: append(unshare, "sh", "-c", line+"; sleep 600"), Dir: m.Dir, Env: m.Env})
	}()
	t.Cleanup(func() {
		end()
		<-ended
	})
}

// onlyFile returns the one file that a pattern matches.
func onlyFile(t *testing.T, pattern string) string {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) != 1 {
		t.Fatalf("%s matches %q", pattern, files)
	}
	return files[0]
}

func TestKillingAWorkerInAnotherPidNamespaceEndsOnlyThatWorker(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		inNestedPids(t, m, "jig spawn api -- cat")
		m.Await("api", "running")
		bystander, err := proc.Detach(proc.Cmd{Argv: []string{"sleep", "600"}})
		testkit.Must(t, err)
		// Which process has the keeper's id out here is chance, so the test decides it.
		log := onlyFile(t, m.State("events", "*", "events.jsonl"))
		m.AwaitFile(log, `"type":"terminal"`)
		testkit.Write(t, log, regexp.MustCompile(`"pid":\d+`).ReplaceAllString(testkit.Read(t, log), fmt.Sprint(`"pid":`, bystander.Pid())))

		res := m.Run("", "kill", "api")
		testkit.Must(t, proc.Signal(bystander.Pid(), syscall.SIGKILL))
		testkit.Equal(t, "the signal that ended the bystander", syscall.Signal(bystander.Wait()-128), syscall.SIGKILL)
		testkit.Equal(t, "the exit code of kill", res.Code, 0)
		testkit.Equal(t, "the note", m.Await("api", "exited").Note, "stopped")
	})
}

func TestAWorkerStopsThroughItsKeepersSocketOrItsTerminalAlone(t *testing.T) {
	rig.EachMux(t, func(t *testing.T, m *rig.Machine) {
		m.Sleeper("api")
		testkit.Must(t, os.Remove(onlyFile(t, m.State("terminals", "*.stop"))))
		m.Jig("kill", "api")
		testkit.Equal(t, "the note with no socket", m.Await("api", "exited").Note, "stopped")

		m.Jig("resume", "api")
		log := onlyFile(t, m.State("events", "*", "events.jsonl"))
		testkit.Write(t, log, strings.ReplaceAll(testkit.Read(t, log), `"mux":"`, `"mux":"lost-`))
		m.Jig("kill", "api")
		testkit.Equal(t, "the note with no terminal", m.Await("api", "exited").Note, "stopped")
		left, _ := filepath.Glob(m.State("terminals", "*.stop"))
		testkit.Equal(t, "sockets left", len(left), 0)
	})
}

func TestASandboxedCommandCannotReachAKeepersSocket(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sleeper("other")
	look := filepath.Join(m.Root, "tmp", "look.sh")
	testkit.Write(t, look, "if [ -S "+proc.Quote(onlyFile(t, m.State("terminals", "*.stop")))+" ]; then echo reached; else echo hidden; fi\n")
	testkit.Equal(t, "outside the sandbox", m.Program("sh", look), "reached")
	testkit.Equal(t, "inside it", inWorker(m)("sh $TMPDIR/look.sh").Text(), "hidden")
}

func TestTheDaemonsPidIsShownAsItIsInThisNamespace(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	inNestedPids(t, m, "jig daemon start")
	m.AwaitFile(m.State("daemon.pid"), "\n")
	pid := rig.DaemonPid(t, m)
	testkit.Equal(t, "the process with that id", strings.Join(proc.Arguments(pid), " "), "jig daemon start")
	testkit.Contains(t, m.Jig("daemon", "status", "--json"), strconv.Itoa(pid))
	m.Refuses(1, fmt.Sprintf("(pid %d)", pid), "daemon", "start")
	testkit.Must(t, proc.Signal(pid, syscall.SIGSTOP))
	testkit.Contains(t, m.Run("", "daemon", "status").Text(), fmt.Sprintf("`kill -9 %d`", pid))
}
