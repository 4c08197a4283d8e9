package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits for an exclusive lock on path until ctx ends. The kernel drops
// the lock when its holder dies, so none is ever stale.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// LockShared is Lock for those who keep out only the exclusive holder.
func LockShared(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// Held reports whether any process holds the lock on path. When that cannot be
// told, the answer is yes: callers clean up after locks that are free.
func Held(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// AwaitFree blocks, at no cost, until nobody holds the lock on path.
func AwaitFree(path string) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	_ = lock.RLock() // a lock that cannot be opened is not held
}
