package admission

import (
	"cmp"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/gate"
	"jig/engine/guard/mcp/hints"
	"jig/engine/guard/permit"
	"jig/engine/guard/record"
	"jig/engine/memory/ticket"
	"jig/engine/sys/git"
	"jig/engine/work"
	"jig/engine/work/owner"
	"jig/engine/work/worker"
	"jig/models"
)

// Event is one report, with the worker or place that it comes from.
type Event struct {
	Controller
	agent.Report
	began     time.Time
	AgentName string
	Records   record.Session
	// Folder and name are empty for an agent that jig did not start. launched
	// is set for a worker whose agent got its settings from jig.
	Folder   worker.Folder
	name     string
	branch   string
	Launched bool
	Repo     models.Repo
	Worktree string
	Choice   ticket.Choice
	Rules    func() (config.Config, *gate.Policy)
	owner    func() *owner.Session
	learned  func() []string
	// repeat is set for a call that jig makes on the agent's behalf.
	repeat bool
	saving saving
}

// NewEvent finds out whose report this is. It reads the policy only once that is needed.
func (c Controller) NewEvent(report agent.Report) *Event {
	e := &Event{Controller: c, Report: report, began: time.Now()}
	e.Rules = sync.OnceValues(func() (config.Config, *gate.Policy) {
		return c.Policy.At(work.Place{Checkout: e.Repo.Checkout, Root: e.Worktree, Worker: e.Folder})
	})
	e.owner, e.learned = sync.OnceValue(e.newOwner), sync.OnceValue(e.learn)
	agentName := "mcp"
	// A worker is judged from its own worktree, wherever it has gone since.
	folder := worker.FolderOf(c.Dirs, c.Getenv(worker.EnvID))
	if origin := folder.Origin(); origin != nil {
		e.Folder, e.name, e.Repo, e.Worktree = folder, origin.Name, origin.Repo, origin.Worktree
		e.branch = origin.Branch
		agentName, e.Launched = cmp.Or(origin.Agent, agentName), origin.Agent != ""
	} else {
		at, _ := git.Locate(report.Call.Cwd) // outside a repository, the folder is the project
		e.Repo, e.Worktree = at.Repo, cmp.Or(at.Root, report.Call.Cwd)
	}
	if c.Agent != nil {
		agentName = c.Agent.Name()
	}
	e.join(agentName, report.Session)
	return e
}

// join makes the event one of an agent session's.
func (e *Event) join(agentName, session string) {
	e.AgentName, e.Session, e.Records = agentName, session, record.SessionOf(e.Dirs, agentName, session)
	e.ReadChoice()
}

func (e *Event) place() gate.Place {
	return gate.Place{
		Root: e.Worktree, Checkout: e.Repo.Checkout, Confined: e.Folder.Confined, Ticket: e.ticketDir,
		Checkpointed: e.Folder != "", Unprompted: e.repeat && e.Folder == "",
	}
}

// Verdict is the gate's word on the call, given what the session has been
// granted. Plugins' gates are left to decide, so they see a call once.
func (e *Event) Verdict() models.Verdict { return e.verdictAt(e.place(), nil) }

func (e *Event) verdictAt(at gate.Place, more []models.Grant) models.Verdict {
	_, rules := e.Rules()
	return rules.Recheck(e.hinted(), at, append(e.Records.Grants(), more...))
}

func (e *Event) hinted() models.Call {
	if e.Call.Hints == nil && strings.HasPrefix(e.Call.Tool, "mcp__") {
		e.Call.Hints = hints.Find(e.Dirs, e.Worktree, e.Call.Tool)
	}
	return e.Call
}

// Slot is where the call's permit goes, if anything of jig's could want one.
func (e *Event) Slot() (permit.Slot, bool) {
	slot, ok := permit.For(e.Dirs, e.Worktree, e.Call)
	if e.Folder.InOwnSandbox() { // there, a permit would also let the agent leave its own sandbox unasked
		return slot, ok && strings.HasPrefix(e.Call.Tool, "mcp__")
	}
	return slot, ok && (e.Folder != "" || e.Call.Tool != models.ToolBash && !e.Call.ChangesFile())
}

// Log adds to the worker's events. Like a record, one that cannot be written
// blocks nothing.
func (e *Event) Log(entry models.Event) {
	if e.Folder != "" {
		_ = e.Folder.Append(entry)
	}
}

// NewRecord starts the record of a call, or with nil, of a turn.
func (e *Event) NewRecord(call *models.CallRecord) models.Record {
	return models.Record{
		ID: rand.Text(), Kind: models.KindCall, Time: e.began, Session: e.Session, CallRecord: call,
		ParentSession: e.Getenv("JIG_PARENT_SESSION"), AgentRole: cmp.Or(e.Getenv("JIG_AGENT_ROLE"), "main"),
		Condition: condition(e.Getenv("JIG_CONDITION")), AgentName: e.AgentName, Worker: e.name, Repo: e.Repo.Checkout,
		Ticket: e.Choice.Key,
	}
}

// condition returns the label of an experiment, or nothing if it is not one.
func condition(text string) string {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"
	if len(text) > 32 || strings.Trim(text, allowed) != "" {
		return ""
	}
	return text
}
