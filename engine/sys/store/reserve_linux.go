package store

import "golang.org/x/sys/unix"

func allocate(fd int, from, size int64) { _ = unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, from, size) }
