package fspath

import (
	"time"

	"golang.org/x/sys/unix"
)

// Birth returns a folder's inode, and when it was made if the file system knows.
func Birth(path string) (inode uint64, born time.Time, ok bool) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	if info.Btim.Sec > 0 {
		born = time.Unix(info.Btim.Unix())
	}
	return info.Ino, born, err == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}
