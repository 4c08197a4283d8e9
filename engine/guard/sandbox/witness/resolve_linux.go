package witness

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// entry is a name in a folder.
type entry struct {
	path   string
	folder Inode
	exists bool
	// target is set if it is a link.
	target string
}

func (e entry) change(op Op) Change { return Change{Op: op, Path: e.path, Folder: e.folder} }

func (e entry) gets(from entry) Change {
	return Change{Op: Place, Path: e.path, From: from.path, Folder: e.folder}
}

// resolve finds where a name leads for the caller, who has other mounts and
// descriptors than this process. follow says whether a link at its end counts.
func (d *decoder) resolve(n name, follow bool) (at entry, err error) {
	caller := "/proc/" + strconv.Itoa(int(d.pid))
	from, path := caller+"/cwd", ""
	if n.dir != none && int32(d.args[n.dir]) != unix.AT_FDCWD {
		from = caller + "/fd/" + strconv.Itoa(int(int32(d.args[n.dir])))
	}
	if n.path != none {
		if path, err = d.text(d.args[n.path]); err != nil {
			return at, err
		}
	}
	const mostLinks = 40
	for range mostLinks {
		at, err = d.look(filepath.Split(strings.TrimRight(seenBy(caller, from, path), "/")))
		// A caller can also shut its own entries in /proc, and then the call may well succeed.
		if errors.Is(err, unix.EACCES) && unix.Access(from, unix.F_OK) == nil {
			return at, errShut
		}
		if err != nil || at.target == "" || !follow {
			return at, err
		}
		from, path = caller+"/root"+filepath.Dir(at.path), at.target
	}
	return at, unix.ELOOP
}

// seenBy returns a path by which this process reaches what the caller would.
func seenBy(caller, from, path string) string {
	if !filepath.IsAbs(path) {
		return from + "/" + path
	}
	for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}} {
		if rest, found := strings.CutPrefix(path, own[0]); found {
			return caller + own[1] + rest
		}
	}
	return caller + "/root" + path
}

// look leaves the way to the folder to the kernel, so that no link or ".." is read two ways.
func (d *decoder) look(folder, base string) (entry, error) {
	fd, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return entry{}, err
	}
	defer func() { _ = unix.Close(fd) }()
	var info unix.Stat_t
	folder, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	if err := cmp.Or(err, unix.Fstat(fd, &info)); err != nil {
		return entry{}, err
	}
	n, notLink := unix.Readlinkat(fd, base, d.buffer[:])
	return entry{filepath.Join(folder, base), inodeOf(info), !errors.Is(notLink, unix.ENOENT), string(d.buffer[:max(n, 0)])}, nil
}
