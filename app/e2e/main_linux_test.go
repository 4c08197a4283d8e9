package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"jig/app/e2e/rig"
)

const inNamespace = "JIG_TEST_IN_NAMESPACE"

// TestMain runs the tests as an ordinary user in a network namespace that has
// only loopback, so that a real agent can reach nothing but the scripted model.
func TestMain(m *testing.M) {
	if os.Getenv(inNamespace) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		offline = true
		os.Exit(rig.Main(m))
	}
	// Some systems have no such namespaces, and some give them no rights.
	if isolated("-test.run=^$").Run() != nil {
		os.Exit(rig.Main(m))
	}
	tests := isolated(os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := tests.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(tests.ProcessState.ExitCode())
}

func isolated(args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Env = append(os.Environ(), inNamespace+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: cmp.Or(os.Getuid(), 1000), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: cmp.Or(os.Getgid(), 1000), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
	return cmd
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err == nil {
		defer func() { _ = unix.Close(fd) }()
		request, _ := unix.NewIfreq("lo")
		request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
		err = unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
	}
	return err
}
