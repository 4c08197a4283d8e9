// Package nudge decides when a worker is told of a problem, and words the
// message. It keeps no state of its own: its counters are a fold over the
// worker's events, so they survive a restart.
package nudge

import (
	"encoding/json"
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
type History struct {
	counters [models.NudgeTypeCount]Counter
	// told holds the ids of the open comments that the agent has been given;
	// telling, those of a nudge that is not yet confirmed.
	told, telling []string
	echoing       bool
	// typing is the nudge that was begun, and whose end is not logged.
	typing models.NudgeType
}

// MarshalJSON lets a worker's checkpoint hold the ledger.
func (l *History) MarshalJSON() ([]byte, error) { return json.Marshal(l.fields()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *History) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, l.fields()) }

func (l *History) fields() any {
	return &struct {
		Counters      *[models.NudgeTypeCount]Counter
		Told, Telling *[]string
		Echoing       *bool
		Typing        *models.NudgeType
	}{&l.counters, &l.told, &l.telling, &l.echoing, &l.typing}
}

func (l *History) counter(kind models.NudgeType) *Counter {
	if i := slices.Index(models.NudgeTypes(), kind); i >= 0 {
		return &l.counters[i]
	}
	return &Counter{}
}

// Echoing reports whether the agent's next prompt will be jig's own nudge.
func (l *History) Echoing() bool { return l.echoing }

// Unfinished returns the nudge, if any, that was being typed when the log
// ends, and whether the agent has reported a prompt since.
func (l *History) Unfinished() (kind models.NudgeType, taken bool) { return l.typing, !l.echoing }

// Apply adds one event.
func (l *History) Apply(e models.Event) {
	switch e.Type {
	case models.EventNudging:
		l.counter(e.Nudge).Tried, l.telling, l.echoing, l.typing = e.Time, e.Comments, true, e.Nudge
	case models.EventNudged:
		l.counter(e.Nudge).Sent++
		l.told, l.telling, l.typing = slices.Concat(l.told, l.telling), nil, ""
	case models.EventUnheard:
		l.counter(e.Nudge).Unheard++
		l.typing = ""
	case models.EventEscalated:
		l.counter(e.Nudge).Escalated = true
	case models.EventPrompt:
		// Work that a nudge sets off does not clear idleness, or it would never end.
		if !l.echoing {
			l.clear(models.NudgeIdle, true)
		}
		l.echoing = false
	case models.EventCall, models.EventDone, models.EventAsked, models.EventIdle, models.EventLaunched:
		l.clear(models.NudgeStuck, true)
	case models.EventPull:
		if pr := e.Pull; pr != nil && !pr.State.Ended() {
			// Checks that have yet to pass clear nothing, nor does a reply that leaves
			// its thread open: either could go round for ever.
			l.clear(models.NudgeCI, pr.Checks == models.Healthy)
			l.clear(models.NudgeConflict, pr.Merges == models.Healthy)
			l.clear(models.NudgeReview, len(pr.Comments)+pr.Threads == 0)
			l.clear(models.NudgeBadCommits, len(pr.BadCommits) == 0)
			l.clear(models.NudgeIdle, true)
			l.told = slices.DeleteFunc(slices.Clone(l.told), func(id string) bool {
				return !slices.ContainsFunc(pr.Comments, func(c models.Comment) bool { return c.ID == id })
			})
		}
	}
}

// clear keeps the time of the last attempt, so a problem that comes and goes
// still waits for its cooldown.
func (l *History) clear(kind models.NudgeType, cleared bool) {
	if c := l.counter(kind); cleared {
		*c = Counter{Tried: c.Tried}
	}
}
