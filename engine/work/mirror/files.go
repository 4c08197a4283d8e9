package mirror

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// Archive writes a folder's files and links as a tar archive.
func Archive(dir string, out io.Writer) error {
	archive := tar.NewWriter(out)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close())
}

const (
	receivedVersion = 1
	// receivedLog, in a mirror's git directory, has a line for each file that was sent. It is a released format.
	receivedLog = "jig-received.jsonl"
)

// received is a file as it was sent.
type received struct {
	V int `json:"v"`
	// Name is bytes, because a path need not be valid UTF-8.
	Name []byte `json:"name"`
	Sum  string `json:"sum"`
}

// ReceiveFiles puts the ignored files of an Archive into a mirror's checkout, from where each new worktree gets them.
// It then deletes those that were sent before and are not among them, but none that the host has changed or made.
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
	log, sent := filepath.Join(h.Repo.GitDir, receivedLog), map[string]received{}
	// Each is logged before it is in place, so that a delivery which is killed leaves none unaccounted for.
	note := func(file received) error {
		sent[string(file.Name)] = file
		return store.Append(log, file)
	}
	for archive := tar.NewReader(in); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil {
			err = extract(root, header, archive, note)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err := keepOnly(root, log, sent); err != nil {
		return err
	}
	return ignoreUntracked(ctx, h)
}

// WithdrawFiles deletes what ReceiveFiles has put in these mirrors, on the same terms.
func (s Store) WithdrawFiles(ctx context.Context, keys []string) (err error) {
	for _, key := range keys {
		if checkout := s.Checkout(key); checkout != "" && fspath.Exists(filepath.Join(checkout, ".git", receivedLog)) {
			err = errors.Join(err, s.ReceiveFiles(ctx, key, strings.NewReader("")))
		}
	}
	return err
}

// keepOnly deletes the log's files that are still as they were sent, except the kept ones. It leaves only those in the log.
func keepOnly(root *os.Root, log string, kept map[string]received) error {
	var failed error
	_, err := store.Scan(log, 0, func(file received) {
		name := string(file.Name)
		if _, keep := kept[name]; !keep && file.V == receivedVersion && file.Sum != "" && sumOf(root, name) == file.Sum {
			failed = errors.Join(failed, root.Remove(name))
		}
	})
	if failed != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(failed, err)
	}
	if len(kept) == 0 {
		return os.RemoveAll(log)
	}
	var lines []byte
	for _, file := range kept {
		lines = append(append(lines, store.Marshal(file)...), '\n')
	}
	return store.WriteFile(log, lines)
}

// sumOf stands for a file's content, or a link's target. It is empty if that cannot be read.
func sumOf(root *os.Root, name string) string {
	if target, err := root.Readlink(name); err == nil {
		return "link " + store.ShortHash(target, 32)
	}
	file, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// extract replaces a file in one step, since another spawn may be copying it.
func extract(root *os.Root, header *tar.Header, content io.Reader, note func(received) error) error {
	if header.Typeflag == tar.TypeDir {
		return root.MkdirAll(header.Name, 0o755)
	}
	const arriving = ".git/jig-arriving"
	_ = root.Remove(arriving) // what a delivery that was killed has left
	err := create(root, arriving, header, content)
	if err == nil {
		err = note(received{receivedVersion, []byte(header.Name), sumOf(root, arriving)})
	}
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
