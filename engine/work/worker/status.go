package worker

import (
	"cmp"
	"time"

	"jig/models"
)

// Status is a worker's state, and what goes with it.
type Status struct {
	State      models.State
	Since      time.Time
	Note       string
	Ungoverned bool
}

// Status reads the state at a given time. Alive says whether the process that
// should be at work on the worker, its spawn or its keeper, still is.
func (f Fold) Status(now time.Time, silence time.Duration, alive bool) Status {
	s := Status{Since: f.Since, Note: f.Note}
	switch {
	case f.Stage == exited:
		s.State = models.Exited
	case f.Stage == failed:
		s.State = models.Failed
	case f.Stage == queued && f.Note != "":
		s.State = models.Failed
	case f.Stage == queued && alive && f.Held != "":
		s.State, s.Note = models.Queued, "held: "+f.Held
	case f.Stage == queued && alive:
		s.State, s.Note = models.Queued, "waits for "+f.Origin.After+" to merge"
	case f.Stage == queued:
		s.State, s.Note = models.Exited, "no longer waits for "+f.Origin.After+"; resume it to wait again"
	case f.Stage == settingUp && alive:
		s.State, s.Note = models.Starting, cmp.Or(f.Note, "setting up")
	case f.Stage == settingUp:
		s.State, s.Note = models.Failed, "set-up was interrupted"
	case !alive:
		s.State, s.Since, s.Note = models.Exited, f.Heard, "its terminal is gone"
	default:
		return f.liveStatus(s, now, silence)
	}
	return s
}

func (f Fold) liveStatus(s Status, now time.Time, silence time.Duration) Status {
	switch {
	case len(f.Asks) > 0:
		s.State, s.Since = models.Asking, now
		for _, a := range f.Asks {
			if a.Since.Before(s.Since) {
				s.Since = a.Since
			}
		}
	case f.Activity == models.InDialog:
		s.State, s.Note = models.Asking, "in its own dialog: attach to answer"
	case !f.Reported && f.Origin.Agent == "":
		s.State, s.Ungoverned = models.Running, true // no hooks are expected of it
	case !f.Reported:
		s.State, s.Ungoverned = models.Starting, now.Sub(f.Since) > hookPatience
	case f.Activity == models.Waiting:
		s.State = models.Idle
	case len(f.Calls) == 0 && now.Sub(f.Heard) >= silence:
		s.State, s.Since = models.Stalled, f.Heard
	default:
		s.State = models.Running
	}
	return s
}

// withPull returns the pull request's state in place of the agent's, unless the agent needs a person.
func withPull(agent models.State, pull *models.PullRequest) models.State {
	switch {
	case pull == nil || agent == models.Asking || agent == models.Queued:
		return agent
	case pull.State == models.PullMerged:
		return models.Merged
	case pull.State == models.PullClosed:
		return models.Closed
	case agent == models.Stalled || agent.Ended():
		return agent
	case pull.State == models.PullDraft:
		return models.Draft
	default:
		return models.InReview
	}
}

// hookPatience is how long an agent may take to report before it is flagged.
const hookPatience = 20 * time.Second
