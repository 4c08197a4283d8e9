package witness

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// call is the kernel's seccomp_notif: a system call that waits for an answer.
type call struct {
	id     uint64
	pid    uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// decoder reads what calls would change, from their caller's memory and folders.
type decoder struct {
	call
	buffer [unix.PathMax]byte
}

// changes is empty for a call that changes nothing, or is bound to fail.
func (d *decoder) changes(t trap) []Change {
	found, err := d.decode(t)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EFAULT) {
		return nil
	}
	if err != nil {
		return []Change{{Op: Unknown}}
	}
	return found
}

func (d *decoder) decode(t trap) ([]Change, error) {
	switch t.op {
	case Unknown, Listen:
		return []Change{{Op: t.op}}, nil
	case Place:
		return d.placing(t)
	}
	if t.number == unix.SYS_OPENAT2 { // its flags are in memory, which the filter cannot read
		how, err := d.read(d.args[2], 8)
		if err != nil || binary.NativeEndian.Uint64(how)&writeFlags == 0 {
			return nil, err
		}
	}
	path, _, err := d.resolve(t.to, t.op != Remove)
	return []Change{{Op: t.op, Path: path}}, err
}

func (d *decoder) placing(t trap) ([]Change, error) {
	replaces, follow := t.moves, false
	switch flags := d.args[4]; t.number {
	case unix.SYS_RENAMEAT2:
		if flags&unix.RENAME_EXCHANGE != 0 {
			return []Change{{Op: Unknown}}, nil
		}
		replaces = flags&unix.RENAME_NOREPLACE == 0
	case unix.SYS_LINKAT:
		follow = flags&(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0
	}
	to, exists, err := d.resolve(t.to, false)
	if err != nil || exists && !replaces {
		return nil, err
	}
	if t.from == nil {
		return []Change{{Op: Place, Path: to}}, nil
	}
	source := Change{Op: Alias}
	if t.moves {
		source.Op = Remove
	}
	source.Path, _, err = d.resolve(*t.from, follow)
	return []Change{source, {Op: Place, Path: to, From: source.Path}}, err
}

func (d *decoder) read(address uint64, size int) ([]byte, error) {
	local := unix.Iovec{Base: &d.buffer[0]}
	local.SetLen(size)
	n, err := unix.ProcessVMReadv(int(d.pid), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err == nil && n < size {
		err = unix.EFAULT
	}
	return d.buffer[:size], err
}

// text reads a string in pieces that cross no page, since the next page may not be there.
func (d *decoder) text(address uint64) (text string, err error) {
	const piece = 256
	for len(text) < unix.PathMax {
		data, err := d.read(address, int(piece-address%piece))
		if err != nil {
			return "", err
		}
		data, _, ended := bytes.Cut(data, []byte{0})
		if text += string(data); ended {
			return text, nil
		}
		address += uint64(len(data))
	}
	return "", unix.ENAMETOOLONG
}

// resolve finds where a name leads for the caller, who has other mounts and
// descriptors than this process. follow says whether a link at its end counts.
func (d *decoder) resolve(n name, follow bool) (path string, exists bool, err error) {
	caller := "/proc/" + strconv.Itoa(int(d.pid))
	from := caller + "/cwd"
	if n.dir != none && int32(d.args[n.dir]) != unix.AT_FDCWD {
		from = caller + "/fd/" + strconv.Itoa(int(int32(d.args[n.dir])))
	}
	if n.path != none {
		if path, err = d.text(d.args[n.path]); err != nil {
			return "", false, err
		}
	}
	const mostLinks = 40
	for range mostLinks {
		folder, base := filepath.Split(strings.TrimRight(seenBy(caller, from, path), "/"))
		folder, target, exists, err := d.look(folder, base)
		if err != nil || target == "" || !follow {
			return filepath.Join(folder, base), exists, err
		}
		from, path = caller+"/root"+folder, target
	}
	return "", false, unix.ELOOP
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

// look returns a folder's real path, and the target of a name in it if that is a link.
func (d *decoder) look(folder, base string) (realPath, target string, exists bool, err error) {
	fd, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", "", false, err
	}
	defer func() { _ = unix.Close(fd) }()
	if realPath, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)); err != nil {
		return "", "", false, err
	}
	n, notLink := unix.Readlinkat(fd, base, d.buffer[:])
	return realPath, string(d.buffer[:max(n, 0)]), !errors.Is(notLink, unix.ENOENT), nil
}
