package fspath

import "strconv"

// Identity returns what tells a folder from all others, or "" if there is none
// at path. A rename keeps it, and no copy has it. It holds the time of birth,
// since a file system soon gives a freed inode to the next folder. It leaves the
// device out, since a restart can renumber that.
func Identity(path string) string {
	inode, born, ok := Birth(path)
	switch {
	case !ok:
		return ""
	case born.IsZero():
		return strconv.FormatUint(inode, 36)
	}
	return strconv.FormatUint(inode, 36) + "-" + strconv.FormatInt(born.UnixNano(), 36)
}
