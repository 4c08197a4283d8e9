package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/proc"
)

const (
	provider = "bubblewrap"
	startFix = "allow it unprivileged user namespaces, as `jig docs sandbox` describes"
	statusFD = 3
	// guardsAbsent says whether a rule holds for a path that does not exist yet.
	guardsAbsent = false
)

func (s Spec) bubblewrap() (string, error) {
	path, err := s.trusted("bwrap")
	if err != nil {
		return "", fmt.Errorf("%w; install the package bubblewrap (apt, dnf, pacman)", err)
	}
	return path, nil
}

func (s Spec) emptySandbox() ([]string, error) {
	path, err := s.bubblewrap()
	return slices.Concat([]string{path}, isolation, []string{"--"}), err
}

// restricted calls start on a thread that is then thrown away, having given up
// what the programs that it starts must not inherit.
func restricted(start func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // Go never ends its first thread
			defer runtime.UnlockOSThread()
			restricted(start)
			return
		}
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		// bubblewrap refuses to run with capabilities that it did not expect.
		_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
		// Abstract sockets, such as X11's, have no path to hide. Linux 6.12 can close them.
		attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
		if fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0); errno == 0 {
			_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0)
			_ = unix.Close(int(fd))
		}
		start()
	}()
	<-done
}

// addCopies puts copies in place of the files that a command could not use as they are.
func (l *layout) addCopies() {
	l.adoptSSHConfig()
	l.addDrafts()
}

// arguments returns bubblewrap's whole command line, and its own environment.
func (l *layout) arguments(c Command) (argv, env []string, err error) {
	path, err := l.bubblewrap()
	if err != nil {
		return nil, nil, err
	}
	mounts, err := l.mounts()
	argv = slices.Concat(c.Around, []string{path, "--json-status-fd", strconv.Itoa(statusFD)}, mounts)
	env = []string{}
	for _, entry := range c.Env {
		// The loader would obey these before there is a sandbox.
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "LD_") || name == "GCONV_PATH" {
			argv = append(argv, "--setenv", name, value)
		} else {
			env = append(env, entry)
		}
	}
	if c.Dir != "" {
		argv = append(argv, "--chdir", c.Dir)
	}
	if l.confinesNetwork() {
		argv = append(argv, "--unshare-net")
	}
	argv = append(argv, "--")
	if l.needsProxy() {
		argv = append(argv, l.Self, InsideCommand, "listen")
		for _, port := range l.Config.Network.Localhost {
			argv = append(argv, strconv.Itoa(port))
		}
		argv = append(argv, "--")
	}
	return append(argv, c.Argv...), env, err
}

// adoptSSHConfig shows a run with credentials its own copies of the machine's
// ssh config. In a user namespace root's files are nobody's, and ssh refuses them.
func (l *layout) adoptSSHConfig() {
	const dir = "/etc/ssh/ssh_config.d"
	if len(l.Reveal)+len(l.PassEnv) == 0 || l.UnlockGuarded {
		return
	}
	for _, entry := range firstEntries(dir, 16) {
		p := l.disk.find(filepath.Join(dir, entry.Name()))
		if text, err := readIn(filepath.Split(p.path)); err == nil && !owned(p.path) && l.at(p.path).kind == system {
			if standIn, err := l.standIn(string(text)); err == nil {
				l.rules = append(l.rules, rule{place: p, kind: overlay, standIn: standIn})
			}
		}
	}
}

func (l *layout) start(ctx context.Context, c Command, gateway *proxy.Proxy, w *witnessed) (confined, error) {
	argv, env, err := l.arguments(c)
	if err != nil {
		return confined{}, err
	}
	status, report, err := os.Pipe()
	if err != nil {
		return confined{}, err
	}
	files := []*os.File{report}
	if l.needsProxy() {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return confined{}, errors.Join(err, status.Close(), report.Close())
		}
		files = append(files, os.NewFile(uintptr(pair[1]), "listeners"))
		go receiveListeners(pair[0], gateway)
	}
	var process *proc.Process
	streams := proc.Streams{In: c.Stdin, Out: c.Stdout, Err: c.Stderr}
	restricted(func() {
		if err = w.install(ctx); err == nil {
			process, err = proc.Attach(proc.Cmd{Argv: argv, Dir: c.Dir, Env: env}, streams, files...)
		}
	})
	for _, f := range files {
		_ = f.Close()
	}
	if err != nil {
		return confined{}, errors.Join(err, status.Close())
	}
	// bubblewrap reports an exit code only for a program that it did start.
	var state struct {
		Child int  `json:"child-pid"`
		Code  *int `json:"exit-code"`
	}
	reports := json.NewDecoder(status)
	_ = reports.Decode(&state)
	return confined{state.Child, func() (int, error) {
		defer status.Close()
		code := process.Wait()
		if code < 128 && (reports.Decode(&state) != nil || state.Code == nil) {
			return code, errNotStarted
		}
		return code, nil
	}}, nil
}

// receiveListeners serves, from outside, the ports that Inside opened in the
// command's network. The first is the proxy's.
func receiveListeners(fd int, gateway *proxy.Proxy) {
	defer func() { _ = unix.Close(fd) }()
	serve := gateway.Serve
	for {
		control := make([]byte, unix.CmsgSpace(4))
		_, n, _, _, err := unix.Recvmsg(fd, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		messages, _ := unix.ParseSocketControlMessage(control[:max(n, 0)])
		if err != nil || len(messages) != 1 {
			return
		}
		fds, _ := unix.ParseUnixRights(&messages[0])
		for _, received := range fds {
			f := os.NewFile(uintptr(received), "listener")
			if listener, err := net.FileListener(f); err == nil {
				go serve(listener)
			}
			_ = f.Close()
		}
		serve = gateway.Forward
	}
}
