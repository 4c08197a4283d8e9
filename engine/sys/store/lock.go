package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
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

// LockShared is Lock for a shared lock, which keeps out only an exclusive one.
func LockShared(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// ErrLocked reports a lock that another holder has.
var ErrLocked = errors.New("another program has it locked; try again")

// TryLock is Lock without the wait.
func TryLock(path string) (unlock func(), err error) {
	lock := flock.New(path)
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrLocked)
	}
	return func() { _ = lock.Unlock() }, nil
}

// LockOpen locks an open file or folder until it is closed. It waits for at most patience.
func LockOpen(fd int, patience time.Duration) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
	return ErrLocked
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

// HeldShared is Held for a lock that LockShared takes. When that cannot be told, the answer is no.
func HeldShared(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}
