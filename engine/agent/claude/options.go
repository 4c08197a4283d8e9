package claude

import (
	"context"

	"jig/engine/agent"
)

// Options implements agent.Configurable.
func (Agent) Options() agent.Options {
	return agent.Options{Plans: true, Reserved: map[agent.Reason][]string{
		agent.Ungoverns: {
			"--bare", "--safe-mode", "--settings", "--managed-settings", "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions",
		},
		agent.Leaves: {
			"-p", "--print", "--bg", "--background", "--cloud", "--remote", "--desktop", "--environment", "--teleport", "--tmux", "-w", "--worktree",
			"-h", "--help", "-v", "--version",
		},
		agent.SetsSession: {"-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr", "--no-session-persistence"},
		agent.SetsMode:    {"--permission-mode"},
	}}
}

// Models implements agent.Configurable. These are aliases: Claude Code has no command that lists more.
func (Agent) Models(context.Context, []string) []string {
	return []string{"fable", "opus", "sonnet", "haiku", "opusplan", "best", "default"}
}
