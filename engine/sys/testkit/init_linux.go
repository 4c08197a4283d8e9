package testkit

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/proc"
)

// exitGrace is how long a process that the last test told to end has to do so.
var exitGrace = 10 * time.Second

// runInit runs the tests, collects their orphans, and ends whatever outlives them.
func runInit(argv []string) int {
	if setUp() != nil {
		return codeRefused
	}
	code, err := runSelf(argv, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, proc.SignalGroup)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	// A run that failed may have had no chance to clean up.
	if code == 0 && !awaitChildless(exitGrace, func() {}) {
		fmt.Println("FAIL: the tests left processes behind:")
		for _, pid := range descendants() {
			dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
			fmt.Printf("\t%q in %s\n", proc.Arguments(pid), dir)
		}
		code = 1
	}
	awaitChildless(exitGrace, func() {
		for _, pid := range descendants() {
			_ = proc.Signal(pid, syscall.SIGKILL)
		}
	})
	return code
}

func setUp() error {
	// With no pid namespace, this still brings the orphans here.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	if os.Getpid() == 1 {
		// First, or the new /proc would cover the machine's too.
		if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
			return err
		}
		if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
			return err
		}
	}
	if Granted(Offline) {
		if err := raiseLoopback(); err != nil {
			return err
		}
	}
	if !Granted(MayMount) {
		_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// awaitChildless collects children until there are none, and reports whether
// that came in time. It calls meanwhile for as long as some still run.
func awaitChildless(patience time.Duration, meanwhile func()) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return true
		}
		if pid == 0 {
			meanwhile()
			time.Sleep(10 * time.Millisecond)
		}
	}
	return false
}

func descendants() []int {
	children := proc.Children()
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
