package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans does nothing: on macOS every orphan goes to launchd.
func adoptOrphans() {}

// Children is empty, since no orphan is adopted.
func Children() map[int][]int { return nil }

func parent(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}

// Arguments returns a process's arguments, or nil where they cannot be read.
func Arguments(pid int) []string {
	arguments, _ := startedWith(pid)
	return arguments
}

// Environment returns the variables that a process started with, or nil where they cannot be read.
func Environment(pid int) []string {
	_, variables := startedWith(pid)
	return variables
}

func startedWith(pid int) (arguments, variables []string) {
	// The layout is a count, the program's path, padding, the arguments, then the variables.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(words), int(binary.NativeEndian.Uint32(raw)))
	return words[:count:count], words[count:]
}
