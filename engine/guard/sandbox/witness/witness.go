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

	"golang.org/x/sys/unix"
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
	// Nest makes a mount namespace, in which a path may lead elsewhere than it seems to.
	Nest
	// Unknown is a call whose effect on files cannot be followed.
	Unknown
	// Listen asks for a seccomp listener. It fails, since Linux allows a process only one.
	Listen
)

// Change is what a program waits to do. Its paths are real ones.
type Change struct {
	Op         Op
	Path, From string
	// Folder is the one that holds Path for the caller.
	Folder Inode
	// Pid is the thread that waits.
	Pid int
}

// Inode tells one file from another, by whatever path it is reached.
type Inode struct{ Device, Number uint64 }

// InodeAt is zero for what is absent, and follows no link at the end.
func InodeAt(path string) Inode {
	var info unix.Stat_t
	_ = unix.Lstat(path, &info)
	return inodeOf(info)
}

func inodeOf(info unix.Stat_t) Inode {
	return Inode{uint64(info.Dev), info.Ino} //nolint:unconvert // its type differs between systems
}

// Covered reports whether the caller finds another file at Path than this process does.
func (c Change) Covered() bool {
	return InodeAt("/proc/"+strconv.Itoa(c.Pid)+"/root"+c.Path) != InodeAt(c.Path)
}

// Confined reports whether the caller has other mounts than this process. One that
// does not, such as the program that sets a sandbox up, makes no change of a command's.
func (c Change) Confined() bool {
	ours, _ := os.Readlink("/proc/self/ns/mnt")
	theirs, err := os.Readlink("/proc/" + strconv.Itoa(c.Pid) + "/ns/mnt")
	return err != nil || theirs != ours
}
