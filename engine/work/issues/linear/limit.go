package linear

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Linear's limits are hourly, so a longer wait could only be a wrong clock.
const (
	firstWait   = time.Minute
	longestWait = time.Hour
)

// limit remembers until when Linear wants no requests.
type limit struct {
	now func() time.Time

	mu    sync.Mutex
	until time.Time
	// backOff doubles with each refusal in a row that names no time.
	backOff time.Duration
}

func (l *limit) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := l.until.Sub(l.now()); wait > 0 {
		return fmt.Errorf("the rate limit of Linear is used up; the next request can go in %s", (wait + time.Second - 1).Truncate(time.Second))
	}
	return nil
}

// note learns from any reply: one that succeeds may have spent the last request.
func (l *limit) note(header http.Header, refused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	var wait time.Duration
	for _, budget := range []string{"Requests", "Complexity"} {
		if header.Get("X-RateLimit-"+budget+"-Remaining") == "0" {
			wait = max(wait, untilReset(header, budget, now))
		}
	}
	if !refused {
		l.backOff = 0
	} else if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		wait = max(wait, time.Duration(seconds)*time.Second)
	}
	if refused && wait <= 0 {
		wait = untilReset(header, "Requests", now)
	}
	if refused && wait <= 0 {
		l.backOff = min(max(2*l.backOff, firstWait), longestWait)
		wait = l.backOff
	}
	// A reply that was already on its way must not shorten the wait.
	if until := now.Add(min(wait, longestWait)); wait > 0 && until.After(l.until) {
		l.until = until
	}
}

func untilReset(header http.Header, budget string, now time.Time) time.Duration {
	millis, err := strconv.ParseInt(header.Get("X-RateLimit-"+budget+"-Reset"), 10, 64)
	if err != nil {
		return 0
	}
	return time.UnixMilli(millis).Sub(now)
}
