package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
)

const (
	// largeFile is the size above which a file is refused by a full store, and is never packed.
	largeFile = 1 << 20
	// leastCost is the least that a file takes from a checkpoint's budget, so that the budget bounds its time too.
	leastCost = 8 << 10
)

// reader stores the content of the files that have changed.
type reader struct {
	objects objects
	root    *os.Root
	// limit is the size of the largest file to save.
	limit int64
	// committed is what HEAD has, or empty if that was not worth listing.
	committed committed
	// pointers holds the blobs of the Git LFS files that are as HEAD has them, by path.
	pointers map[string]string
	// room returns how much more the store can take.
	room func() int64

	mu sync.Mutex
	// budget is how much more this checkpoint may add.
	budget, added int64
}

// readAll stores files, the smallest first, so that a budget which runs out
// leaves out data before source. It returns how many had changed.
func (r *reader) readAll(ctx context.Context, files []pathNode) (changed int, err error) {
	slices.SortFunc(files, func(a, b pathNode) int { return cmp.Compare(a.Size, b.Size) })
	var count atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 8))
	for _, p := range files {
		group.Go(func() error {
			before := p.ID
			if err := cmp.Or(ctx.Err(), r.read(p)); err != nil {
				return err
			}
			if p.ID != before && p.ID != "" {
				count.Add(1)
			}
			return nil
		})
	}
	err = group.Wait()
	return int(count.Load()), err
}

// read gives a node its blob, or the reason why it has none. Only a failure to
// write is an error.
func (r *reader) read(p pathNode) error {
	id, why := r.pointers[p.path], saved
	set(p.node, &p.Filtered, id != "")
	var err error
	switch {
	case p.Filtered:
	case p.Size > r.limit:
		why = tooLarge
	case p.ID == "" && r.committed.blobs[p.path] == "" && r.spent(p.Size):
		why = noRoom // known without reading the file
	default:
		id, why, err = r.store(p)
	}
	if why == saved {
		set(p.node, &p.ID, id)
		set(p.node, &p.Omitted, saved)
		return err
	}
	p.omit(why)
	if why != tooLarge {
		p.Stamp = 0 // so that the next scan tries again
	}
	return err
}

// reserve takes a file's size from the budget, if it fits there and in the store.
func (r *reader) reserve(size int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.budget < size || size > largeFile && r.added+size > r.room() {
		return false
	}
	r.budget -= max(size, leastCost)
	r.added += size
	return true
}

// spent reports whether the budget is too small for a file that is new to the store.
func (r *reader) spent(size int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.budget < size
}

func (r *reader) store(p pathNode) (id string, why Reason, err error) {
	content, err := openContent(r.root, p.path, p.isLink())
	if errors.Is(err, fs.ErrNotExist) {
		return "", rebuildable, nil // it has just gone
	} else if err != nil {
		return "", unreadable, nil
	}
	defer func() { _ = content.close() }() // it was only read
	if id, err = r.objects.id("blob", content.size, content.reader()); err != nil {
		return "", unreadable, nil
	}
	if r.committed.safe[id] || r.objects.has(id) {
		return id, saved, nil
	}
	if !r.reserve(content.size) {
		return "", noRoom, nil
	}
	if id, err = r.objects.write("blob", content.size, content.reader()); errors.Is(err, io.EOF) {
		return "", unreadable, nil // it shrank while it was read
	}
	return id, saved, err
}

// content is a file's bytes or a link's target, which can be read more than once.
type content struct {
	io.ReaderAt
	size  int64
	close func() error
}

func (c content) reader() io.Reader { return io.NewSectionReader(c, 0, c.size) }

func openContent(root *os.Root, path string, link bool) (content, error) {
	if link {
		target, err := root.Readlink(path)
		return content{strings.NewReader(target), int64(len(target)), func() error { return nil }}, err
	}
	// Without O_NONBLOCK, a pipe that took the file's place would hang the hook.
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return content{}, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return content{}, errors.Join(err, file.Close(), fs.ErrInvalid)
	}
	return content{file, info.Size(), file.Close}, nil
}
