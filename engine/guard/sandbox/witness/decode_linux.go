package witness

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// call is the kernel's seccomp_notif: a system call that waits for an answer.
type call struct {
	id     uint64
	pid    uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// decoder reads what calls would change, from their caller's memory and folders.
type decoder struct {
	call
	buffer [unix.PathMax]byte
}

// errShut stands for a folder that the caller may not enter either.
var errShut = errors.New("a folder on the way is shut")

// changes is empty for a call that changes nothing, or is bound to fail.
func (d *decoder) changes(known []trap) []Change {
	if d.arch != architecture() {
		return []Change{{Op: Unknown}}
	}
	// After an upgrade, an heir may hear of a call that only the older jig knew.
	i := slices.IndexFunc(known, func(t trap) bool { return t.number == d.number })
	if i < 0 {
		return nil
	}
	found, err := d.decode(known[i])
	if err == nil {
		return found
	}
	for _, callFails := range []error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EFAULT, unix.ENAMETOOLONG, errShut} {
		if errors.Is(err, callFails) {
			return nil
		}
	}
	return []Change{{Op: Unknown}}
}

func (d *decoder) decode(t trap) ([]Change, error) {
	switch t.op {
	case Listen:
		if d.args[2] == 0 { // libseccomp passes no filter, to learn whether the kernel knows the flag
			return nil, nil
		}
		return []Change{{Op: Listen}}, nil
	case Nest, Unknown:
		return []Change{{Op: t.op}}, nil
	case Place:
		return d.placing(t)
	case Write:
		return d.writing(t)
	}
	at, err := d.resolve(t.to, t.op != Remove)
	if !at.exists {
		return nil, err
	}
	return []Change{at.change(t.op)}, err
}

func (d *decoder) writing(t trap) ([]Change, error) {
	flags := uint64(unix.O_WRONLY | unix.O_CREAT)
	switch {
	case t.only != nil:
		flags = d.args[t.only.arg]
	case t.number == unix.SYS_TRUNCATE:
		flags = unix.O_WRONLY
	case t.number == unix.SYS_OPENAT2: // its flags are in memory, which the filter cannot read
		how, err := d.read(d.args[2], 8)
		if flags = binary.NativeEndian.Uint64(how); err != nil || flags&writeFlags == 0 {
			return nil, err
		}
	}
	creates := flags&unix.O_CREAT != 0
	mustBeNew := creates && flags&unix.O_EXCL != 0
	at, err := d.resolve(t.to, !mustBeNew)
	if at.exists && mustBeNew || !at.exists && !creates {
		return nil, err
	}
	return []Change{at.change(Write)}, err
}

func (d *decoder) placing(t trap) ([]Change, error) {
	replaces, swaps, follow := t.moves, false, false
	switch flags := d.args[4]; t.number {
	case unix.SYS_RENAMEAT2:
		replaces, swaps = flags&unix.RENAME_NOREPLACE == 0, flags&unix.RENAME_EXCHANGE != 0
	case unix.SYS_LINKAT:
		follow = flags&(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0
	}
	to, err := d.resolve(t.to, false)
	if err != nil || to.exists && !replaces || !to.exists && swaps {
		return nil, err
	}
	if t.from == nil {
		return []Change{to.change(Place)}, nil
	}
	from, err := d.resolve(*t.from, follow)
	switch {
	case !from.exists && !follow: // a descriptor can lead to a file that has no name
		return nil, err
	case swaps:
		return []Change{from.change(Remove), to.change(Remove), to.gets(from), from.gets(to)}, err
	case t.moves:
		return []Change{from.change(Remove), to.gets(from)}, err
	}
	return []Change{from.change(Alias), to.gets(from)}, err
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
