package ui

import (
	"fmt"

	"jig/models"
)

// CommitsOf is the COMMITS column. Its last cell is for the sign of uncommitted changes.
func CommitsOf(w models.Worker) string {
	switch {
	case w.Progress == nil:
		return "- "
	case w.Progress.Dirty:
		return fmt.Sprintf("%d*", w.Progress.Commits)
	default:
		return fmt.Sprintf("%d ", w.Progress.Commits)
	}
}

// PullOf is the PR column.
func PullOf(w models.Worker) string {
	if w.Pull == nil {
		return "-"
	}
	return fmt.Sprint("#", w.Pull.Number)
}
