package models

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
	// State is empty if there has been none. It is never CheckStale: see Worker.CheckState.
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
