package worker

import (
	"context"
	"os"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

func (f Folder) askingLock(request string) string {
	return f.path("asking-" + store.ShortHash(request, 16) + ".lock")
}

// Asking shows that this process waits for the answer to a request, until it
// calls done or dies. Call it before logging the request, and done after
// logging the answer.
func (f Folder) Asking(ctx context.Context, request string) (done func()) {
	if f == "" {
		return func() {}
	}
	unlock, err := store.Lock(ctx, f.askingLock(request))
	return func() {
		_ = os.Remove(f.askingLock(request))
		if err == nil {
			unlock()
		}
	}
}

// waits reports whether the hook that made a request still runs. Its lock says
// so in every pid namespace. The logged id counts only for a hook that has no
// lock, being an older jig's or on a full disk.
func (l *Log) waits(request string) bool {
	lock := l.Folder.askingLock(request)
	if _, err := os.Stat(lock); err != nil {
		return proc.Alive(l.Asks[request].Pid)
	}
	return store.Held(lock)
}

// WithdrawDead closes the requests whose hooks were killed before they could
// do so, and reports whether there were any.
func (l *Log) WithdrawDead() (withdrew bool) {
	var dead []string
	for request := range l.Asks {
		if !l.waits(request) {
			dead = append(dead, request)
		}
	}
	// A hook may have written the answer itself just before it ended.
	if len(dead) == 0 || l.Refresh() != nil {
		return false
	}
	for _, request := range dead {
		if _, open := l.Asks[request]; !open {
			continue
		}
		if l.Folder.Append(models.Event{Type: models.EventAnswered, Request: request, Text: string(models.ErrorDismissed)}) == nil {
			_ = os.Remove(l.Folder.askingLock(request))
		}
	}
	return l.Refresh() == nil
}
