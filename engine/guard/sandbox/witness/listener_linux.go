package witness

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"jig/engine/sys/proc"
)

// Judge says whether a change may go ahead. If not, its call fails as on a read-only mount.
// It is called for one change at a time, and holds up the others meanwhile.
type Judge func(Change) (allowed bool)

// Listener answers the calls of one thread, and of every program that descends from it.
//
// With no listener they would all fail. So a program that outlives this process,
// or Close, is left to an heir, which lives as long as the last such program.
type Listener struct {
	file *os.File
	// Closing stop ends the answering, which then closes stopped.
	stop    *os.File
	stopped chan struct{}
	heir    Heir
	// will is read by the heir, if it has been started. A line dismisses it.
	will *os.File
}

// Heir is a program that calls Inherit, and the file that it gets as its input.
type Heir struct {
	Cmd   proc.Cmd
	Input string
}

// Install starts to listen to this thread. It must be locked, have no_new_privs,
// and end once it has started its program. Remove and Chmod slow many programs
// down, so unlink and chmod are reported only if also names them.
func Install(judge Judge, heir Heir, also ...Op) (*Listener, error) {
	if self, _ := os.Readlink("/proc/self"); architecture() == 0 || self != strconv.Itoa(os.Getpid()) {
		return nil, errors.ErrUnsupported
	}
	stopping, stop, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	instructions := filter(also)
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil, errors.Join(errno, stopping.Close(), stop.Close())
	}
	// From Linux 6.6, caller and listener can take turns on one core, which is much quicker.
	_ = unix.IoctlSetInt(int(fd), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	l := &Listener{file: os.NewFile(fd, "seccomp"), stop: stop, stopped: make(chan struct{}), heir: heir}
	go func() {
		defer close(l.stopped)
		defer stopping.Close()
		answer(int(fd), int(stopping.Fd()), judge)
	}()
	return l, nil
}

// answer returns when no caller is left, or stop can be read.
func answer(fd, stop int, judge Judge) {
	known, d := traps(), &decoder{}
	for {
		ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}, {Fd: int32(stop), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, -1)
		if ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 || ready[1].Revents != 0 {
			return
		}
		if d.call = (call{}); ready[0].Revents&unix.POLLIN == 0 || ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, &d.call) != nil {
			continue
		}
		reply := struct {
			id    uint64
			_     int64
			errno int32
			flags uint32
		}{id: d.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for _, change := range d.changes(known) {
			// A caller that was killed cannot be read, but changes nothing.
			killed := change.Op == Unknown && ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &d.id) != nil
			if change.Pid = int(d.pid); killed || !judge(change) {
				reply.errno, reply.flags = -int32(refusal(change.Op)), 0
				break
			}
		}
		_ = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply) // else the caller was killed
	}
}

// refusal is the error that a read-only mount would give. A program that cannot link across mounts copies instead.
func refusal(op Op) unix.Errno {
	if op == Alias {
		return unix.EXDEV
	}
	return unix.EROFS
}

// ioctl tries again after a signal, which Go's runtime sends at any time.
func ioctl[T any](fd int, request uintptr, argument *T) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument))); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// standBy becomes the heir if the will ends with no line. Descriptors 3 to 6 are the
// listener, the will, the input, and the program, which an upgrade may remove meanwhile.
const standBy = `trap '' HUP INT TERM
{
	read -r _ <&4 && exit
	[ -x "$1" ] || { shift; set -- /proc/self/fd/6 "$@"; }
	exec "$@" <&5 4<&- 5<&-
} &`

// Insure has the heir stand by, in case this process is killed. Until it is
// needed it is only a shell, and no child of ours, so a kill of our tree misses it.
func (l *Listener) Insure() error {
	if l.will != nil {
		return nil
	}
	input, err := os.Open(l.heir.Input)
	if err != nil {
		return err
	}
	defer input.Close()
	program, err := os.Open(l.heir.Cmd.Argv[0])
	if err != nil {
		return err
	}
	defer program.Close()
	reads, will, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reads.Close()
	cmd := l.heir.Cmd
	cmd.Argv = append([]string{"/bin/sh", "-c", standBy, "jig"}, cmd.Argv...)
	shell, err := proc.Attach(cmd, proc.Streams{}, l.file, reads, input, program)
	if err != nil {
		return errors.Join(err, will.Close())
	}
	if code := shell.Wait(); code != 0 {
		return errors.Join(fmt.Errorf("sh exited with %d", code), will.Close())
	}
	l.will = will
	return nil
}

// Close ends the judge's part. It fails if programs are left that it could not hand over.
func (l *Listener) Close() (err error) {
	_ = l.stop.Close()
	<-l.stopped
	state := []unix.PollFd{{Fd: int32(l.file.Fd())}}
	_, _ = unix.Poll(state, 0)
	if state[0].Revents&unix.POLLHUP == 0 {
		err = l.Insure()
	} else if l.will != nil {
		_, _ = fmt.Fprintln(l.will)
	}
	_, _ = l.will.Close(), l.file.Close()
	return err
}

// Inherit answers for the programs that a Listener has left, until they have
// all ended. They cannot write without it, so it ignores a request to end sooner.
func Inherit(judge Judge) {
	const inherited = 3
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM)
	runtime.GOMAXPROCS(1)
	unix.CloseOnExec(inherited)
	answer(inherited, none, judge)
}
