package rig

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"

	"jig/engine/sys/proc"
)

// Reply is what `jig hook claude` said of a call. Decision is empty for silence.
type Reply struct {
	Decision, Reason string
	Code             int
	Stderr           string
}

// Payload returns a hook event as Claude Code would send it from the machine's folder.
func (m *Machine) Payload(event, tool string, input any) string {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": "session-1", "cwd": m.Dir, "permission_mode": "default",
		"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_" + rand.Text(),
	})
	return string(payload)
}

// Bash returns the event that comes before a shell command.
func (m *Machine) Bash(command string) string {
	return m.Payload("PreToolUse", "Bash", map[string]string{"command": command})
}

// As returns the same machine, with commands run as a worker's agent runs its hooks.
func (m *Machine) As(w Row) *Machine {
	worker := m.In(w.Worktree)
	worker.Setenv("JIG_WORKER_ID", filepath.Base(w.Worktree))
	return worker
}

// Judges checks what the hook says of each command, with no app open to ask in.
// want is "allow", or a part of the reason why the command is not run.
func (m *Machine) Judges(want string, commands ...string) {
	m.T.Helper()
	for _, command := range commands {
		r := m.Hook(m.Bash(command))
		if allowed := r.Code == 0 && r.Decision != "deny"; allowed != (want == "allow") || !allowed && !strings.Contains(r.Reason, want) {
			m.T.Errorf("%s: got %+v, want %q", command, r, want)
		}
	}
}

// Does runs a command between its two hooks, of which the first must allow it.
func (m *Machine) Does(command string) {
	m.T.Helper()
	before := m.Bash(command)
	if r := m.Hook(before); r.Code != 0 || r.Decision == "deny" {
		m.T.Fatalf("%s: %+v", command, r)
	}
	m.Program(m.Bin("sh"), "-ec", command)
	m.Hook(strings.Replace(before, `"PreToolUse"`, `"PostToolUse","tool_response":{"stdout":""}`, 1))
}

// EndsTurn runs the hook for the end of a turn.
func (m *Machine) EndsTurn() { m.Hook(m.Payload("Stop", "", nil)) }

// Hook runs the hook to its end.
func (m *Machine) Hook(payload string) Reply { return ReadReply(m.Run(payload, "hook", "claude")) }

// Ask starts the hook, and returns a function that waits for its reply. The
// hook is killed when ctx ends.
func (m *Machine) Ask(ctx context.Context, payload string) (wait func() Reply) {
	done := make(chan Reply, 1)
	cmd := m.command(payload, "hook", "claude")
	go func() {
		res, _ := proc.Run(ctx, cmd)
		done <- ReadReply(res)
	}()
	return func() Reply { return <-done }
}

// ReadReply reads a hook's output.
func ReadReply(res proc.Result) Reply {
	var out struct {
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if len(res.Stdout) > 0 && json.Unmarshal(res.Stdout, &out) != nil {
		return Reply{Decision: "not JSON: " + res.Text(), Code: res.Code}
	}
	return Reply{out.HookSpecificOutput.PermissionDecision, out.HookSpecificOutput.PermissionDecisionReason, res.Code, string(res.Stderr)}
}
