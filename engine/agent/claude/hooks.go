package claude

import (
	"jig/engine/agent"
	"jig/engine/agent/settings"
)

const preToolUse = "PreToolUse"

// hooks gives the same text at launch and on install, because Claude Code runs
// identical commands once.
func hooks(jig string) (all settings.Hooks) {
	for _, event := range []string{
		"SessionStart", "UserPromptSubmit", preToolUse, "PermissionRequest", "PostToolUse",
		"PostToolUseFailure", "Notification", "SubagentStop", "Stop", "StopFailure", "SessionEnd",
	} {
		// Exit code 2 blocks a call. After Stop it would make the agent go on, and
		// after UserPromptSubmit it would drop the prompt.
		hook := settings.Hook{Event: event, Type: "command", Command: agent.HookLine(jig, name, 1), Timeout: 30}
		if event == preToolUse {
			hook.Command = agent.HookLine(jig, name, 2)
			hook.Timeout, hook.OnFailure = int(agent.HookTimeout.Seconds()), "block"
			hook.Status = "waiting for jig" // for whoever is attached while a request waits
		}
		all = append(all, hook)
	}
	// Only this one can stop a turn before a failed call's error is sent. With a mod it has nothing to do.
	unlessMod := `test "${` + modVariable + `}${` + installedModVariable + `}" || `
	return append(all, settings.Hook{Event: "PostToolBatch", Type: "command", Command: unlessMod + agent.HookLine(jig, name, 1), Timeout: 30})
}
