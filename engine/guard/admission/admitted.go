package admission

import (
	"context"
	"crypto/rand"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/gate"
	"jig/engine/guard/mask"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// needWait is how long a running command waits for a person.
const needWait = 2 * time.Minute

// Admitted is a call that the gate has allowed, with what it may use while it runs.
type Admitted struct {
	Call    models.Call
	Verdict models.Verdict
	// Seen is set when a person has allowed this very call, and Preview is the
	// fingerprint of the preview that they were shown, if any.
	Seen    bool
	Preview string

	e *Event
	// own is set when no hook knows of the call, so its record is ours to close.
	own     bool
	unclean error
	// unattended is set for a repeat, for which nobody is asked.
	unattended bool
}

// Cleaner cleans the call's output as its environment demands.
func (a *Admitted) Cleaner() *mask.Cleaner { return a.e.NewCleaner(a.Verdict.Mask) }

// Clean redacts, masks and caps the call's result.
func (a *Admitted) Clean(result models.Result) (reply agent.Reply) {
	reply, a.unclean = a.e.Clean(result, a.Verdict.Mask)
	return reply
}

// Note adds to the call's record what its tool says of it.
func (a *Admitted) Note(facts models.Facts, refused bool) {
	_ = a.e.Records.Note(a.e.Call.ID, func(r *models.Record) { // like any record, it blocks nothing
		if r.Facts = facts; refused {
			r.ErrorKind = models.ErrorRefused
		}
	})
}

// Done records the outcome of a call that no hook will report.
func (a *Admitted) Done(failed bool) {
	if !a.own {
		return
	}
	if a.e.Duration = time.Since(a.e.began); failed {
		a.e.Error = "the tool failed"
	}
	a.e.Close(a.unclean)
}

// Running shows that a worker's command is under way, until end gets its exit code.
// What the agent runs for itself, with no call of the model's, does not count.
func (a *Admitted) Running(ctx context.Context) (end func(code int)) {
	if a.own || a.e.Folder == "" {
		return func(int) {}
	}
	done := a.e.Folder.RunsCommand(ctx)
	return func(code int) {
		if code != 0 && !a.Call.Background {
			a.e.Log(models.Event{Type: models.EventNonZero, Call: a.Call.ID, Code: code})
		}
		done()
	}
}

// Site is where an admitted call runs, and what holds there.
type Site struct {
	gate.Confinement
	Config config.Config
	Repo   models.Repo
	Root   string
	// Worker is empty for an agent that jig did not start.
	Worker worker.Folder
	// Ticket is the folder of the active ticket, if there is one.
	Ticket string
}

// Site describes where the call runs.
func (a *Admitted) Site() Site {
	cfg, rules := a.e.Rules()
	return Site{rules.Confinement(a.e.place(), a.e.Records.Grants()), cfg, a.e.Repo, a.e.Worktree, a.e.Folder, a.e.ticketDir()}
}

// Judge returns the gate's word on one program's call, and records nothing.
func (a *Admitted) Judge(argv []string, dir string) models.Finding {
	_, rules := a.e.Rules()
	return rules.Recheck(models.Call{Tool: models.ToolBash, Command: proc.Line(argv), Cwd: dir}, a.e.place(), nil).Finding
}

// Has reports whether a rule or an earlier answer meets a need.
func (a *Admitted) Has(need models.Need) bool {
	return a.needing(need).Verdict().Decision == models.Allow
}

// Permits decides what the sandbox asks on the running call's behalf. It is
// safe for concurrent use.
func (a *Admitted) Permits(ctx context.Context, need models.Need) bool {
	e := a.needing(need)
	if allowed := e.Verdict().Decision == models.Allow; allowed || a.unattended {
		return allowed // a record for each connection would drown the others
	}
	ruling := e.Decide(ctx, needWait)
	if ruling.Decision == models.Deny {
		return false
	}
	// The command that needed the folder or login has failed by now, so once is of no use.
	if need.Kind != models.NeedConnect {
		_ = e.Records.Grant(models.Request{Asks: ruling.Verdict.Asks}.Grants())
	}
	e.Close(nil)
	return true
}

func (a *Admitted) needing(need models.Need) *Event {
	e := a.e.NewEvent(agent.Report{Kind: agent.BeforeCall, Call: models.Call{
		ID: rand.Text(), Tool: models.ToolSandbox, Cwd: a.Call.Cwd, Need: &need,
	}})
	e.join(a.e.AgentName, a.e.Session)
	e.Parent = a.Call.ID
	return e
}
