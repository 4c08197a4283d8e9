package gemini

import (
	"context"

	"jig/engine/agent"
)

// Options implements agent.Configurable. jig's hooks are an extension, so a list of extensions would leave them out.
func (Agent) Options() agent.Options {
	return agent.Options{Plans: true, Reserved: map[agent.Reason][]string{
		agent.Ungoverns: {"-y", "--yolo", "--approval-mode", "-e", "--extensions", "--no-extensions", "--admin-policy", "--allowed-tools", "-s", "--sandbox"},
		agent.Leaves: {
			"-p", "--prompt", "-w", "--worktree", "--acp", "--experimental-acp", "-l", "--list-extensions", "--list-models", "--list-sessions",
			"--delete-session", "-h", "--help", "-v", "--version",
		},
		agent.SetsSession: {"-i", "--prompt-interactive", "-r", "--resume", "--session-file", "--session-id"},
	}}
}

// Models implements agent.Configurable. These are aliases: listing more needs a login.
func (Agent) Models(context.Context, []string) []string {
	return []string{"auto", "pro", "flash", "flash-lite"}
}
