// Package witness tells this process of each file that a program is about to
// change, and lets it refuse. No file records who wrote it, so this is the only
// way in which an unprivileged process can tell a command's writes from a person's.
//
// It uses seccomp's notifications, on Linux 5.19 or later. A program that races
// its own calls can pass it by, so it is no boundary: the sandbox's mounts are.
package witness

import (
	"os"
	"strconv"
)

// Op is a kind of change.
type Op uint8

const (
	// Write opens the file at Path for writing, and may make it.
	Write Op = iota
	// Place puts at Path what is at From, or else a new link or special file.
	Place
	// Remove takes Path away. An empty folder's removal is never reported.
	Remove
	// Alias gives the file at Path a second name.
	Alias
	// Chmod changes Path's mode.
	Chmod
	// Unknown is a call whose effect on files cannot be followed.
	Unknown
	// Listen asks for a seccomp listener. It fails, since Linux allows a process only one.
	Listen
)

// Change is what a program waits to do. Its paths are real ones.
type Change struct {
	Op         Op
	Path, From string
	// Pid is the thread that waits.
	Pid int
}

// Confined reports whether the caller has other mounts than this process. One that
// does not, such as the program that sets a sandbox up, makes no change of a command's.
func (c Change) Confined() bool {
	ours, _ := os.Readlink("/proc/self/ns/mnt")
	theirs, err := os.Readlink("/proc/" + strconv.Itoa(c.Pid) + "/ns/mnt")
	return err != nil || theirs != ours
}
