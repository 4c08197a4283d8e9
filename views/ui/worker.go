package ui

import (
	"fmt"
	"strings"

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

// Census counts the workers by state, in the order of the list: ◆2 ●5.
func (t *Theme) Census(workers []models.Worker) string {
	var states []models.State
	counts := map[models.State]int{}
	for _, w := range workers {
		if counts[w.State]++; counts[w.State] == 1 {
			states = append(states, w.State)
		}
	}
	parts := make([]string, len(states))
	for i, state := range states {
		sign, colour := t.State(state)
		parts[i] = colour.Paint(fmt.Sprint(sign, counts[state]))
	}
	return strings.Join(parts, " ")
}

// FailureOf words one worker's failure among many, so that it names the worker.
func FailureOf(name string, err error) string {
	text := err.Error()
	if words := strings.Fields(text); name == "" || len(words) > 0 && strings.TrimSuffix(words[0], ":") == name {
		return text
	}
	return name + ": " + text
}
