package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// Mirror makes folders of one worktree exact copies of another's, and copies only what
// differs. It follows no link below From, which an agent may be changing meanwhile.
//
// Links and launchers that name From name To in the copy. Otherwise a package
// that was installed in place would still load the other worktree's code.
type Mirror struct {
	From, To string
	// Hidden, if set, reports whether a source must be left out.
	Hidden func(path string) bool
	// Before and After each hold a number for every file that is a true copy, made of its
	// stamp and its source's. Copy reads the first, and adds to the second.
	Before, After map[uint64]bool
}

// largestLauncher bounds the files that are searched for a path.
const largestLauncher = 1 << 20

// Copy mirrors one file or folder, which is named relative to From.
func (m Mirror) Copy(ctx context.Context, name string) error {
	from, err := os.OpenRoot(m.From)
	if err != nil {
		return err
	}
	defer from.Close()
	dir, err := from.OpenFile(path.Dir(name), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	to, err := os.OpenRoot(m.To)
	if err != nil {
		return err
	}
	defer to.Close()
	if err := to.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	source := regexp.MustCompile(regexp.QuoteMeta(m.From) + `([^\w.-]|$)`)
	return mirroring{m, to, source}.entry(ctx, dir, name)
}

type mirroring struct {
	Mirror
	to     *os.Root
	source *regexp.Regexp
}

func (m mirroring) relocated(text string) string {
	return m.source.ReplaceAllString(text, strings.ReplaceAll(m.To, "$", "$$")+"${1}")
}

// entry mirrors name, whose source is in dir. A source that has just gone is left out.
func (m mirroring) entry(ctx context.Context, dir *os.File, name string) error {
	var source, copied unix.Stat_t
	target := filepath.Join(m.To, name)
	if m.Hidden == nil || !m.Hidden(filepath.Join(m.From, name)) {
		_ = unix.Fstatat(int(dir.Fd()), path.Base(name), &source, unix.AT_SYMLINK_NOFOLLOW)
	}
	present := unix.Lstat(target, &copied) == nil
	pair := func() uint64 { return fspath.Mix(fspath.StampFrom(&source).Hash(), fspath.StampFrom(&copied).Hash()) }
	kind := source.Mode & unix.S_IFMT
	if kind != unix.S_IFDIR && m.Before[pair()] {
		m.After[pair()] = true
		return nil
	}
	if present && (kind != unix.S_IFDIR || copied.Mode&(unix.S_IFMT|0o700) != unix.S_IFDIR|0o700) {
		if err := store.RemoveAll(target); err != nil {
			return err
		}
	}
	settled := fspath.StampFrom(&source).SettledBy(time.Now())
	var err error
	switch kind {
	case unix.S_IFDIR:
		return m.folder(ctx, dir, name)
	case unix.S_IFLNK:
		err = m.link(dir, name)
	case unix.S_IFREG:
		err = m.file(dir, name)
	}
	if err == nil && settled && unix.Lstat(target, &copied) == nil {
		m.After[pair()] = true
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func openIn(dir *os.File, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(int(dir.Fd()), path.Base(name), flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (m mirroring) folder(ctx context.Context, parent *os.File, name string) error {
	dir, err := openIn(parent, name, unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	target := filepath.Join(m.To, name)
	if err := cmp.Or(ctx.Err(), err, os.MkdirAll(target, 0o755)); err != nil {
		return err
	}
	// What is only in the copy has no source, and so is removed.
	copies, err := os.ReadDir(target)
	for _, entry := range copies {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	for _, entry := range slices.Compact(names) {
		if err == nil {
			err = m.entry(ctx, dir, name+"/"+entry)
		}
	}
	return err
}

func (m mirroring) link(dir *os.File, name string) error {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(dir.Fd()), path.Base(name), buffer)
	if err != nil {
		return err
	}
	target := string(buffer[:n])
	if !filepath.IsAbs(target) && !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		target = filepath.Join(m.From, path.Dir(name), target) // the copy has other neighbours
	}
	return m.to.Symlink(m.relocated(target), name)
}

func (m mirroring) file(dir *os.File, name string) error {
	src, err := openIn(dir, name, 0)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	var content io.Reader = src
	if mayNameItsFolder(name) && info.Size() <= largestLauncher {
		data, err := io.ReadAll(io.LimitReader(src, largestLauncher))
		if err != nil {
			return err
		}
		if !bytes.Contains(data, []byte{0}) {
			data = []byte(m.relocated(string(data)))
		}
		content = bytes.NewReader(data)
	} else if clone(m.to, name, src) {
		return nil
	}
	target := filepath.Join(m.To, name)
	f, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	// Python compiles a module again if its time has changed.
	return errors.Join(err, f.Close(), os.Chtimes(target, time.Time{}, info.ModTime()))
}

// mayNameItsFolder is true for the files in which package managers write absolute paths.
func mayNameItsFolder(name string) bool {
	folder, file := path.Base(path.Dir(name)), path.Base(name)
	return folder == "bin" || folder == ".bin" || slices.Contains([]string{".pth", ".egg-link"}, path.Ext(file)) ||
		strings.HasPrefix(file, "__editable__") || strings.HasPrefix(file, "_editable_") || strings.HasPrefix(file, ".pnpm-") ||
		slices.Contains([]string{"pyvenv.cfg", "direct_url.json", ".modules.yaml"}, file)
}
