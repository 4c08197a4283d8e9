package secret

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	cacheFor = 12 * time.Hour
	// quietFor is how long a store that stayed locked is left alone.
	quietFor = 5 * time.Minute
)

// cache keeps one secret in memory for work in the background, which would
// otherwise put a prompt before the user on every tick. Its zero value works.
type cache struct {
	mu    sync.Mutex
	value string
	err   error
	until time.Time
}

// Get resolves a reference unless its value, or a refusal to unlock it, is recent.
func (h *cache) Get(ctx context.Context, r Resolver, reference string) (string, error) {
	if _, f := r.parse(reference); f.State != Found {
		return "", f
	}
	h.mu.Lock()
	value, err, recent := h.value, h.err, time.Now().Before(h.until)
	h.mu.Unlock()
	if recent && (err == nil || r.Check(ctx, reference).State != Found) {
		return value, err
	}
	value, err = r.Resolve(ctx, reference)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.value, h.err, h.until = value, err, time.Time{}
	if err == nil {
		h.until = time.Now().Add(cacheFor)
	} else if f, ok := errors.AsType[Finding](err); ok && f.State == Locked {
		h.until = time.Now().Add(quietFor)
	}
	return value, err
}

// Drop forgets a value that its service refused.
func (h *cache) Drop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.err == nil {
		h.value, h.until = "", time.Time{}
	}
}
