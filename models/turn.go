package models

import (
	"cmp"
	"slices"
	"strings"
)

// Ending is how a turn ended.
type Ending string

// The endings. A turn that a person interrupted has none.
const (
	EndedDone     Ending = "done"
	EndedQuestion Ending = "question"
	// EndedFailing is a turn in which the last command that does more than read failed.
	EndedFailing Ending = "failing"
	// EndedInError is a turn that the model's API refused, as for a usage limit.
	EndedInError Ending = "error"
)

// Turn is what a worker is doing, or how it left off. All its text is redacted, and on one line.
type Turn struct {
	// Turns counts those that have ended.
	Turns int `json:"turns,omitempty"`
	// Ending, Said and Unread are of the last turn, until the next prompt. Said is the end of its message.
	Ending Ending `json:"ending,omitempty"`
	Said   string `json:"said,omitempty"`
	Unread bool   `json:"unread,omitempty"`
	// Doing is the call under way, and Did this turn's latest call or its prompt.
	// After EndedFailing, Did is the command that failed.
	Doing string `json:"doing,omitempty"`
	Did   string `json:"did,omitempty"`
	// Background is set while the agent takes prompts, and a command or subagent of its still runs.
	Background bool `json:"background,omitempty"`
	// Refused is what the model's API answered, if that ended the turn or is holding it up.
	Refused string `json:"refused,omitempty"`
}

// Spend is what a worker's model has used. Its Model is the latest.
type Spend struct {
	Usage
	// Context is the tokens in the conversation now. Window is how many fit, or 0 if the agent does not say.
	Context int64 `json:"context,omitempty"`
	Window  int64 `json:"window,omitempty"`
}

// Add returns the sum of both, with the later one's model and context where it has them.
func (s Spend) Add(later Spend) Spend {
	return Spend{
		Usage: Usage{
			Model: cmp.Or(later.Model, s.Model), Input: s.Input + later.Input, Output: s.Output + later.Output,
			CacheRead: s.CacheRead + later.CacheRead, CacheWrite: s.CacheWrite + later.CacheWrite, Cost: s.Cost + later.Cost,
		},
		Context: cmp.Or(later.Context, s.Context), Window: cmp.Or(later.Window, s.Window),
	}
}

// Lines is the size of a change.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Urgency is how soon a worker needs a person. The most urgent is the lowest.
type Urgency int

// The urgencies.
const (
	HasRequest Urgency = iota
	HasQuestionOrFailure
	HasUnread
	NeedsNobody
)

// Urgency says how soon the worker needs a person. A question or a failed
// command that has been read is the person's to come back to.
func (w Worker) Urgency() Urgency {
	switch {
	case w.State == Asking:
		return HasRequest
	case w.State == Failed, w.State == Stalled, w.Refused != "" && !w.AgentState.Ended(), w.Unread && w.Ending != EndedDone:
		return HasQuestionOrFailure
	case w.Unread:
		return HasUnread
	default:
		return NeedsNobody
	}
}

// TakesPrompts reports whether the agent waits at its input line.
func (w Worker) TakesPrompts() bool { return w.AgentState == Idle || w.Background }

// CompareWorkers orders the list: whoever needs a person comes first.
func CompareWorkers(a, b Worker) int {
	longestWaiting := 0
	if a.State == Asking {
		longestWaiting = a.Since.Compare(b.Since)
	}
	return cmp.Or(int(a.Urgency()-b.Urgency()), slices.Index(stateOrder, a.State)-slices.Index(stateOrder, b.State),
		longestWaiting, a.Created.Compare(b.Created), strings.Compare(a.ID, b.ID))
}
