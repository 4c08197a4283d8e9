package hook

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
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
	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/engine/work/owner"
	"jig/engine/work/worker"
	"jig/models"
)

// event is one report, with the worker or place that it comes from.
type event struct {
	Hook
	agent.Report
	began     time.Time
	agentName string
	session   record.Session
	// folder and name are empty for an agent that jig did not start. launched
	// is set for a worker whose agent got its settings from jig.
	folder   worker.Folder
	name     string
	branch   string
	launched bool
	repo     models.Repo
	root     string
	choice   ticket.Choice
	policy   func() (config.Config, *gate.Policy)
	owner    func() *owner.Session
	learned  func() []string
	// repeat is set for a call that jig makes on the agent's behalf.
	repeat bool
	saving saving
}

func (h Hook) event(report agent.Report) *event {
	e := &event{Hook: h, Report: report, began: time.Now()}
	e.policy = sync.OnceValues(func() (config.Config, *gate.Policy) { return h.Policy(Place{e.repo.Checkout, e.root, e.folder}) })
	e.owner, e.learned = sync.OnceValue(e.newOwner), sync.OnceValue(e.learn)
	agentName := "mcp"
	// A worker is judged from its own worktree, wherever it has gone since.
	folder := worker.FolderOf(h.Dirs, h.Getenv(worker.EnvID))
	if origin := folder.Origin(); origin != nil {
		e.folder, e.name, e.repo, e.root = folder, origin.Name, origin.Repo, origin.Worktree
		e.branch = origin.Branch
		agentName, e.launched = cmp.Or(origin.Agent, agentName), origin.Agent != ""
	} else {
		at, _ := git.Locate(report.Call.Cwd) // outside a repository, the folder is the project
		e.repo, e.root = at.Repo, cmp.Or(at.Root, report.Call.Cwd)
	}
	if h.Agent != nil {
		agentName = h.Agent.Name()
	}
	e.join(agentName, report.Session)
	return e
}

// join makes the event one of an agent session's.
func (e *event) join(agentName, session string) {
	e.agentName, e.Session, e.session = agentName, session, record.SessionOf(e.Dirs, agentName, session)
	e.readChoice()
}

func (e *event) place() gate.Place {
	return gate.Place{
		Root: e.root, Checkout: e.repo.Checkout, Confined: e.folder.Confined, Ticket: e.ticketDir,
		Checkpointed: e.folder != "", Unprompted: e.repeat && e.folder == "",
	}
}

// verdict is the gate's word on the call, given what the session has been
// granted. Plugins' gates are left to decide, so they see a call once.
func (e *event) verdict() models.Verdict { return e.verdictAt(e.place(), nil) }

func (e *event) verdictAt(at gate.Place, more []models.Grant) models.Verdict {
	_, policy := e.policy()
	return policy.Recheck(e.hinted(), at, append(e.session.Grants(), more...))
}

func (e *event) hinted() models.Call {
	if e.Call.Hints == nil && strings.HasPrefix(e.Call.Tool, "mcp__") {
		e.Call.Hints = hints.Find(e.Dirs, e.root, e.Call.Tool)
	}
	return e.Call
}

// slot is where the call's permit goes, if anything of jig's could want one.
func (e *event) slot() (permit.Slot, bool) {
	slot, ok := permit.For(e.Dirs, e.root, e.Call)
	if e.folder.InOwnSandbox() { // where a permit would also answer the agent's question whether to leave that
		return slot, ok && strings.HasPrefix(e.Call.Tool, "mcp__")
	}
	return slot, ok && (e.folder != "" || e.Call.Tool != models.ToolBash && !e.Call.ChangesFile())
}

// log adds to the worker's events. Like a record, one that cannot be written
// blocks nothing.
func (e *event) log(entry models.Event) {
	if e.folder != "" {
		_ = e.folder.Append(entry)
	}
}

// record starts the record of a call, or with nil, of a turn.
func (e *event) record(call *models.CallRecord) models.Record {
	return models.Record{
		ID: rand.Text(), Kind: models.KindCall, Time: e.began, Session: e.Session, CallRecord: call,
		ParentSession: e.Getenv("JIG_PARENT_SESSION"), AgentRole: cmp.Or(e.Getenv("JIG_AGENT_ROLE"), "main"),
		Condition: condition(e.Getenv("JIG_CONDITION")), AgentName: e.agentName, Worker: e.name, Repo: e.repo.Checkout,
		Ticket: e.choice.Key,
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

// title names the call for the timeline, without its arguments.
func (e *event) title(action string) string {
	if e.Call.Path == "" {
		return cmp.Or(strings.Trim(action, "<>&|"), e.Call.Tool) // a redirection alone says too little
	}
	path := e.Call.Path
	if rel, err := filepath.Rel(e.root, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return e.Call.Tool + " " + chars.Clip(path, 200)
}
