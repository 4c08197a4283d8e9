package store

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// DiskUsage returns about how much of the disk the files at or below path take.
// It follows no link. If ctx ends, it returns what it has counted.
func DiskUsage(ctx context.Context, path string) (total int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += (info.Size() + 4095) &^ 4095
			}
		}
		return ctx.Err()
	})
	return total
}

// Size words a number of bytes.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	default:
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	}
}

// RemoveAll is os.RemoveAll that also deletes what is in read-only folders.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
