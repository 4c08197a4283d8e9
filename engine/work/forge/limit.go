package forge

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A primary window lasts an hour, so a longer wait comes from a wrong clock.
const longestWait = time.Hour

// rateLimitError reports that a host gets no request before Until.
type rateLimitError struct {
	Host  string
	Until time.Time
}

func (e *rateLimitError) Error() string {
	return fmt.Sprintf("the rate limit of %s is reached; wait until %s", e.Host, e.Until.Local().Format(time.TimeOnly))
}

// limit is the back-off from one host.
type limit struct {
	mu    sync.Mutex
	until time.Time
	// refusals counts the refusals since the last request that was let through.
	refusals int
}

func (l *limit) check(host string, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Before(l.until) {
		return &rateLimitError{host, l.until}
	}
	return nil
}

// note updates the back-off from a response, and returns an error if it was a refusal. The
// reply that spends the last point is good, but the next request would not be.
func (l *limit) note(host string, res *response, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	wait := res.wait(now)
	// Requests that were under way together count as one refusal, and cannot end the wait.
	waiting := now.Before(l.until)
	limited := res.limited()
	switch {
	case limited && !waiting:
		if wait <= 0 {
			wait = time.Minute << min(l.refusals, 4)
		}
		l.refusals++
	case !waiting && res.status == http.StatusOK:
		l.refusals = 0
	}
	if until := now.Add(min(wait, longestWait)); wait > 0 && until.After(l.until) {
		l.until = until
	}
	if limited {
		return &rateLimitError{host, l.until}
	}
	return nil
}

// wait is how long the headers say to stay away.
func (r *response) wait(now time.Time) time.Duration {
	seconds, _ := strconv.ParseInt(r.header.Get("Retry-After"), 10, 32)
	wait := time.Duration(seconds) * time.Second
	if reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && r.spent() {
		wait = max(wait, time.Unix(reset, 0).Sub(now))
	}
	return wait
}

func (r *response) spent() bool { return r.header.Get("X-Ratelimit-Remaining") == "0" }

// limited recognises both limits, neither of which has a status of its own.
func (r *response) limited() bool {
	says := func(message string) bool { return strings.Contains(strings.ToLower(message), "rate limit") }
	if r.status == http.StatusTooManyRequests || says(r.Message) {
		return true
	}
	refused := r.status == http.StatusForbidden || r.status == http.StatusOK && r.Data.Repository == nil
	if refused && (r.spent() || r.header.Get("Retry-After") != "") {
		return true
	}
	return slices.ContainsFunc(r.Errors, func(f *Fault) bool {
		return strings.HasPrefix(f.Type, "RATE_LIMIT") || says(f.Message)
	})
}
