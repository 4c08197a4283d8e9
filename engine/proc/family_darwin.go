package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// AdoptOrphans does nothing: on macOS every orphan goes to launchd.
func AdoptOrphans() {}

func parent(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}

func arguments(pid int) []string {
	// The layout is a count, the program's path, padding, then the arguments.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))]
}
