package gemini

import (
	"jig/engine/agent"
	"jig/engine/agent/settings"
)

const (
	sessionStart = "SessionStart"
	beforeTool   = "BeforeTool"
	afterTool    = "AfterTool"
)

// denyFirst makes a hook fail closed even if its shell is killed, which Gemini
// takes for success. Gemini reads a reply from stderr only when stdout is empty,
// so this one stands unless jig gives another.
const denyFirst = `echo '{"decision":"deny","reason":"the hook did not finish"}' >&2; `

// hooks returns jig's hooks. PreCompress is left out: it fires before every
// request to the model, whether or not anything is compressed.
func hooks(jig string) (all settings.Hooks) {
	for _, event := range []string{sessionStart, "BeforeAgent", beforeTool, afterTool, "Notification", "AfterAgent", "SessionEnd"} {
		// Exit code 2 blocks a call or withholds its result. It would also drop a
		// prompt, or make the agent go on after its turn.
		hook := settings.Hook{Event: event, Type: "command", Command: agent.HookLine(jig, name, 1), Timeout: 30_000}
		if event == beforeTool || event == afterTool {
			// A hook that times out lets everything through.
			hook.Command, hook.Timeout = denyFirst+agent.HookLine(jig, name, 2), int(agent.HookTimeout.Milliseconds())
		}
		all = append(all, hook)
	}
	return all
}

// installedHooks stand back in a worker, which has its own. Gemini replaces
// $NAME in settings as it loads them, but leaves this form to the shell.
func installedHooks(jig string) settings.Hooks {
	all := hooks(jig)
	for i := range all {
		all[i].Command = `test "${` + envUserHome + `+set}" || { ` + all[i].Command + "; }"
	}
	return all
}
