package worktree

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// pack writes names, which are relative to dir, to a new tar file and syncs it.
// Folders go in whole, except for the paths in skip. Symlinks are not followed.
func pack(ctx context.Context, file, dir string, names, skip []string) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	buffer := bufio.NewWriterSize(f, 1<<16)
	archive, seen := tar.NewWriter(buffer), map[string]bool{}
	skip = slices.Sorted(slices.Values(skip))
	for _, top := range names {
		err := filepath.WalkDir(filepath.Join(dir, top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name := strings.TrimPrefix(path, dir+"/")
			_, skipped := slices.BinarySearch(skip, name)
			if skipped && entry.IsDir() {
				return fs.SkipDir
			}
			if skipped || path == dir || seen[name] {
				return nil
			}
			seen[name] = true
			return errors.Join(ctx.Err(), packOne(archive, path, name))
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), buffer.Flush(), f.Sync())
}

func packOne(archive *tar.Writer, path, name string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Second)}
	switch {
	case info.IsDir():
		header.Typeflag = tar.TypeDir
		return archive.WriteHeader(header)
	case info.Mode().Type() == fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(path); err != nil {
			return err
		}
		return archive.WriteHeader(header)
	case !info.Mode().IsRegular():
		return nil // a socket or a pipe holds nothing
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err := io.CopyN(archive, f, info.Size()); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

// unpack lays a tar file over dir, which jig has just made. No entry can write
// outside it. relink mends the text of .git files.
func unpack(file, dir string, relink *strings.Replacer) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive := tar.NewReader(bufio.NewReaderSize(f, 1<<16))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", file, err)
		}
		if err := unpackOne(root, header, archive, relink); err != nil {
			return fmt.Errorf("restore %s: %w", header.Name, err)
		}
	}
}

func unpackOne(root *os.Root, header *tar.Header, content io.Reader, relink *strings.Replacer) error {
	name, mode := header.Name, header.FileInfo().Mode()
	if header.Typeflag == tar.TypeDir {
		// The owner must be able to fill it.
		return errors.Join(root.MkdirAll(name, 0o755), root.Chmod(name, mode.Perm()|0o700))
	}
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, name)
	}
	if path.Base(name) == ".git" {
		text, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		content = strings.NewReader(relink.Replace(string(text)))
	}
	if err := writeNew(root, name, content, mode); err != nil {
		return err
	}
	return root.Chtimes(name, time.Time{}, header.ModTime)
}

// syncDir makes the names in a folder survive a power cut.
func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
