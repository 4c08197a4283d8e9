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

// Census counts the workers by their sign, in the order of the list, and then the unread: ◆2 ●5 •1.
func (t *Theme) Census(workers []models.Worker) string {
	var signs []string
	counts, colours, unread := map[string]int{}, map[string]Ink{}, 0
	for _, w := range workers {
		sign, _, colour := t.Standing(w)
		if counts[sign] == 0 {
			signs = append(signs, sign)
		}
		counts[sign], colours[sign] = counts[sign]+1, colour
		if w.Unread {
			unread++
		}
	}
	var parts []string
	for _, sign := range signs {
		parts = append(parts, colours[sign].Paint(fmt.Sprint(sign, counts[sign])))
	}
	if unread > 0 {
		parts = append(parts, t.Accent.Paint(fmt.Sprint(UnreadSign, unread)))
	}
	return strings.Join(parts, " ")
}

// UnreadSign marks a finished turn that the person has not looked at.
const UnreadSign = "•"

// FailureOf words one worker's failure among many, so that it names the worker.
func FailureOf(name string, err error) string {
	text := err.Error()
	if words := strings.Fields(text); name == "" || len(words) > 0 && strings.TrimSuffix(words[0], ":") == name {
		return text
	}
	return name + ": " + text
}
