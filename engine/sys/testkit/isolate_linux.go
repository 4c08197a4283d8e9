package testkit

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"jig/engine/sys/proc"
)

// The test binary runs three times: `go test` starts it, that one starts an
// init in new namespaces, and the init starts the one that runs the tests.
const (
	// initName is the init's first argument. The second is the options that it
	// is to provide, and the rest is the tests' command line.
	initName = "jig-test-init"
	// codeRefused is the init's exit code when it could not set the namespaces up.
	codeRefused = 125
)

// isolate returns only in a process that is below an init. That includes the
// test binary when a test or the fuzzer starts it again, with any environment.
func isolate(options []Option) {
	// Capabilities and the signal at a parent's death belong to a thread.
	runtime.LockOSThread()
	if os.Args[0] == initName {
		granted = os.Args[1]
		os.Exit(runInit(os.Args[2:]))
	}
	for argv := range proc.Lineage(os.Getppid()) {
		if len(argv) > 0 && argv[0] == initName {
			runtime.UnlockOSThread()
			return
		}
	}
	os.Exit(startInit(options))
}

// startInit uses the best namespaces that the system allows, down to none.
func startInit(options []Option) int {
	const pids, user = unix.CLONE_NEWPID | unix.CLONE_NEWNS, unix.CLONE_NEWUSER
	choices := []uintptr{pids, user | pids, 0}
	if len(options) > 0 {
		wanted := uintptr(user | unix.CLONE_NEWNS)
		if slices.Contains(options, Offline) {
			wanted |= unix.CLONE_NEWNET
		}
		// A container that masks parts of /proc allows no second one.
		choices = slices.Insert(choices, 0, wanted|pids, wanted)
	}
	var err error
	for i, flags := range choices {
		if i == 2 {
			options = nil
		}
		args := append([]string{initName, strings.Trim(fmt.Sprint(options), "[]")}, os.Args...)
		var code int
		code, err = runSelf(args, namespaces(flags, options), proc.Signal)
		if err == nil && code != codeRefused {
			return code
		}
	}
	fmt.Fprintln(os.Stderr, "the tests could not be started:", err)
	return 1
}

func namespaces(flags uintptr, options []Option) *syscall.SysProcAttr {
	// A process group reaches across pid namespaces, so the init leaves ours.
	attr := &syscall.SysProcAttr{Cloneflags: flags, Setsid: true, Pdeathsig: syscall.SIGKILL}
	if flags&unix.CLONE_NEWUSER == 0 {
		return attr
	}
	uid, gid := os.Getuid(), os.Getgid()
	if slices.Contains(options, Offline) {
		uid, gid = cmp.Or(uid, 1000), cmp.Or(gid, 1000)
	}
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getgid(), Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	return attr
}

// runSelf runs the test binary, passes ctrl+c and the like on to it, and
// returns its exit code.
func runSelf(args []string, attr *syscall.SysProcAttr, send func(int, syscall.Signal) error) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := &exec.Cmd{
		Path: self, Args: args, Env: append(proc.Without(os.Environ(), grantedVariable), grantedVariable+"="+granted),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: attr,
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	exited := make(chan int)
	go func() { exited <- proc.ReapUntil(cmd.Process.Pid) }()
	for {
		select {
		case code := <-exited:
			return code, nil
		case sig := <-signals:
			_ = send(cmd.Process.Pid, sig.(syscall.Signal))
		}
	}
}
