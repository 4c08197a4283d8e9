// Package nudge decides when a worker is told of a problem, and words the
// message. It keeps no state of its own: its counters are a fold over the
// worker's events, so they survive a restart.
package nudge

import (
	"slices"
	"time"

	"jig/models"
)

// Counter is how far one type of nudge has come since its problem last cleared.
type Counter struct {
	// Sent counts confirmed deliveries, and Unheard the others. Tried is the last attempt.
	Sent, Unheard int       `json:",omitzero"`
	Tried         time.Time `json:",omitzero"`
	Escalated     bool      `json:",omitzero"`
}

// History is what a worker's events say of its nudges. A copy is independent.
// It is cached as JSON with the rest of the worker's state.
type History struct {
	Counters [models.NudgeTypeCount]Counter
	// Told holds the ids of the open comments that the agent has been given;
	// Telling, those of a nudge that is not yet confirmed.
	Told, Telling []string
	// Failures holds the last trees whose failed check it has been told of.
	Failures []string `json:",omitzero"`
	// Echoing is set if the agent's next prompt will be jig's own nudge.
	Echoing bool
	// Typing is the nudge that was begun, and whose end is not logged.
	Typing models.NudgeType
}

func (h *History) counter(kind models.NudgeType) *Counter {
	if i := slices.Index(models.NudgeTypes(), kind); i >= 0 {
		return &h.Counters[i]
	}
	return &Counter{}
}

// Unfinished returns the nudge, if any, that was being typed when the log
// ends, and whether the agent has reported a prompt since.
func (h *History) Unfinished() (kind models.NudgeType, taken bool) { return h.Typing, !h.Echoing }

// Apply adds one event.
func (h *History) Apply(e models.Event) {
	switch e.Type {
	case models.EventNudging:
		h.counter(e.Nudge).Tried, h.Telling, h.Echoing, h.Typing = e.Time, e.Comments, true, e.Nudge
	case models.EventNudged:
		h.counter(e.Nudge).Sent++
		if e.Nudge == models.NudgeCheck {
			h.Failures = first(slices.Concat(h.Telling, h.Failures))
		} else {
			h.Told = slices.Concat(h.Told, h.Telling)
		}
		h.Telling, h.Typing = nil, ""
	case models.EventChecked:
		h.clear(models.NudgeCheck, e.Code == 0)
	case models.EventUnheard:
		h.counter(e.Nudge).Unheard++
		h.Typing = ""
	case models.EventEscalated:
		h.counter(e.Nudge).Escalated = true
	case models.EventPrompt:
		// Work that a nudge sets off does not clear idleness, or it would never end.
		h.clear(models.NudgeIdle, !h.Echoing)
		h.clear(models.NudgeCheck, !h.Echoing)
		h.Echoing = false
	case models.EventCall, models.EventDone, models.EventAsked, models.EventIdle, models.EventLaunched:
		h.clear(models.NudgeStuck, true)
	case models.EventPull:
		if pr := e.Pull; pr != nil && !pr.State.Ended() {
			// Checks that have yet to pass clear nothing, nor does a reply that leaves
			// its thread open: either could go round for ever.
			h.clear(models.NudgeCI, pr.Checks == models.Healthy)
			h.clear(models.NudgeConflict, pr.Merges == models.Healthy)
			h.clear(models.NudgeReview, len(pr.Comments)+pr.Threads == 0)
			h.clear(models.NudgeBadCommits, len(pr.BadCommits) == 0)
			h.clear(models.NudgeIdle, true)
			h.Told = slices.DeleteFunc(slices.Clone(h.Told), func(id string) bool {
				return !slices.ContainsFunc(pr.Comments, func(c models.Comment) bool { return c.ID == id })
			})
		}
	}
}

// clear keeps the time of the last attempt, so a problem that comes and goes
// still waits for its cooldown.
func (h *History) clear(kind models.NudgeType, cleared bool) {
	if c := h.counter(kind); cleared {
		*c = Counter{Tried: c.Tried}
	}
}
