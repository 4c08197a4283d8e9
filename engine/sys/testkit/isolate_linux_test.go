package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/engine/sys/proc"
)

// sampleVariable makes the test binary a small test package of its own.
const sampleVariable = "JIG_TEST_SAMPLE"

type sample func() int

func (s sample) Run() int { return s() }

var samples = map[string]sample{
	"fails": func() int { return 3 },
	"leaks": func() int { return shell("setsid sleep 612 >/dev/null 2>&1 &") },
	"orphans": func() int {
		return shell("pid=$(true & echo $!); while [ -e /proc/$pid ]; do sleep 0.01; done")
	},
	"waits": func() int { return shell("echo ready; exec sleep 600") },
	"looks": func() int {
		fmt.Print(proc.Arguments(os.Getppid())[0], " ", os.Getppid(), " ", syscall.Getpgrp() == os.Getpid())
		return 0
	},
}

func shell(line string) int {
	cmd := exec.Command("sh", "-c", line)
	cmd.Stdout = os.Stdout
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func TestMain(m *testing.M) {
	run := samples[os.Getenv(sampleVariable)]
	if run == nil {
		Main(m)
	}
	exitGrace = 300 * time.Millisecond
	// A sample is below this package's init already, and is to have its own.
	if len(os.Args) == 2 && os.Args[1] == "outermost" {
		os.Args = os.Args[:1]
		os.Exit(startInit(nil))
	}
	Main(run)
}

func sampleCommand(name string) proc.Cmd {
	return proc.Cmd{Argv: []string{os.Args[0], "outermost"}, Env: append(proc.BaseEnv(), sampleVariable+"="+name)}
}

func TestTheTestsRunBelowAnInitOfTheirOwn(t *testing.T) {
	if exec.Command("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "true").Run() != nil {
		Skip(t, "this system allows no pid namespace")
	}
	res, err := proc.Run(t.Context(), sampleCommand("looks"))
	Must(t, err)
	Equal(t, "the parent, its id, and whether the tests lead their group", res.Text(), initName+" 1 true")
}

func TestARunEndsAsItsTestsDoUnlessTheyLeaveAProcess(t *testing.T) {
	for name, want := range map[string]int{"fails": 3, "orphans": 0, "leaks": 1} {
		res, _ := proc.Run(t.Context(), sampleCommand(name))
		Equal(t, name, res.Code, want)
		Equal(t, name+" names a process", strings.Contains(res.Text(), `["sleep" "612"]`), name == "leaks")
	}
	Equal(t, "what is left", descendants(), nil)
}

func TestInterruptingARunEndsAllOfIt(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		out, in, err := os.Pipe()
		Must(t, err)
		run, err := proc.Attach(sampleCommand("waits"), proc.Streams{Out: in})
		Must(t, err)
		Must(t, in.Close())
		_, err = fmt.Fscanln(out, new(string))
		Must(t, err)
		Must(t, proc.Signal(run.Pid(), sig))
		Equal(t, "the exit code", run.Wait(), 128+int(sig))
		Equal(t, "what is left", descendants(), nil)
		Must(t, out.Close())
	}
}
