package worker

import (
	"context"
	"time"
)

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// await polls until done, and reports whether that came within ten seconds.
func await(ctx context.Context, every time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(10 * time.Second); !done(); {
		if time.Now().After(deadline) || pause(ctx, every) != nil {
			return false
		}
	}
	return true
}
