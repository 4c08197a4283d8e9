package fspath

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// Stamp tells one state of a file from another without reading it, as git's
// index does. It includes the change time, which no program can set. The zero
// Stamp is that of a file that is not there.
type Stamp struct {
	Inode, Mode             uint64
	Size, Modified, Changed int64
}

// StampOf returns the stamp of the file that a path leads to.
func StampOf(path string) (Stamp, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return StampFrom(&info), nil
}

// StampFrom returns the stamp in the result of a stat call.
func StampFrom(info *unix.Stat_t) Stamp {
	return Stamp{info.Ino, uint64(info.Mode), info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
}

// SettledBy reports whether any write after t is sure to change the stamp. That
// is not so just after a change, since a file system's clock ticks coarsely.
func (s Stamp) SettledBy(t time.Time) bool {
	tick := 30 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second // the file system may keep only every other second
	}
	return s.Changed < t.Add(-tick).UnixNano()
}

// Hash returns the stamp as one number, which is never zero.
func (s Stamp) Hash() (hash uint64) {
	for _, n := range [...]uint64{s.Inode, s.Mode, uint64(s.Size), uint64(s.Modified), uint64(s.Changed)} {
		hash = Mix(hash, n)
	}
	return max(hash, 1)
}

// Mix folds a number into a hash. A change in any one number always changes the result.
func Mix(hash, n uint64) uint64 {
	hash = (hash ^ n) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}
