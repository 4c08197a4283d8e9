package hook

import (
	"context"

	"jig/engine/agent"
	"jig/engine/guard/permit"
	"jig/engine/sys/self"
	"jig/models"
)

// answer decides a call for the agent's hook. A worker's shell command is sent
// through jig, which finds the permit when the agent runs it.
func (e event) answer(ctx context.Context) (agent.Reply, error) {
	if command := agent.Unwrap(e.AgentName, e.Call.Command); command != e.Call.Command && e.Folder != "" {
		// A model can see its rewritten calls in its history, and copy them.
		if jig, _ := self.Path(e.Dirs); e.Call.Command == agent.Wrap(jig, e.AgentName, command) && e.rewrites() {
			e.Call.Command = command
		}
	}
	if why := e.subagentRefusal(); why != nil {
		e.RecordInvalid(why)
		return agent.Reply{Decision: models.Deny, Reason: "jig blocked this call: " + why.Error()}, nil
	}
	r := e.Decide(ctx, 0)
	if r.Replies != nil {
		e.Close(nil) // the answers are its result, and not every agent reports it
	}
	slot, wanted := e.Slot()
	if r.Decision == models.Deny || !wanted {
		return r.Reply, nil
	}
	// If this fails, jig only asks again.
	_ = slot.Put(permit.Permit{
		Agent: e.AgentName, Session: e.Session, CallID: e.Call.ID, Tool: e.Call.Tool, Cwd: e.Call.Cwd,
		Background: e.Call.Background, Subagent: e.Subagent != "", Seen: r.Seen, Preview: r.Preview, Logged: e.Folder.LogSize(),
		Grants: models.Request{Asks: r.Verdict.Asks}.Grants(),
	})
	if !e.rewrites() {
		return r.Reply, nil
	}
	jig, err := self.Path(e.Dirs)
	r.Command = agent.Wrap(jig, e.AgentName, e.Call.Command)
	return r.Reply, err
}

func (e event) rewrites() bool {
	_, prefixed := e.Agent.(agent.Prefixed)
	return e.Call.Tool == models.ToolBash && !prefixed
}
