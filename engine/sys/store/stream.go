package store

import (
	"bufio"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// WriteStream is WriteFile for content that is too large to put together in
// memory. fill need not check its writes: the writer keeps its first error.
func WriteStream(path string, fill func(*bufio.Writer)) error {
	dir := filepath.Dir(path)
	if err := MakeDir(dir); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	w := bufio.NewWriterSize(file, 64<<10)
	fill(w)
	if err := w.Flush(); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
