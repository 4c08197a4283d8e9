package forge

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"jig/models"
)

// forgetAfter is how long an answer is kept after its last use.
const forgetAfter = 2 * time.Hour

// findings is the result of the requests that follow a summary. It is never changed once cached.
type findings struct {
	// number is the result of a search.
	number int
	// checks, if set, overrules the rollup.
	checks   models.Health
	failures []models.Check
	comments []models.Comment
	commits  []models.Commit
}

// stamp is a hash of the part of a summary that some findings depend on.
type stamp [sha256.Size]byte

func stampOf(facts ...any) stamp {
	data, _ := json.Marshal(facts) // they came from JSON
	return sha256.Sum256(data)
}

type cacheKey struct {
	repo    Repo
	subject string
	number  int
}

type cacheEntry struct {
	findings
	stamp stamp
	used  time.Time
}

// findingsCache keeps findings until their stamp changes.
type findingsCache struct {
	mu      sync.Mutex
	entries map[cacheKey]*cacheEntry
}

func (m *findingsCache) get(key cacheKey, current stamp, now time.Time) (findings, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	kept := m.entries[key]
	if kept == nil || kept.stamp != current {
		return findings{}, false
	}
	kept.used = now
	return kept.findings, true
}

func (m *findingsCache) put(key cacheKey, current stamp, f findings, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries[key] = &cacheEntry{f, current, now}
}

func (m *findingsCache) sweep(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.entries, func(_ cacheKey, kept *cacheEntry) bool { return now.Sub(kept.used) > forgetAfter })
}
