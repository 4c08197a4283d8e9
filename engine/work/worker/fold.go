// Package worker runs agents in worktrees and terminals. All that is known
// about a worker is in its event log, so any process can act on one, and none
// has to be running.
package worker

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"jig/engine/work/nudge"
	"jig/models"
)

// stage is how far the worker's current run has come.
type stage int

const (
	settingUp stage = iota
	launched
	exited
	failed
)

// Fold is what a worker's events add up to. The zero value is an empty log.
// A change to it, or to Apply, needs a new cacheVersion.
type Fold struct {
	Origin   *models.Origin
	Created  time.Time
	Terminal *models.Terminal
	// Session is the last agent session that had a prompt, and so can be resumed.
	Session string
	// Keeper is the id of the process that watches the agent, in its own pid
	// namespace, so it is never signalled. Head is the last commit noticed.
	Keeper int
	Head   string
	// Began is when its agent, or a session of that, last started.
	Began time.Time
	// Events counts all lines; Reports, the agent's; Prompts, its prompts.
	Events, Reports, Prompts int

	// Pull is its pull request as last seen; Doubt, why the last lookup failed.
	Pull   *models.PullRequest
	Doubt  string
	Nudges nudge.History
	// Kept says why cleanup left it. Restored is set once a person has brought it back.
	Kept     string
	Restored bool
	// Called is when a person was last told that it had failed, or was in a dialog.
	Called time.Time
	// RefLost is the last report that a ref lost commits during one of its commands,
	// until that is undone. RefLostTold is set once a person has been notified of it.
	RefLost     models.Event
	RefLostTold bool
	// CardSince is when cleanup began to wait for its ticket's card, and CardAsked
	// is set once the request has been typed.
	CardSince time.Time
	CardAsked bool

	stage   stage
	crashed bool
	// unconfined says why its commands run in no sandbox.
	unconfined string
	swept      models.Event // what its sandbox last undid
	note       string
	notice     string // of its ticket, until the next prompt
	reported   bool   // by this run's hooks
	activity   models.Activity
	since      time.Time       // of the last change of stage or activity
	heard      time.Time       // the agent's last report
	calls      map[string]bool // allowed, and not yet done
	asks       map[string]ask  // by request
}

type ask struct {
	Since time.Time
	Pid   int
}

// Apply adds one event. Unknown types and later versions change nothing.
func (f *Fold) Apply(e models.Event) {
	f.Events++
	if e.V != models.EventVersion {
		return
	}
	defer f.Nudges.Apply(e)
	switch e.Type {
	case models.EventPull:
		if f.Pull, f.Doubt = e.Pull, ""; e.Pull == nil || !e.Pull.State.Ended() {
			f.Kept = ""
		}
	case models.EventDoubt:
		f.Doubt = e.Text
	case models.EventKept:
		f.Kept = e.Text
	case models.EventCard:
		f.CardSince, f.CardAsked = e.Time, false
	case models.EventNudging:
		f.CardAsked = f.CardAsked || e.Nudge == models.NudgeCard
	case models.EventNotice:
		f.notice = e.Text
	case models.EventRefLost:
		f.RefLost, f.RefLostTold = e, false
	case models.EventUndone:
		if strings.Contains(f.RefLost.Text, e.Hash) {
			f.RefLost = models.Event{}
		}
	case models.EventEscalated:
		if e.Nudge == "" {
			f.Called, f.RefLostTold = e.Time, f.RefLost.Text != ""
		}
	default:
		f.live(e)
	}
}

// live adds an event of the worker's own life, as against its supervision.
func (f *Fold) live(e models.Event) {
	switch e.Type {
	case models.EventSpawned:
		if f.Origin == nil {
			f.Origin, f.Created = e.Origin, e.Time
			f.enter(settingUp, e, "")
		}
	case models.EventFailed:
		f.enter(failed, e, e.Text)
	case models.EventTerminal:
		f.Terminal = e.Terminal
	case models.EventLaunched:
		f.enter(launched, e, "")
		f.Keeper, f.Began = e.Pid, e.Time
	case models.EventExited:
		f.enter(exited, e, exitNote(e))
		f.crashed = e.Code != 0 && e.Text == ""
	case models.EventRestored:
		f.enter(exited, e, "restored")
		f.Terminal, f.Restored, f.Kept = nil, true, ""
	case models.EventSandbox:
		f.unconfined = e.Text
	case models.EventSwept:
		f.swept = e
	case models.EventCommit:
		f.Head = e.Hash
	case models.EventScreen:
		if e.Seen == f.Reports {
			f.become(e.Activity, e.Time)
		}
	default:
		f.report(e)
	}
}

func (f *Fold) report(e models.Event) {
	switch e.Type {
	case models.EventSession:
		f.Began = e.Time
		// A first session with a task goes straight on to its prompt.
		if f.Prompts == 0 && f.Origin != nil && f.Origin.Task != "" && f.Origin.Agent != "" {
			f.become(models.Busy, e.Time)
		} else {
			f.become(models.Waiting, e.Time)
		}
	case models.EventPrompt:
		f.Session, f.Prompts, f.notice = e.Session, f.Prompts+1, ""
		// The echo of jig's own nudge is no sign of life in the middle of a turn.
		if f.Nudges.Echoing() && f.activity == models.Busy {
			e.Time = f.heard
		}
		f.become(models.Busy, e.Time)
	case models.EventCall:
		f.become(models.Busy, e.Time)
		f.calls = with(f.calls, e.Call, true)
	case models.EventDone, models.EventBlocked:
		f.become(models.Busy, e.Time)
		delete(f.calls, e.Call)
	case models.EventAsked:
		f.become(models.Busy, e.Time)
		f.asks = with(f.asks, e.Request, ask{e.Time, e.Pid})
	case models.EventAnswered:
		delete(f.asks, e.Request)
	case models.EventDialog:
		f.become(models.InDialog, e.Time)
	case models.EventIdle:
		f.become(models.Waiting, e.Time)
		if e.Text != "" && f.stage == launched {
			f.note = e.Text
		}
	default:
		return
	}
	f.reported, f.heard = true, e.Time
	f.Reports++
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

func (f *Fold) enter(s stage, e models.Event, note string) {
	f.stage, f.note, f.since, f.heard = s, note, e.Time, e.Time
	f.reported, f.activity, f.calls, f.asks = false, models.Unclear, nil, nil
	f.crashed, f.Called = false, time.Time{}
}

// become changes the activity. A hook that ends after its agent changes nothing.
func (f *Fold) become(activity models.Activity, at time.Time) {
	if f.stage != launched || activity == f.activity {
		return
	}
	f.activity, f.since, f.note = activity, at, ""
	if activity == models.Waiting {
		f.calls = nil
	}
}

func exitNote(e models.Event) string {
	if e.Text == "" && e.Code != 0 {
		return fmt.Sprintf("exit code %d", e.Code)
	}
	return e.Text
}

// clone returns a Fold that later events do not change.
func (f Fold) clone() Fold {
	f.calls, f.asks = maps.Clone(f.calls), maps.Clone(f.asks)
	return f
}

// Crashed reports whether the agent's last run ended by itself, with a failure.
func (f Fold) Crashed() bool { return f.crashed }

// InDialog reports whether the agent shows a dialog of its own.
func (f Fold) InDialog() bool { return f.activity == models.InDialog && len(f.asks) == 0 }
