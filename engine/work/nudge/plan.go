package nudge

import (
	"slices"
	"time"

	"jig/config"
	"jig/models"
)

// Situation is what is known of a worker at a tick.
type Situation struct {
	Worker  models.Worker
	History History
	// Fresh is set if Worker.Pull, or its absence, was confirmed in this tick.
	Fresh bool
	// Prompted is set once the agent has had anything to do.
	Prompted bool
	// Watching is set while it waits for a watch, and so is idle with good reason.
	Watching bool
	// Checking is set while land.check_on_idle checks its last turn, and Check is then the failure, if any.
	Checking bool
	Check    models.CheckReport
	// Awake is when the machine last woke. Silence before then is not the agent's.
	Awake time.Time
}

// failedCheck reports whether the last turn failed its check, and whether the agent has left the files so since it
// was told. A turn that asks does not count, nor one that a person stopped: a nudge would bury or overrule that.
func (s Situation) failedCheck() (failed, left bool) {
	failed = s.Check.State == models.CheckFailed && (s.Worker.Ending == models.EndedDone || s.Worker.Ending == models.EndedFailing)
	return failed, failed && slices.Contains(s.History.Failures, s.Check.Tree)
}

// Step is what to do about one problem.
type Step struct {
	Type models.NudgeType
	// Number is this nudge's place among the Max that may be sent.
	Number, Max int
	// Escalate is set when they are spent, and a person is to be told instead.
	Escalate bool
	// Comments is the feedback that the agent has not been given.
	Comments []models.Comment
	// Check is the check that failed.
	Check models.CheckReport
}

// Next returns the one thing that is due for a worker, if any. A worker at work
// is left alone: it may be mending the problem already. So is one whose model
// is out of reach, since a nudge would only fail again.
func Next(now time.Time, s Situation, health config.Health) (Step, bool) {
	w := s.Worker
	if w.Agent == "" || w.Refused != "" || w.AgentState != models.Idle && w.AgentState != models.Stalled || w.Pull != nil && w.Pull.State != models.PullDraft {
		return Step{}, false
	}
	quiet := now.Sub(w.Since) >= health.Silence() && now.Sub(s.Awake) >= health.Silence()
	var draft models.PullRequest
	if w.Pull != nil && s.Fresh && w.AgentState == models.Idle {
		draft = *w.Pull
	}
	news := slices.DeleteFunc(slices.Clone(draft.Comments), func(c models.Comment) bool { return slices.Contains(s.History.Told, c.ID) })
	// Feedback is given once. If the agent then leaves it, only a person can help.
	ignored := len(news) == 0 && len(draft.Comments) > 0 && quiet
	failed, left := s.failedCheck()
	waits := s.Watching || s.Checking || failed || w.Ending == models.EndedQuestion
	problems := map[models.NudgeType]bool{
		models.NudgeStuck:      w.AgentState == models.Stalled && quiet,
		models.NudgeIdle:       w.AgentState == models.Idle && quiet && s.Prompted && s.Fresh && w.Pull == nil && !waits,
		models.NudgeCheck:      failed && (!left || quiet),
		models.NudgeCI:         draft.Checks == models.Unhealthy,
		models.NudgeConflict:   draft.Merges == models.Unhealthy,
		models.NudgeReview:     len(news) > 0 || ignored,
		models.NudgeBadCommits: len(draft.BadCommits) > 0,
	}
	for _, kind := range models.NudgeTypes() {
		c, limit := s.History.counter(kind), health.Limit(kind)
		if problems[kind] && limit.Max > 0 && !c.Escalated && now.Sub(c.Tried) >= limit.Cooldown {
			spent := max(c.Sent, c.Unheard-1) >= limit.Max || kind == models.NudgeReview && ignored || kind == models.NudgeCheck && left
			return Step{Type: kind, Number: c.Sent + 1, Max: limit.Max, Escalate: spent, Comments: news, Check: s.Check}, true
		}
	}
	return Step{}, false
}
