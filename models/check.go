package models

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// CheckState is what is known of a tree's check.
type CheckState string

// The states of a check. A stale result is one for files that have changed since.
const (
	CheckRunning CheckState = "running"
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
	CheckStale   CheckState = "stale"
)

// CheckResult is a worker's last check.
type CheckResult struct {
	// State is empty if there has been none. It is CheckStale only once the settings have changed: see Worker.CheckState.
	State CheckState `json:"state,omitempty"`
	// Tree is the git tree that was checked.
	Tree string `json:"tree,omitempty"`
}

// CheckState is the CHECK column, or "" if the worker has had no check.
func (w Worker) CheckState() CheckState {
	if (w.Check.State == CheckPassed || w.Check.State == CheckFailed) && w.Check.Tree != w.Change.Tree {
		return CheckStale
	}
	return w.Check.State
}

// CheckReport is a worker's last check, with its output.
type CheckReport struct {
	CheckResult
	// Command is the check. Why says how it failed, as in "exited with 2".
	Command, Why string
	// Output is the redacted end of what it has printed.
	Output string
	Took   time.Duration
	// Cached is set if it did not have to run, and Stale if the worker's files changed while it did.
	Cached, Stale bool
}

// Verdict says how a check ended, to follow the word "check".
func (r CheckReport) Verdict() string {
	if r.State == CheckFailed {
		return strings.TrimSuffix("failed: it "+r.Why, ": it ")
	}
	precision := time.Second
	if r.Took < 10*time.Second {
		precision /= 10
	}
	return "passed in " + max(r.Took.Round(precision), precision).String()
}

// NoCheckError reports a repository that has no check.
type NoCheckError struct {
	Repo Repo
	// Suggestion is a check that the project's file From points to. Both are empty if none does.
	Suggestion, From string
}

// Setting returns the lines of TOML that would set the check.
func (e *NoCheckError) Setting() string {
	return "[land]\ncheck = " + strconv.Quote(cmp.Or(e.Suggestion, "make test"))
}

// Advice says what to do with Setting.
func (e *NoCheckError) Advice() string {
	if e.Suggestion == "" {
		return e.Repo.Name + " has no check. Name its test command in jig.toml, or for you alone in jig.local.toml, like this:"
	}
	return e.Repo.Name + " has no check. Going by its " + e.From + ", add this to jig.toml, or for you alone to jig.local.toml:"
}

func (e *NoCheckError) Error() string { return e.Advice() + "\n\n" + e.Setting() }
