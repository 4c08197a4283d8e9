package config

import (
	"slices"
	"strings"
	"time"
)

// Land says how work is checked, and how it is put on its base.
type Land struct {
	// Check is a shell line, or empty if there is none.
	Check               string `config:"check,text"`
	CheckTimeoutMinutes int    `config:"check_timeout_minutes,1-1440"`
	CheckOnIdle         bool   `config:"check_on_idle"`
	Strategy            string `config:"strategy,squash|rebase|merge"`
}

// CheckTimeout is the time limit as a duration.
func (l Land) CheckTimeout() time.Duration { return time.Duration(l.CheckTimeoutMinutes) * time.Minute }

// LandProblem returns a problem that may have kept a check from being read, or
// nil. Without it, a slip in a file would let work land unchecked.
func (c Config) LandProblem() *Problem {
	if c.Policy.Broken != nil {
		return c.Policy.Broken
	}
	if i := slices.IndexFunc(c.Problems, Problem.mayHideCheck); i >= 0 {
		return &c.Problems[i]
	}
	return nil
}

// mayHideCheck is true for a problem in [land], in a misspelt [land], or with a check under another header.
func (p Problem) mayHideCheck() bool {
	steps := strings.Split(p.Key, ".")
	_, likeLand := nearest(steps[0], []string{"land"})
	return likeLand || same(steps[len(steps)-1], "check")
}
