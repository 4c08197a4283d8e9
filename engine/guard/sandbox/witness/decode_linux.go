package witness

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"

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
	case Nest, Unknown, Listen:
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
	at, err := d.resolve(t.to, t.op != Remove)
	return []Change{at.change(t.op)}, err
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
	to, err := d.resolve(t.to, false)
	if err != nil || to.exists && !replaces {
		return nil, err
	}
	placed := to.change(Place)
	if t.from == nil {
		return []Change{placed}, nil
	}
	from, err := d.resolve(*t.from, follow)
	if placed.From = from.path; t.moves {
		return []Change{from.change(Remove), placed}, err
	}
	return []Change{from.change(Alias), placed}, err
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
