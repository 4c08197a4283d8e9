package soak

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"jig/app/e2e/rig"
)

const inNamespace = "JIG_TEST_IN_NAMESPACE"

// TestMain moves into namespaces of its own, where it may mount a disk that
// nobody else sees, and has no network.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == puppetCommand {
		obey(os.Args[2])
		return
	}
	// Some systems have no such namespaces. The test then skips.
	if os.Getenv(inNamespace) != "" || isolated("-test.run=^$").Run() != nil {
		os.Exit(rig.Main(m))
	}
	tests := isolated(os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	_ = tests.Run()
	os.Exit(tests.ProcessState.ExitCode())
}

func isolated(args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), inNamespace+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: cmp.Or(os.Getuid(), 1000), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: cmp.Or(os.Getgid(), 1000), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
	return cmd
}
