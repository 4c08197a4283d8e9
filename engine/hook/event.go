package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/gate"
	"jig/engine/git"
	"jig/engine/record"
	"jig/engine/worker"
	"jig/models"
)

// event is one report, with the worker or place that it comes from.
type event struct {
	Hook
	agent.Report
	began   time.Time
	session record.Session
	// folder and name are empty for an agent that jig did not start.
	folder worker.Folder
	name   string
	repo   models.Repo
	root   string
}

func (h Hook) event(report agent.Report) *event {
	e := &event{Hook: h, Report: report, began: time.Now(), session: record.SessionOf(h.Dirs, h.Agent.Name(), report.Session)}
	// A worker is judged from its own worktree, wherever it has gone since.
	if id := h.Getenv(worker.EnvID); id != "" {
		folder := worker.FolderOf(h.Dirs, id)
		if origin := folder.Origin(); origin != nil {
			e.folder, e.name, e.repo, e.root = folder, origin.Name, origin.Repo, origin.Worktree
			return e
		}
	}
	at, _ := git.Locate(report.Call.Cwd) // outside a repository, the folder is the project
	e.repo, e.root = at.Repo, cmp.Or(at.Root, report.Call.Cwd)
	return e
}

func (e *event) place() gate.Place { return gate.Place{Root: e.root, Checkout: e.repo.Checkout} }

// log adds to the worker's events. Like a record, one that cannot be written
// blocks nothing.
func (e *event) log(entry models.Event) {
	if e.folder != "" {
		_ = e.folder.Append(entry)
	}
}

// note handles every report but a call to decide.
func (e *event) note(ctx context.Context) {
	switch e.Kind {
	case agent.SessionBegan:
		e.log(models.Event{Type: models.EventSession, Session: e.Session})
	case agent.Prompted:
		e.log(models.Event{Type: models.EventPrompt, Session: e.Session})
	case agent.DialogShown:
		e.log(models.Event{Type: models.EventDialog})
	case agent.AfterCall:
		e.log(models.Event{Type: models.EventDone, Call: e.Call.ID})
		e.session.Close(e.Call.ID, e.Error, e.Duration)
	case agent.TurnEnded:
		e.log(models.Event{Type: models.EventIdle, Text: e.Error})
		e.session.Abandon(func(r models.Record) bool { return r.CallRecord != nil && r.Subagent == "" })
		e.meter(ctx)
	case agent.SubagentDone:
		e.meter(ctx)
	case agent.SessionEnded:
		e.session.Abandon(func(models.Record) bool { return true })
		e.meter(ctx)
	}
}

func (e *event) meter(ctx context.Context) {
	if meter, ok := e.Agent.(agent.Metered); ok && e.Transcript != "" {
		_ = e.session.Meter(ctx, meter, e.Transcript, e.record(nil))
	}
}

// record starts the record of a call, or with nil, of a turn.
func (e *event) record(call *models.CallRecord) models.Record {
	return models.Record{
		ID: rand.Text(), Kind: models.KindCall, Time: e.began, Session: e.Session, CallRecord: call,
		ParentSession: e.Getenv("JIG_PARENT_SESSION"), AgentRole: cmp.Or(e.Getenv("JIG_AGENT_ROLE"), "main"),
		Condition: condition(e.Getenv("JIG_CONDITION")), AgentName: e.Agent.Name(), Worker: e.name, Repo: e.repo.Checkout,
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
	return e.Call.Tool + " " + clip(path, 200)
}

func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
