package ticket

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/store"

	"golang.org/x/sys/unix"
)

// lockPatience bounds the wait for a lock, which an agent's command can hold too.
const lockPatience = 5 * time.Second

const (
	tempPrefix = ".jig-"
	tempSuffix = ".tmp"
)

// ErrOddFile refuses what is not a plain file.
var ErrOddFile = errors.New("it is a link or a special file; put a plain one in its place")

// dir is an open folder. Every name is one element, opened relative to it and
// never through a link. os.Root would follow those that stay inside, and has
// no way to exchange two files.
type dir struct {
	fd   int
	path string
}

func openDir(path string) (dir, error) { return dir{fd: unix.AT_FDCWD}.sub(path) }

func (d dir) close() { _ = unix.Close(d.fd) }

func (d dir) fail(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENXIO), errors.Is(err, unix.EISDIR):
		err = ErrOddFile
	case errors.Is(err, unix.ENOTDIR):
		err = errors.New("it is a link or a file; put a plain folder in its place")
	}
	return fmt.Errorf("%s: %w", filepath.Join(d.path, name), err)
}

func (d dir) openat(name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(d.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0o600)
		if !errors.Is(err, unix.EINTR) {
			return fd, d.fail(name, err)
		}
	}
}

func (d dir) sub(name string) (dir, error) {
	fd, err := d.openat(name, unix.O_RDONLY|unix.O_DIRECTORY)
	return dir{fd, filepath.Join(d.path, name)}, err
}

// inside calls use with a subfolder, which it makes if need be.
func (d dir) inside(name string, use func(dir) error) error {
	sub, err := d.sub(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err := unix.Mkdirat(d.fd, name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return d.fail(name, err)
		}
		sub, err = d.sub(name)
	}
	if err != nil {
		return err
	}
	defer sub.close()
	return use(sub)
}

// open opens a plain file, and returns its size.
func (d dir) open(name string, flags int) (*os.File, int64, error) {
	fd, err := d.openat(name, flags)
	if err != nil {
		return nil, 0, err
	}
	var info unix.Stat_t
	if err = unix.Fstat(fd, &info); err == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		err = ErrOddFile
	}
	if err == nil {
		err = unix.SetNonblock(fd, false) // or Go would start its poller for it
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, 0, d.fail(name, err)
	}
	return os.NewFile(uintptr(fd), filepath.Join(d.path, name)), info.Size, nil
}

// entry is what a name stands for, without following a link.
type entry struct {
	plain   bool
	size    int64
	changed time.Time
}

func (d dir) stat(name string) (e entry, exists bool) {
	var info unix.Stat_t
	if unix.Fstatat(d.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return e, false
	}
	return entry{info.Mode&unix.S_IFMT == unix.S_IFREG, info.Size, time.Unix(info.Mtim.Unix())}, true
}

// list returns up to limit entries, in no order.
func (d dir) list(limit int) ([]fs.DirEntry, error) {
	again, err := d.sub(".")
	if err != nil {
		return nil, err
	}
	f := os.NewFile(uintptr(again.fd), d.path)
	defer f.Close()
	all, err := f.ReadDir(limit)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// read returns a whole file, or refuses one that is too large.
func (d dir) read(name string) ([]byte, error) {
	data, err := d.head(name, largestFile+1)
	if len(data) > largestFile {
		return nil, d.fail(name, fmt.Errorf("it is over %d MB; move most of it to another file", largestFile>>20))
	}
	return data, err
}

// head returns up to limit bytes from the start of a file.
func (d dir) head(name string, limit int64) ([]byte, error) {
	f, size, err := d.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := bytes.NewBuffer(make([]byte, 0, min(size, limit)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), err
}

// stage writes data under a temporary name, which the caller must use or remove.
func (d dir) stage(data []byte, durable bool) (string, error) {
	name := tempPrefix + random(10) + tempSuffix
	f, _, err := d.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return "", err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		d.remove(name)
	}
	return name, err
}

// write replaces a file so that a crash leaves the old content or the new.
func (d dir) write(name string, data []byte) error { return d.put(name, data, true) }

// put replaces a file. Unless durable is set it does not sync, so the file
// survives a killed process but maybe not a power cut.
func (d dir) put(name string, data []byte, durable bool) error {
	temp, err := d.stage(data, durable)
	if err != nil {
		return err
	}
	if err := d.rename(temp, name); err != nil {
		d.remove(temp)
		return err
	}
	if durable {
		d.sync()
	}
	return nil
}

// create writes a file unless its name is taken, even at the last moment.
func (d dir) create(name string, data []byte) error {
	if _, exists := d.stat(name); exists {
		return nil
	}
	temp, err := d.stage(data, true)
	if err != nil {
		return err
	}
	defer d.remove(temp)
	err = unix.Linkat(d.fd, temp, d.fd, name, 0)
	if _, exists := d.stat(name); err != nil && !exists { // some file systems have no hard links
		return d.rename(temp, name)
	}
	d.sync()
	return nil
}

func (d dir) rename(from, to string) error { return d.fail(to, unix.Renameat(d.fd, from, d.fd, to)) }
func (d dir) remove(name string)           { _ = unix.Unlinkat(d.fd, name, 0) }

// sync makes a rename last. Not every file system can do that for a folder.
func (d dir) sync() { _ = unix.Fsync(d.fd) }

// sweep removes the temporary files of writers that were killed.
func (d dir) sweep() {
	all, _ := d.list(mostListed)
	for _, item := range all {
		if name := item.Name(); strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix) {
			if e, _ := d.stat(name); time.Since(e.changed) > time.Hour {
				d.remove(name)
			}
		}
	}
}

// lock locks the folder itself until it is closed, so there is no lock file
// that an agent could delete or replace.
func (d dir) lock() error { return d.fail("", store.LockOpen(d.fd, lockPatience)) }

func random(size int) string { return strings.ToLower(rand.Text()[:size]) }

// isoTime is how times are written in the index, and fileTime in names.
func isoTime(t time.Time) string  { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
func fileTime(t time.Time) string { return strings.ReplaceAll(isoTime(t), ":", "-") }
