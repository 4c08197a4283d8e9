package ui

import (
	"cmp"
	"fmt"
	"jig/models"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Standing returns the sign, the word and the colour for a worker. How its turn
// ended says more than that it is idle.
func (t *Theme) Standing(w models.Worker) (sign, word string, colour Ink) {
	sign, word, colour = t.awakeStanding(w)
	switch {
	case !w.Asleep:
	case word == string(models.Idle):
		return asleepSign, "asleep", t.Dim
	default: // its question or its pull request still comes first
		word += " " + asleepSign
	}
	return sign, word, colour
}

const asleepSign = "z"

func (t *Theme) awakeStanding(w models.Worker) (sign, word string, colour Ink) {
	sign, colour = t.State(w.State)
	switch {
	case w.State == models.Asking, w.AgentState.Ended(), w.State == models.Merged, w.State == models.Closed:
	case w.Refused != "":
		return "✗", "API error", t.Bad
	case !w.TakesPrompts():
	case w.Ending == models.EndedQuestion:
		return "?", "question", t.Warn
	case w.Ending == models.EndedFailing:
		return "✗", "failing", t.Bad
	}
	return sign, string(w.State), colour
}

// Gist is a worker's second line: what it asks, what it is doing, or the end of what it said.
func (t *Theme) Gist(w models.Worker, width int) string {
	w.Said = strings.ReplaceAll(w.Said, "**", "")
	switch {
	case w.Refused != "":
		return t.Bad.Paint(Cut(Clean(w.Refused), width))
	case w.State == models.Asking:
		return t.Warn.Paint(Cut(Clean(cmp.Or(w.Doing, w.Note, w.Task)), width))
	case w.Doing != "" && w.Ending == "":
		return Cut(Clean(w.Doing), width)
	case w.Said != "" && w.Unread:
		return Tail(Clean(w.Said), width)
	case w.Said != "":
		return t.Dim.Paint(Tail(Clean(w.Said), width))
	default:
		return t.Dim.Paint(Cut(Clean(cmp.Or(w.Note, w.Did, w.Task, strings.Join(w.Command, " "))), width))
	}
}

var sentenceEnd = regexp.MustCompile(`[.!?:] `)

// Tail shortens a line to the last whole sentences that fit, or else to its last words.
func Tail(line string, width int) string {
	if Width(line) <= width {
		return line
	}
	end := ansi.TruncateLeft(line, Width(line)-width+1, "")
	if at := sentenceEnd.FindStringIndex(end); at != nil && Width(end[at[1]:]) > width/3 {
		return end[at[1]:]
	}
	if _, words, _ := strings.Cut(end, " "); Width(words) > width/2 {
		end = words
	}
	return Cut("…"+end, width)
}

// Lines draws the size of a change.
func (t *Theme) Lines(lines models.Lines) string {
	return t.Good.Paint("+"+Compact(int64(lines.Added))) + " " + t.Bad.Paint("-"+Compact(int64(lines.Removed)))
}

// SpendOf says what a worker's model has used, or nothing if that is not known.
func SpendOf(w models.Worker) string {
	s := w.Spend
	parts := []string{ModelOf(w)}
	for _, kind := range []struct {
		tokens int64
		name   string
	}{{s.Input, "in"}, {s.Output, "out"}, {s.CacheRead, "cache read"}, {s.CacheWrite, "cache write"}} {
		if kind.tokens > 0 {
			parts = append(parts, Compact(kind.tokens)+" "+kind.name)
		}
	}
	switch {
	case s.Context > 0 && s.Window > 0:
		parts = append(parts, fmt.Sprintf("context %d%%", s.Context*100/s.Window))
	case s.Context > 0:
		parts = append(parts, "context "+Compact(s.Context))
	}
	if s.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", max(s.Cost, 0.01)))
	}
	return strings.TrimPrefix(strings.Join(parts, " · "), " · ")
}

// ModelOf is the model that last answered a worker, or else the one that it was started with.
func ModelOf(w models.Worker) string { return cmp.Or(w.Spend.Model, w.Model) }
