package fspath

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Birth returns a folder's inode, and when it was made if the file system knows.
func Birth(path string) (inode uint64, born time.Time, ok bool) {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_NO_AUTOMOUNT, unix.STATX_TYPE|unix.STATX_INO|unix.STATX_BTIME, &info)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) { // an old kernel or container
		var plain unix.Stat_t
		err = unix.Stat(path, &plain)
		return plain.Ino, born, err == nil && plain.Mode&unix.S_IFMT == unix.S_IFDIR
	}
	if info.Mask&unix.STATX_BTIME != 0 {
		born = time.Unix(info.Btime.Sec, int64(info.Btime.Nsec))
	}
	return info.Ino, born, err == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}
