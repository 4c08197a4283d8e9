package recall

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"jig/engine/ticket/page"
)

var errOddFile = errors.New("it is a link or a special file: put a plain file in its place")

// folder is an open tickets folder. Agents write in it, so nothing below it is
// reached through a link, and only plain files are read.
type folder struct {
	*os.File
	fd int
}

// stamp tells one state of a file from another.
type stamp struct{ size, changed int64 }

func openFolder(path string) (folder, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return folder{}, err
	}
	return folder{f, int(f.Fd())}, nil
}

// ticket is the state of one page of a ticket.
type ticket struct {
	key, page string
	stamp     stamp
	err       error
}

// survey looks at each ticket's card or, if there is none, at its notes.
func (d folder) survey() ([]ticket, error) {
	all, err := d.ReadDir(-1)
	all = slices.DeleteFunc(all, func(item os.DirEntry) bool { return !item.IsDir() || !page.ValidKey(item.Name()) })
	tickets := make([]ticket, len(all))
	inParallel(len(all), func(i int) {
		if tickets[i] = d.look(all[i].Name(), page.CardFile); errors.Is(tickets[i].err, unix.ENOENT) {
			tickets[i] = d.look(all[i].Name(), page.NotesFile)
		}
	})
	return tickets, err
}

func (d folder) look(key, name string) ticket {
	var info unix.Stat_t
	err := retry(func() error { return unix.Fstatat(d.fd, key+"/"+name, &info, unix.AT_SYMLINK_NOFOLLOW) })
	if err == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errOddFile
	}
	return ticket{key, name, stamp{info.Size, info.Mtim.Nano()}, err}
}

// read returns up to limit bytes of a file in the subfolder sub, and the stamp
// that it had before.
func (d folder) read(sub, name string, limit int64) ([]byte, stamp, error) {
	parent, err := openIn(d.fd, sub, unix.O_DIRECTORY)
	if err != nil {
		return nil, stamp{}, err
	}
	defer unix.Close(parent)
	fd, err := openIn(parent, name, unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, stamp{}, err
	}
	f := os.NewFile(uintptr(fd), name)
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return nil, stamp{}, errOddFile
	}
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), stamp{info.Size(), info.ModTime().UnixNano()}, err
}

func openIn(dir int, name string, flags int) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Openat(dir, name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

// retry repeats a call that a signal interrupted, as happens on network mounts.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
