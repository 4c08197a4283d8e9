package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// maxSocketPath is macOS's limit; Linux allows four bytes more.
const maxSocketPath = 103

// SocketPath returns where to put a Unix socket that belongs at path, and makes
// its folder. A path too long for a socket maps to a private folder in /tmp,
// the same one in every process.
func SocketPath(path string) (string, error) {
	if len(path) <= maxSocketPath {
		return path, MakeDir(filepath.Dir(path))
	}
	dir := SpareSockets()
	if err := MakeDir(dir); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not your private folder; remove it, or set JIG_STATE_DIR to a shorter path", dir)
	}
	return filepath.Join(dir, ShortHash(path, 24)+".sock"), nil
}

// SpareSockets is the folder of the sockets whose own paths are too long.
func SpareSockets() string { return fmt.Sprintf("/tmp/jig-%d", os.Getuid()) }

// ShortHash returns n hex digits that stand for text in a file name.
func ShortHash(text string, n int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:n]
}
