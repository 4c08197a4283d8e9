package mirror

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// Archive writes a folder's files and links as a tar archive.
func Archive(dir string, out io.Writer) error {
	archive := tar.NewWriter(out)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close())
}

// ReceiveFiles puts the ignored files of an Archive into a mirror's checkout, from where each new worktree gets them.
func (s Store) ReceiveFiles(ctx context.Context, key string, in io.Reader) error {
	unlock, err := s.lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	h, err := s.Open(ctx, key)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(h.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(in); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil {
			err = extract(root, header, archive)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return ignoreUntracked(ctx, h)
}

// extract replaces a file in one step, since another spawn may be copying it.
func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		return root.MkdirAll(header.Name, 0o755)
	}
	const arriving = ".git/jig-arriving"
	_ = root.Remove(arriving) // what a delivery that was killed has left
	err := create(root, arriving, header, content)
	if err == nil {
		err = root.Rename(arriving, header.Name)
	}
	if err != nil {
		_ = root.Remove(arriving)
	}
	return err
}

func create(root *os.Root, name string, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// ignoreUntracked ignores the files that only the sender's private rules did, so that they are copied and never committed.
func ignoreUntracked(ctx context.Context, h *git.Handle) error {
	out, err := h.Text(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil || out == "" {
		return err
	}
	file := filepath.Join(h.Repo.GitDir, "info", "exclude")
	rules := string(store.ReadSmall(file, 64<<20))
	for _, name := range git.Records(out) {
		rules += "\n" + git.IgnoreRule(name)
	}
	return store.WriteFile(file, []byte(rules+"\n"))
}
