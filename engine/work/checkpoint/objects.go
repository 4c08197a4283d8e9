package checkpoint

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// objects writes git's loose objects. git itself cannot do this: it skips an
// object that the repository has, although a gc may take it the next minute.
type objects struct {
	dir    string
	sha256 bool
}

func (o objects) newHash() hash.Hash {
	if o.sha256 {
		return sha256.New()
	}
	return sha1.New()
}

func (o objects) file(id string) string { return filepath.Join(o.dir, id[:2], id[2:]) }

// has sees only loose objects. An empty file is what a power cut leaves.
func (o objects) has(id string) bool {
	info, err := os.Stat(o.file(id))
	return err == nil && info.Size() > 0
}

// encode writes an object's header, and then exactly size bytes of content.
func encode(to io.Writer, kind string, size int64, content io.Reader) error {
	if _, err := fmt.Fprintf(to, "%s %d\x00", kind, size); err != nil {
		return err
	}
	_, err := io.CopyN(to, content, size)
	return err
}

// id returns the name that content would have.
func (o objects) id(kind string, size int64, content io.Reader) (string, error) {
	sum := o.newHash()
	err := encode(sum, kind, size, content)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

// write stores content, and returns the name of what it read.
func (o objects) write(kind string, size int64, content io.Reader) (string, error) {
	temp, err := os.CreateTemp(o.dir, "tmp_")
	if err != nil {
		return "", err
	}
	buffer, sum := bufio.NewWriterSize(temp, 32<<10), o.newHash()
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(buffer)
	err = encode(io.MultiWriter(sum, compressor), kind, size, content)
	err = errors.Join(err, compressor.Close(), buffer.Flush(), temp.Close())
	id := hex.EncodeToString(sum.Sum(nil))
	if err == nil {
		err = store.MakeDir(filepath.Dir(o.file(id)))
	}
	if err == nil {
		err = os.Rename(temp.Name(), o.file(id))
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return id, err
}

// put stores data, unless it is there already or safe says that it is kept elsewhere.
func (o objects) put(kind string, data []byte, safe map[string]bool) (string, error) {
	id, _ := o.id(kind, int64(len(data)), bytes.NewReader(data))
	if safe[id] || o.has(id) {
		return id, nil
	}
	return o.write(kind, int64(len(data)), bytes.NewReader(data))
}

// readObjects calls each with the content of every object, in order. The
// content is nil for an object that is missing.
func readObjects(ctx context.Context, h *git.Handle, ids []string, each func(i int, size int64, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	from, to := io.Pipe()
	defer from.Close()
	go func() {
		_, err := h.Run(ctx, git.Cmd{Args: []string{"cat-file", "--batch", "--buffer"}, Stdin: []byte(lines(ids)), Stdout: to})
		to.CloseWithError(err)
	}()
	stream := bufio.NewReader(from)
	for i := range ids {
		header, err := stream.ReadString('\n')
		if err != nil {
			return err
		}
		var id, kind string
		var size int64
		if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
			if err := each(i, 0, nil); err != nil {
				return err
			}
			continue
		}
		content := &exactReader{io.LimitedReader{R: stream, N: size}}
		if err := each(i, size, content); err != nil {
			return err
		}
		if _, err := stream.Discard(int(content.N) + len("\n")); err != nil {
			return err
		}
	}
	return nil
}

// exactReader fails if its source ends early, so that no file is restored in part.
type exactReader struct{ io.LimitedReader }

func (r *exactReader) Read(p []byte) (int, error) {
	n, err := r.LimitedReader.Read(p)
	if errors.Is(err, io.EOF) && r.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// missing returns those of the objects that a handle does not see.
func missing(ctx context.Context, h *git.Handle, ids []string) (map[string]bool, error) {
	gone := map[string]bool{}
	if len(ids) == 0 {
		return gone, nil
	}
	out, err := h.Feed(ctx, lines(ids), "cat-file", "--batch-check=%(objectname)", "--buffer")
	for line := range strings.SplitSeq(out, "\n") {
		if id, ok := strings.CutSuffix(line, " missing"); ok {
			gone[id] = true
		}
	}
	return gone, err
}

// pack copies objects into a new pack in an object folder, and returns the pack's name.
func pack(ctx context.Context, h *git.Handle, dir string, ids []string) (string, error) {
	if len(ids) == 0 {
		return "", nil
	}
	// Deltas that exist are reused. Looking for new ones would keep an agent waiting.
	args := []string{"-c", "pack.packSizeLimit=0", "pack-objects", "--quiet", "--window=0", "--delta-base-offset", filepath.Join(dir, "pack", "pack")}
	if dir != git.ObjectsDir(h.Repo) {
		args = append([]string{"-c", "core.sharedRepository=0600"}, args...) // as private as all of jig's state
	}
	return h.Feed(ctx, lines(ids), args...)
}

func lines(items []string) string { return strings.Join(items, "\n") + "\n" }
