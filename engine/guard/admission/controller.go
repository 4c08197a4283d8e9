// Package admission decides whether a call may run: it consults the gate, takes
// the checkpoint, asks a person if it must, and records the outcome. It also
// cleans the result. The hook, the command runner and the MCP proxy all use it.
package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/guard/policy"
	"jig/engine/memory/ticket"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/radar"
	"jig/models"
)

// Controller admits the calls of one process: a hook, the wrapper of a shell
// command, or an MCP server. It is copied freely.
type Controller struct {
	// Agent is nil in a process that does not know its agent.
	Agent   agent.Agent
	Dirs    store.Dirs
	Git     *git.Client
	Policy  *policy.Loader
	Issues  *work.Issues
	Cwd     string
	Getenv  func(string) string
	Environ []string
	// Ask waits for a person's answer until ctx ends.
	Ask func(ctx context.Context, request models.Request, call models.Call) (models.Answer, error)
	// Conflicts, if set, returns what a worker's agent is to hear of its new conflicts.
	Conflicts func(ctx context.Context, to radar.Listener) string
}

func (c Controller) about(call models.Call) *Event {
	call.Cwd = c.Cwd
	return c.NewEvent(agent.Report{Kind: agent.BeforeCall, Call: call})
}

// Root returns the project that the process runs in.
func (c Controller) Root() string { return c.about(models.Call{}).Worktree }

// InWorker reports whether the process belongs to a worker.
func (c Controller) InWorker() bool { return c.about(models.Call{}).Folder != "" }

// Config returns the config that holds for the process now.
func (c Controller) Config() config.Config {
	cfg, _ := c.about(models.Call{}).Rules()
	return cfg
}

// Hides reports whether every call of a tool would be denied.
func (c Controller) Hides(call models.Call) bool {
	e := c.about(call)
	_, rules := e.Rules()
	return rules.Hides(e.Call, e.place())
}

// Cleaner redacts what belongs to no call.
func (c Controller) Cleaner() *mask.Cleaner { return c.CleanerFor(false) }

// Redactor is Cleaner for a checkout, if one is given. It reads nothing until it is used.
func (c Controller) Redactor(checkout string) ticket.Redact {
	c.Cwd = cmp.Or(checkout, c.Cwd)
	cleaner := sync.OnceValue(c.Cleaner)
	return func(text string) (string, error) { return cleaner().Text(text) }
}

// CleanerFor redacts, and with personal set, masks.
func (c Controller) CleanerFor(personal bool) *mask.Cleaner {
	return c.about(models.Call{}).NewCleaner(personal)
}

// Observe decides nothing: it only learns how a call's output is to be cleaned.
func (c Controller) Observe(call models.Call) *Admitted {
	e := c.about(call)
	return &Admitted{Call: e.Call, Verdict: e.Verdict(), e: e}
}

// Admit passes a call that a hook has just allowed, and decides any other as a
// hook would. An agent may run a command in another folder than it told its
// hook, and the policy may have changed, so even a permitted one is judged
// again. The error is for the model.
func (c Controller) Admit(ctx context.Context, call models.Call) (*Admitted, error) {
	e := c.about(call)
	slot, _ := e.Slot()
	if p, ok := slot.Take(call.Tool); ok {
		e.Call.ID, e.Call.Tool, e.Call.Background = p.CallID, p.Tool, p.Background
		e.join(p.Agent, p.Session)
		sameCall := e.Call.Tool != models.ToolBash || fspath.Same(p.Cwd, c.Cwd)
		at := e.place()
		if !sameCall || p.Logged != e.Folder.LogSize() {
			at = e.savingPlace(ctx)
		}
		verdict := e.verdictAt(at, p.Grants)
		if verdict.Decision == models.Allow || verdict.Decision == models.Ask && p.Seen && sameCall {
			return &Admitted{Call: e.Call, Verdict: verdict, Seen: p.Seen, Preview: p.Preview, e: e}, nil
		}
	}
	e.Call.ID = rand.Text()
	ruling := e.Decide(ctx, 0)
	if ruling.Decision == models.Deny {
		return nil, errors.New(ruling.Reason)
	}
	e.began = time.Now()
	return &Admitted{Call: e.Call, Verdict: ruling.Verdict, Seen: ruling.Seen, Preview: ruling.Preview, e: e, own: true}, nil
}
