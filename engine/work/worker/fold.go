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
	queued
)

// Fold is what a worker's events add up to. The zero value is an empty log.
// It is cached as JSON, so every field is exported, and a change to it or to
// Apply needs a new cacheVersion. A trimmed log stores it for good, so its
// fields must keep their names and meanings.
type Fold struct {
	Origin   *models.Origin
	Created  time.Time
	Terminal *models.Terminal
	// Session is the last agent session that had a prompt, and so can be resumed, unless it was cleared.
	Session string
	// Keeper is the id of the process that watches the agent, in its own pid
	// namespace, so it is never signalled. Head is the last commit noticed.
	Keeper int
	Head   string
	// Began is when its agent, or a session of that, last started.
	Began time.Time
	// AfterRemoved is what the worker that it waits for had done when that was removed.
	AfterRemoved *predecessor
	// PlanApproved is set once an agent that started in plan mode has left it.
	// Until then, PlanEdit is its last call to change the worktree.
	PlanApproved bool
	PlanEdit     string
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

	Stage stage
	End   RunEnd
	// OpensAsking is set until the session begins, if the agent then shows a dialog that no hook reports.
	OpensAsking bool
	// EndedBadly is set if the last run ended by itself, with a failure.
	EndedBadly bool `json:"Crashed"`
	// Unconfined says why its commands run in no sandbox.
	Unconfined string
	Swept      models.Event // what its sandbox last undid
	Note       string
	Notice     string // of its ticket, until the next prompt
	Reported   bool   // by this run's hooks
	Activity   models.Activity
	Since      time.Time         // of the last change of stage or activity
	Heard      time.Time         // the agent's last report
	Calls      map[string]string // what each does, of those allowed and not yet done
	Asks       map[string]ask    // by request

	// Held says why a queued worker waits for room, and HeldBase what it will start from.
	Held, HeldBase string
	Sleep          Sleep

	story
	checked
	landing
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
	f.applyPlan(e)
	f.Sleep.apply(e)
	f.applyRunEnd(e)
	f.apply(e)
	f.applyCheck(e)
	f.applyLanding(e)
	switch e.Type {
	case models.EventPull:
		f.Pull, f.Doubt = e.Pull, ""
		if e.Pull == nil || !e.Pull.State.Ended() {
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
		f.Notice = e.Text
	case models.EventClosed:
		if strings.Contains(f.Notice, e.Text) {
			f.Notice = ""
		}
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
		f.applyLifecycle(e)
	}
}

// applyLifecycle adds an event about the worker's process, as opposed to one from the daemon's supervision.
func (f *Fold) applyLifecycle(e models.Event) {
	switch e.Type {
	case models.EventSpawned:
		if f.Origin == nil {
			f.Origin, f.Created = e.Origin, e.Time
			f.setStage(settingUp, e, "")
		}
	case models.EventSetUp:
		if f.Stage == settingUp {
			f.Note = e.Text
		}
	case models.EventQueued:
		f.applyQueued(e)
	case models.EventAfterRemoved:
		f.AfterRemoved = &predecessor{Tip: e.Hash, Pull: e.Pull}
	case models.EventFailed:
		f.setStage(failed, e, e.Text)
	case models.EventTerminal:
		f.Terminal, f.OpensAsking = e.Terminal, e.Activity == models.InDialog
	case models.EventLaunched:
		f.setStage(launched, e, "")
		f.Keeper, f.Began = e.Pid, e.Time
	case models.EventWoke:
		if f.Stage == launched {
			f.setStage(launched, e, "")
			f.OpensAsking = e.Activity == models.InDialog
		}
	case models.EventWakeFailed:
		if f.Stage == launched { // it may have been logged as woken already
			f.Reported, f.Activity, f.Note = true, models.Waiting, "could not be woken: "+e.Text
		}
	case models.EventHeld:
		f.Held, f.HeldBase = e.Text, e.Detail
	case models.EventExited:
		f.setStage(exited, e, exitNote(e))
		f.EndedBadly = e.Code != 0 && e.Text == ""
	case models.EventRestored:
		f.setStage(exited, e, "restored")
		f.Terminal, f.Restored, f.Kept = nil, true, ""
	case models.EventSandbox:
		f.Unconfined = e.Text
	case models.EventSwept:
		f.Swept = e
	case models.EventCommit:
		f.Head = e.Hash
	case models.EventScreen:
		if e.Seen == f.Reports {
			f.setActivity(e.Activity, e.Time)
			f.showsError(e)
		}
	default:
		f.applyReport(e)
	}
}

func (f *Fold) applyReport(e models.Event) {
	switch e.Type {
	case models.EventSession:
		f.beginSession(e)
	case models.EventPrompt:
		f.Session, f.Prompts, f.Notice = e.Session, f.Prompts+1, ""
		// The echo of jig's own nudge is no sign of life in the middle of a turn.
		if f.Nudges.Echoing && f.Activity == models.Busy {
			e.Time = f.Heard
		}
		f.setActivity(models.Busy, e.Time)
	case models.EventCall:
		f.setActivity(models.Busy, e.Time)
		f.Calls = with(f.Calls, e.Call, f.Turn.Did)
	case models.EventDone, models.EventBlocked:
		f.setActivity(models.Busy, e.Time)
		delete(f.Calls, e.Call)
	case models.EventAsked:
		f.setActivity(models.Busy, e.Time)
		f.Asks = with(f.Asks, e.Request, ask{e.Time, e.Pid})
	case models.EventAnswered:
		delete(f.Asks, e.Request)
	case models.EventDialog:
		f.setActivity(models.InDialog, e.Time)
	case models.EventIdle:
		f.setActivity(models.Waiting, e.Time)
		if e.Text != "" && f.Stage == launched {
			f.Note = e.Text
		}
	default:
		return
	}
	f.Reported, f.Heard = true, e.Time
	f.Reports++
}

func (f *Fold) beginSession(e models.Event) {
	switch {
	case e.Cleared: // the new one cannot be resumed before its first prompt
		f.Session = ""
	case e.Resumed && f.Reported: // a person has switched to another conversation
		f.Session = e.Session
	}
	switch {
	case f.OpensAsking:
		f.setActivity(models.InDialog, e.Time)
	case f.Prompts == 0 && f.Origin != nil && f.Origin.Task != "" && f.Origin.Agent != "":
		f.setActivity(models.Busy, e.Time) // a first session with a task goes straight on to its prompt
	default:
		f.setActivity(models.Waiting, e.Time)
	}
	if !f.Sleep.Woken { // a wake is no new start, so it resumes no paused watch
		f.Began = e.Time
	}
	f.OpensAsking = false
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

func (f *Fold) setStage(s stage, e models.Event, note string) {
	f.Stage, f.Note, f.Since, f.Heard = s, note, e.Time, e.Time
	f.Reported, f.Activity, f.Calls, f.Asks = false, models.Unclear, nil, nil
	f.EndedBadly, f.Called, f.Held = false, time.Time{}, ""
}

// setActivity changes the activity. A hook that ends after its agent changes nothing.
func (f *Fold) setActivity(activity models.Activity, at time.Time) {
	if f.Stage != launched || f.Sleep.Asleep || activity == f.Activity {
		return
	}
	f.Activity, f.Since, f.Note = activity, at, ""
	if activity == models.Waiting {
		f.Calls = nil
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
	f.Calls, f.Asks = maps.Clone(f.Calls), maps.Clone(f.Asks)
	return f
}

// Crashed reports whether the agent's last run ended by itself, with a failure.
func (f Fold) Crashed() bool { return f.EndedBadly }

// InDialog reports whether the agent shows a dialog of its own.
func (f Fold) InDialog() bool { return f.Activity == models.InDialog && len(f.Asks) == 0 }

// Queued reports whether the worker waits for another, and so has no worktree.
func (f Fold) Queued() bool { return f.Stage == queued }
