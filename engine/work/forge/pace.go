package forge

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// smallestBatch keeps 50 workers within the hourly points, however far batches shrink.
	smallestBatch = 5
	// regrowAfter is how long batches stay at a size before they double again.
	regrowAfter = 30 * time.Minute
)

// errGaveUp is behind a 502 or 504, which is how GitHub ends a query that runs too long.
var errGaveUp = errors.New("did not answer in time")

// pace is how much one repository is asked at once, and when. GitHub takes extra
// points for a query that it ends, so repeating one costs more than the time.
type pace struct {
	mu       sync.Mutex
	halvings int
	resized  time.Time
	// failures counts the queries ended since the last that was answered.
	failures int
	until    time.Time
}

func (c *Client) paceOf(repo Repo) *pace { return c.paces.of(repo.String()) }

func (p *pace) check(repo Repo, now time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Before(p.until) {
		return fmt.Errorf("%s keeps timing out; jig asks again at %s", repo, p.until.Local().Format(time.TimeOnly))
	}
	return nil
}

// note starts the back-off at the second failure in a row, so that a smaller
// batch can be tried at once after the first.
func (p *pace) note(err error, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err == nil:
		p.failures = 0
	case errors.Is(err, errGaveUp) && !now.Before(p.until):
		p.failures++
		if p.failures > 1 {
			p.until = now.Add(time.Minute << min(p.failures-2, 4))
		}
	}
}

// size returns how many of at most so many items go in one request.
func (p *pace) size(most int, now time.Time) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.halvings > 0 && now.Sub(p.resized) >= regrowAfter {
		p.halvings, p.resized = p.halvings-1, now
	}
	return max(most>>p.halvings, smallestBatch)
}

// shrink makes batches at most half of one that failed, and reports whether they can be smaller.
func (p *pace) shrink(most, failed int, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resized = now
	if failed <= smallestBatch {
		return false
	}
	for most>>p.halvings > max(failed/2, smallestBatch) {
		p.halvings++
	}
	return true
}

// inBatches has ask make a request for each run of count items. A run that GitHub
// gives up on is asked for again in smaller ones.
func (c *Client) inBatches(repo Repo, count, most int, ask func(from, to int) error) {
	p := c.paceOf(repo)
	for from := 0; from < count; {
		to := min(from+p.size(most, c.now()), count)
		if err := ask(from, to); !errors.Is(err, errGaveUp) || !p.shrink(most, to-from, c.now()) {
			from = to
		}
	}
}
