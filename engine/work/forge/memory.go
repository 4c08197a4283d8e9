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

// findings is what further requests told. It is never changed once kept.
type findings struct {
	// number is the result of a search.
	number int
	// checks, if set, overrules the rollup.
	checks   models.Health
	failures []models.Check
	comments []models.Comment
	commits  []models.Commit
}

// stamp stands for the part of a summary that some findings depend on.
type stamp [sha256.Size]byte

func stampOf(facts ...any) stamp {
	data, _ := json.Marshal(facts) // they came from JSON
	return sha256.Sum256(data)
}

type memoryKey struct {
	repo    Repo
	subject string
	number  int
}

type memo struct {
	findings
	stamp stamp
	used  time.Time
}

// memory keeps findings for as long as their stamp holds.
type memory struct {
	mu    sync.Mutex
	memos map[memoryKey]*memo
}

func (m *memory) recall(key memoryKey, current stamp, now time.Time) (findings, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	kept := m.memos[key]
	if kept == nil || kept.stamp != current {
		return findings{}, false
	}
	kept.used = now
	return kept.findings, true
}

func (m *memory) keep(key memoryKey, current stamp, f findings, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.memos == nil {
		m.memos = map[memoryKey]*memo{}
	}
	m.memos[key] = &memo{f, current, now}
}

func (m *memory) sweep(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.memos, func(_ memoryKey, kept *memo) bool { return now.Sub(kept.used) > forgetAfter })
}
