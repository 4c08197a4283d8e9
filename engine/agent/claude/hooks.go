package claude

import (
	"strings"

	"jig/engine/agent"
	"jig/engine/proc"
)

const preToolUse = "PreToolUse"

var hookedEvents = [...]string{
	"SessionStart", "UserPromptSubmit", preToolUse, "PermissionRequest", "PostToolUse",
	"PostToolUseFailure", "Notification", "SubagentStop", "Stop", "StopFailure", "SessionEnd",
}

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
	Status    string `json:"statusMessage,omitempty"`
}

// hookMark is in every command of jig's, and is how they are told from the user's.
const hookMark = " hook " + name + ` || { echo "jig hook failed" >&2; exit `

// groupFor gives the same text at launch and on install, because Claude Code
// runs identical commands once.
func groupFor(jig, event string) hookGroup {
	// Exit code 2 blocks a call. After Stop it would make the agent go on, and
	// after UserPromptSubmit it would drop the prompt.
	hook := hookCommand{Type: "command", Command: proc.Quote(jig) + hookMark + "1; }", Timeout: 30}
	if event == preToolUse {
		hook.Command = proc.Quote(jig) + hookMark + "2; }"
		hook.Timeout, hook.OnFailure = int(agent.HookTimeout.Seconds()), "block"
		hook.Status = "waiting for jig" // for whoever is attached while a request waits
	}
	return hookGroup{Hooks: []hookCommand{hook}}
}

func (h hookCommand) isJigs() bool { return strings.Contains(h.Command, hookMark) }
