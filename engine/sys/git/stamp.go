package git

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"time"

	"jig/engine/sys/fspath"

	"golang.org/x/sys/unix"
)

// maxStamped bounds a stamp. In a larger tree, starting git is the small part
// of the cost, and git compares files on several threads.
const maxStamped = 5000

// stamp sums what the file system says of files: as git's index does, it takes
// a file to be the same while its inode, size and times are.
type stamp struct {
	// taken is a time before anything that the stamp vouches for was read.
	taken time.Time
	facts []byte
	count int
	// entries is room to list a folder in.
	entries [4 << 10]byte
	// void is set when the stamp cannot vouch for the files.
	void bool
}

// sum returns the stamp as text, or "" if it is void.
func (s *stamp) sum() string {
	if s.void {
		return ""
	}
	sum := sha256.Sum256(s.facts)
	return hex.EncodeToString(sum[:])
}

func (s *stamp) words(words ...string) {
	for _, word := range words {
		s.facts = append(append(s.facts, word...), 0)
	}
}

// add voids the stamp for a file that has changed since it was taken, or so
// shortly before that a second change could get the same time.
func (s *stamp) add(name string, info *unix.Stat_t) {
	file := fspath.StampFrom(info)
	s.count++
	s.void = s.void || s.count > maxStamped || !file.SettledBy(s.taken)
	s.words(name)
	s.facts = binary.LittleEndian.AppendUint64(s.facts, file.Hash())
}

// files adds files, which need not exist.
func (s *stamp) files(paths []string) {
	for _, path := range paths {
		var info unix.Stat_t
		if err := unix.Stat(path, &info); err == nil {
			s.add(path, &info)
		} else if !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
			s.void = true
		}
	}
}

// tree adds all that is below a worktree's root, but for its git directory and
// the skipped folders, which are relative and end in a slash. A repository
// within voids the stamp.
func (s *stamp) tree(root string, skipped []string) {
	skip := map[string]bool{".git/": true}
	for _, dir := range skipped {
		skip[dir] = true
	}
	s.files([]string{root})
	s.folder(unix.AT_FDCWD, root, "", skip)
}

func (s *stamp) folder(parent int, name, path string, skip map[string]bool) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		s.void = true
		return
	}
	defer unix.Close(fd)
	names, err := s.list(fd)
	s.void = s.void || err != nil
	for _, name := range names {
		var info unix.Stat_t
		if s.void || name == ".git" && path != "" || unix.Fstatat(fd, name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
			s.void = true
			return
		}
		if info.Mode&unix.S_IFMT != unix.S_IFDIR {
			s.add(name, &info)
		} else if below := path + name + "/"; !skip[below] {
			s.add(below, &info)
			s.folder(fd, name, below, skip)
		}
	}
}

func (s *stamp) list(folder int) (names []string, err error) {
	for len(names) <= maxStamped {
		n, err := unix.ReadDirent(folder, s.entries[:])
		if n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(s.entries[:n], -1, names)
	}
	return names, unix.E2BIG
}
