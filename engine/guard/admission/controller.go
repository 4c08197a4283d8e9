package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/sys/fspath"
	"jig/models"
)

// Guard is the gate in a process of jig's that runs an agent's calls: the
// wrapper of a shell command, or an MCP server. Hook.Agent may be nil.
type Guard struct {
	Hook
	Cwd string
}

func (g Guard) about(call models.Call) *Event {
	call.Cwd = g.Cwd
	return g.NewEvent(agent.Report{Kind: agent.BeforeCall, Call: call})
}

// Root returns the project that the process runs in.
func (g Guard) Root() string { return g.about(models.Call{}).Worktree }

// InWorker reports whether the process belongs to a worker.
func (g Guard) InWorker() bool { return g.about(models.Call{}).Folder != "" }

// Config returns the config that holds for the process now.
func (g Guard) Config() config.Config {
	cfg, _ := g.about(models.Call{}).Rules()
	return cfg
}

// Hides reports whether every call of a tool would be denied.
func (g Guard) Hides(call models.Call) bool {
	e := g.about(call)
	_, policy := e.Rules()
	return policy.Hides(e.Call, e.place())
}

// Cleaner redacts what belongs to no call.
func (g Guard) Cleaner() *mask.Cleaner { return g.CleanerFor(false) }

// CleanerFor redacts, and with personal set, masks.
func (g Guard) CleanerFor(personal bool) *mask.Cleaner {
	return g.about(models.Call{}).NewCleaner(personal)
}

// Observe decides nothing: it only learns how a call's output is to be cleaned.
func (g Guard) Observe(call models.Call) *Admitted {
	e := g.about(call)
	return &Admitted{Call: e.Call, Verdict: e.Verdict(), e: e}
}

// Admit passes a call that a hook has just allowed, and decides any other as a
// hook would. An agent may run a command in another folder than it told its
// hook, and the policy may have changed, so even a permitted one is judged
// again. The error is for the model.
func (g Guard) Admit(ctx context.Context, call models.Call) (*Admitted, error) {
	e := g.about(call)
	slot, _ := e.Slot()
	if p, ok := slot.Take(call.Tool); ok {
		e.Call.ID, e.Call.Tool, e.Call.Background = p.CallID, p.Tool, p.Background
		e.join(p.Agent, p.Session)
		sameCall := e.Call.Tool != models.ToolBash || fspath.Same(p.Cwd, g.Cwd)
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
