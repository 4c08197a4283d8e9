package git

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/fspath"

	"golang.org/x/sys/unix"
)

// maxStamped bounds a stamp. In a larger tree, starting git is the small part
// of the cost, and git compares files on several threads.
const maxStamped = 5000

// stamp combines the fspath.Stamp of many files into one hash, which changes
// when any of them does.
type stamp struct {
	// taken is a time before any of the files was read.
	taken time.Time
	facts []byte
	count int
	// invalid is set if a change could go unnoticed, so the stamp must not be used.
	invalid bool
}

// sum returns the stamp as text, or "" if it is invalid.
func (s *stamp) sum() string {
	if s.invalid {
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

// add adds one file. The stamp becomes invalid if the file changed after taken,
// or so shortly before that a second change could get the same time.
func (s *stamp) add(name string, file fspath.Stamp) {
	s.count++
	s.invalid = s.invalid || s.count > maxStamped || !file.SettledBy(s.taken)
	s.words(name)
	s.facts = binary.LittleEndian.AppendUint64(s.facts, file.Hash())
}

// files adds files, which need not exist.
func (s *stamp) files(paths []string) {
	for _, path := range paths {
		if file, err := fspath.StampOf(path); err == nil {
			s.add(path, file)
		} else if !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
			s.invalid = true
		}
	}
}

// tree adds all that is below a worktree's root, but for its git directory and
// the skipped folders, which are relative and end in a slash. A repository
// within makes the stamp invalid.
func (s *stamp) tree(root string, skipped []string) {
	skip := map[string]bool{".git/": true}
	for _, dir := range skipped {
		skip[dir] = true
	}
	s.files([]string{root})
	s.folder(unix.AT_FDCWD, root, "", skip)
}

// listed adds what git's status says, and the files that it names. That covers all but a submodule's own files.
func (s *stamp) listed(root string, found status) {
	s.invalid = s.invalid || found.listed == nil
	for _, record := range found.listed {
		s.words(record)
		var info unix.Stat_t
		switch path, deleted := statusOf(record); {
		case path == "" || deleted:
		case strings.HasSuffix(path, "/"):
			s.folder(unix.AT_FDCWD, filepath.Join(root, path), path, nil)
		case unix.Lstat(filepath.Join(root, path), &info) == nil:
			s.add(path, fspath.StampFrom(&info))
		default:
			s.invalid = true
		}
	}
}

func (s *stamp) folder(parent int, name, path string, skip map[string]bool) {
	dir, err := fspath.OpenDirAt(parent, name)
	if err != nil {
		s.invalid = true
		return
	}
	defer dir.Close()
	fd := int(dir.Fd())
	names, err := dir.Readdirnames(maxStamped)
	s.invalid = s.invalid || err != nil && !errors.Is(err, io.EOF) || len(names) == maxStamped
	for _, name := range names {
		var info unix.Stat_t
		if s.invalid || name == ".git" && path != "" || unix.Fstatat(fd, name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil {
			s.invalid = true
			return
		}
		if info.Mode&unix.S_IFMT != unix.S_IFDIR {
			s.add(name, fspath.StampFrom(&info))
		} else if below := path + name + "/"; !skip[below] {
			s.add(below, fspath.StampFrom(&info))
			s.folder(fd, name, below, skip)
		}
	}
}
