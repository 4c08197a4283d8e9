package witness

import (
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// name says which arguments of a system call name a file: a folder's
// descriptor, and a path that is relative to it.
type name struct{ dir, path int }

// none stands for an argument that a call lacks.
const none = -1

// trap is a system call to hear of.
type trap struct {
	number uint32
	op     Op
	// to is the file that it changes, and from the one that it moves or links there.
	to   name
	from *name
	// moves is set if from goes away, and a file at to is replaced.
	moves bool
	// only, if set, is a test that the call's arguments must pass.
	only *test
}

// test compares the low half of an argument with a value. It passes if they
// share a bit or, with differs, unless they are equal.
type test struct {
	arg     int
	value   uint32
	differs bool
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// pollingRing is the size of the io_uring through which Node only polls.
const pollingRing = 256

// traps leaves out mkdir and rmdir. An empty folder does nothing, and a signal
// can fail a waiting call with EINTR, which few programs expect of those two.
func traps() []trap {
	return append(nativeTraps(), []trap{
		{number: unix.SYS_OPENAT, op: Write, to: name{0, 1}, only: &test{arg: 2, value: writeFlags}},
		{number: unix.SYS_OPENAT2, op: Write, to: name{0, 1}},
		{number: unix.SYS_TRUNCATE, op: Write, to: name{none, 0}},
		{number: sysRenameat, op: Place, to: name{2, 3}, from: &name{0, 1}, moves: true},
		{number: unix.SYS_RENAMEAT2, op: Place, to: name{2, 3}, from: &name{0, 1}, moves: true},
		{number: unix.SYS_LINKAT, op: Place, to: name{2, 3}, from: &name{0, 1}},
		{number: unix.SYS_SYMLINKAT, op: Place, to: name{1, 2}},
		{number: unix.SYS_MKNODAT, op: Place, to: name{0, 1}},
		{number: unix.SYS_UNLINKAT, op: Remove, to: name{0, 1}, only: &test{arg: 2, value: unix.AT_REMOVEDIR, differs: true}},
		{number: unix.SYS_FCHMOD, op: Chmod, to: name{0, none}},
		{number: unix.SYS_FCHMODAT, op: Chmod, to: name{0, 1}},
		{number: unix.SYS_FCHMODAT2, op: Chmod, to: name{0, 1}},
		{number: unix.SYS_CLONE, op: Nest, only: &test{arg: 0, value: unix.CLONE_NEWNS}},
		{number: unix.SYS_UNSHARE, op: Nest, only: &test{arg: 0, value: unix.CLONE_NEWNS}},
		{number: unix.SYS_IO_URING_SETUP, op: Unknown, only: &test{arg: 0, value: pollingRing, differs: true}},
		{number: unix.SYS_SECCOMP, op: Listen, only: &test{arg: 1, value: unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}},
	}...)
}

// architecture is how seccomp names this machine's calls, or 0 where traps does not list them.
func architecture() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	}
	return 0
}

// filter compiles the traps. It leaves out those for Remove and Chmod, unless also has them.
func filter(also []Op) []unix.SockFilter {
	const numberAt, architectureAt, argumentsAt = 0, 4, 16
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	skip := func(compare uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | compare, K: value, Jt: ifTrue, Jf: ifFalse}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}

	// A 32-bit program's calls have other numbers, so only its start is reported, as Unknown.
	foreign := []unix.SockFilter{load(numberAt), skip(unix.BPF_JEQ, sysSetTLS32, 0, 1), notify, allow}
	program := slices.Concat(
		[]unix.SockFilter{load(architectureAt), skip(unix.BPF_JEQ, architecture(), uint8(len(foreign)), 0)},
		foreign, []unix.SockFilter{load(numberAt)})
	for _, t := range traps() {
		if (t.op == Remove || t.op == Chmod) && !slices.Contains(also, t.op) {
			continue
		}
		body := []unix.SockFilter{notify}
		if t.only != nil {
			check := skip(unix.BPF_JSET, t.only.value, 0, 1)
			if t.only.differs {
				check = skip(unix.BPF_JEQ, t.only.value, 1, 0)
			}
			body = []unix.SockFilter{load(argumentsAt + 8*t.only.arg), check, notify, allow}
		}
		program = append(append(program, skip(unix.BPF_JEQ, t.number, 0, uint8(len(body)))), body...)
	}
	return append(program, allow)
}
