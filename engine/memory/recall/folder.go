package recall

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/fspath"
)

// folder is an open tickets folder, in which thousands of pages can be looked at quickly.
type folder struct {
	*os.File
	fd int
}

func openFolder(path string) (folder, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return folder{}, err
	}
	return folder{f, int(f.Fd())}, nil
}

// pageStat is the result of a stat of one page of a ticket.
type pageStat struct {
	key, page string
	stamp     fspath.Stamp
	err       error
}

// statAll looks at each ticket's card or, if there is none, at its notes.
func (d folder) statAll() ([]pageStat, error) {
	all, err := d.ReadDir(-1)
	all = slices.DeleteFunc(all, func(item os.DirEntry) bool { return !item.IsDir() || !page.ValidKey(item.Name()) })
	tickets := make([]pageStat, len(all))
	ticket.InParallel(len(all), func(i int) {
		if tickets[i] = d.stat(all[i].Name(), page.CardFile); errors.Is(tickets[i].err, unix.ENOENT) {
			tickets[i] = d.stat(all[i].Name(), page.NotesFile)
		}
	})
	return tickets, err
}

func (d folder) stat(key, name string) pageStat {
	var info unix.Stat_t
	err := error(unix.EINTR) // as happens on network mounts
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(d.fd, key+"/"+name, &info, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		err = ticket.ErrOddFile
	}
	// Without the inode, the cache still holds for a copy of the folder.
	return pageStat{key, name, fspath.Stamp{Size: info.Size, Modified: info.Mtim.Nano()}, err}
}
