package models

import (
	"slices"
	"time"
)

// NudgeType is a problem that jig tells a worker about.
type NudgeType string

// The types of nudge.
const (
	NudgeStuck      NudgeType = "stuck"
	NudgeCheck      NudgeType = "check"
	NudgeConflict   NudgeType = "conflict"
	NudgeCI         NudgeType = "ci"
	NudgeReview     NudgeType = "review"
	NudgeBadCommits NudgeType = "bad_commits"
	NudgeIdle       NudgeType = "idle"

	// NudgeTypeCount is how many there are.
	NudgeTypeCount = 7

	// NudgeCard asks for a ticket's card. It is sent once, so it has no counter.
	NudgeCard NudgeType = "card"
)

// NudgeTypes lists the types, in the order in which they are best mended.
func NudgeTypes() []NudgeType {
	return []NudgeType{NudgeStuck, NudgeCheck, NudgeConflict, NudgeCI, NudgeReview, NudgeBadCommits, NudgeIdle}
}

// DaemonStatus is what the daemon says of itself. It is a released format.
type DaemonStatus struct {
	// State is "running", "stalled" or "not running".
	State string `json:"state"`
	Pid   int    `json:"pid,omitempty"`
	// App is set when the daemon runs inside an app, and not `jig daemon`.
	App      bool      `json:"app,omitempty"`
	Version  string    `json:"version,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	LastTick time.Time `json:"lastTick,omitzero"`
	Log      string    `json:"log,omitempty"`
	Actors   []Actor   `json:"actors"`
	// Older is set when it is a release that cannot serve this jig's app, watches or panels.
	Older bool `json:"older,omitempty"`
	// Goroutines comes back to the same number whenever the daemon is at rest.
	Goroutines int `json:"goroutines,omitempty"`
}

// The states of the daemon.
const (
	DaemonRunning    = "running"
	DaemonStalled    = "stalled"
	DaemonNotRunning = "not running"
)

// Healthy reports whether it ticks, and no actor hangs.
func (s DaemonStatus) Healthy() bool {
	return s.State == DaemonRunning && !slices.ContainsFunc(s.Actors, func(a Actor) bool { return a.Hung })
}

// Actor is one kind of the daemon's blocking work.
type Actor struct {
	Name     string    `json:"name"`
	Finished time.Time `json:"finished,omitzero"`
	// BusySince and BusyWith describe its oldest job that has not ended.
	BusySince time.Time `json:"busySince,omitzero"`
	BusyWith  string    `json:"busyWith,omitempty"`
	Hung      bool      `json:"hung,omitempty"`
	// Errors holds the last failure in each repository where it now fails.
	Errors []string `json:"errors,omitempty"`
}
