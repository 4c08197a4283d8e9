package worktree

import "os"

// clone leaves the work to io.Copy, whose copy_file_range shares the blocks where the file system can.
func clone(*os.Root, string, *os.File) bool { return false }
