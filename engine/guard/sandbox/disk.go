package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/store"
)

const (
	maxLinks    = 40
	maxFiles    = 1000
	maxFileSize = 1 << 20
)

// within is fspath.Within for paths that are clean already. A layout compares
// thousands of pairs for each command.
func within(path, dir string) bool {
	return dir != "" && strings.HasPrefix(path, dir) && (len(path) == len(dir) || dir == "/" || path[len(dir)] == '/')
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// link is a symbolic link on the way to a protected path. No mount can hold
// one in place, so the sweep puts it back.
type link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
	Secret bool   `json:"secret,omitempty"`
}

// place is where a path leads.
type place struct {
	path        string
	dir, absent bool
	// shut marks a folder that could not be entered on the way. A command may
	// have taken the permission away, and the next could give it back.
	shut  bool
	links []link
}

// disk resolves paths, looking at each only once.
type disk map[string]place

// find follows every link in an absolute path, dangling ones too.
func (d disk) find(path string) place { return d.follow(filepath.Clean(path), maxLinks) }

func (d disk) follow(path string, links int) place {
	if !filepath.IsAbs(path) || links == 0 {
		return place{path: path, absent: true}
	}
	if path == "/" {
		return place{path: path, dir: true}
	}
	p, known := d[path]
	if !known {
		p = d.step(d.follow(filepath.Dir(path), links), filepath.Base(path), links)
		d[path] = p
	}
	return p
}

func (d disk) step(parent place, name string, links int) place {
	if parent.shut {
		return parent
	}
	p := place{path: filepath.Join(parent.path, name), absent: true, links: parent.links}
	if !parent.dir {
		return p
	}
	info, err := os.Lstat(p.path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		parent.shut = true
		return parent
	case err != nil:
		return p
	case info.Mode()&fs.ModeSymlink == 0:
		p.absent, p.dir = false, info.IsDir()
		return p
	}
	target, _ := os.Readlink(p.path)
	met := append([]link{{Path: p.path, Target: target}}, parent.links...)
	end := parent
	if filepath.IsAbs(target) {
		end = place{path: "/", dir: true}
	}
	// One name at a time, since ".." after a link climbs from where that led.
	for name := range strings.SplitSeq(target, "/") {
		if !end.shut {
			end = d.follow(filepath.Join(end.path, name), links-1)
			met = append(met, end.links...)
		}
	}
	end.links = met
	return end
}

// firstEntries returns at most limit of a folder's entries, in no order.
func firstEntries(dir string, limit int) []fs.DirEntry {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(limit)
	return entries
}

// filesIn lists all but the folders at and below path, and follows no link there.
func filesIn(path string) (files []string, err error) {
	err = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		if len(files) > maxFiles {
			return errors.New("too many to judge one by one")
		}
		return err
	})
	return files, err
}

// readIn reads a small regular file that a command may have tampered with. No
// link leads it out of dir, and no pipe holds it up.
func readIn(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readFrom(root, name)
}

func readFrom(root *os.Root, name string) ([]byte, error) {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is not a small regular file", f.Name())
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

// writeUnsynced replaces a file atomically, and makes its folder. Syncing would cost
// every command more than the sandbox does, and these files can all be made again.
func writeUnsynced(path string, data []byte) error {
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	return store.WriteUnsynced(path, data)
}

func digest(text string) string { return store.ShortHash(text, 24) }

func owned(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && int(info.Uid) == os.Getuid()
}

// changedAt is the one time of a file that no command can set. It is zero for
// a file that is absent.
func changedAt(path string) time.Time {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Ctim.Unix())
}
