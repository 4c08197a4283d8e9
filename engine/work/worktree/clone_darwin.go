package worktree

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// clone makes a new file that shares the blocks of src, and reports whether the file system could.
func clone(root *os.Root, name string, src *os.File) bool {
	if root.MkdirAll(path.Dir(name), 0o755) != nil {
		return false
	}
	dir, err := root.Open(path.Dir(name))
	if err != nil {
		return false
	}
	defer dir.Close()
	return unix.Fclonefileat(int(src.Fd()), int(dir.Fd()), path.Base(name), 0) == nil
}
