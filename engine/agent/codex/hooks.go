package codex

import (
	"jig/engine/agent"
	"jig/engine/agent/settings"
)

const (
	preToolUse        = "PreToolUse"
	permissionRequest = "PermissionRequest"
	postToolUse       = "PostToolUse"
)

func hooks(jig string) (all settings.Hooks) {
	for _, event := range []string{
		"SessionStart", "UserPromptSubmit", preToolUse, permissionRequest, postToolUse,
		"SubagentStop", "Stop", "Interrupt", "SessionEnd",
	} {
		// Exit code 2 blocks a call or its output. After Stop it would make the
		// agent go on, and after UserPromptSubmit it would drop the prompt.
		hook := settings.Hook{Event: event, Type: "command", Command: agent.HookLine(jig, name, 1), Timeout: 30}
		switch event {
		case preToolUse:
			hook.Command, hook.OnFailure = agent.HookLine(jig, name, 2), "block"
			hook.Timeout, hook.Status = int(agent.HookTimeout.Seconds()), "waiting for jig"
		case postToolUse:
			hook.Command, hook.OnFailure = agent.HookLine(jig, name, 2), "block"
		case "Interrupt", "SessionEnd":
			hook.Timeout = 3 // the most that Codex allows
		}
		all = append(all, hook)
	}
	return all
}

// listedHook is a hook as Codex has loaded it.
type listedHook struct {
	// Key is made of the hook's file, its event and its position there.
	Key     string `json:"key"`
	Hash    string `json:"currentHash"`
	Command string `json:"command"`
	Source  string `json:"source"`
	File    string `json:"sourcePath"`
	Trust   string `json:"trustStatus"`
	Enabled bool   `json:"enabled"`
}

const fromFlags = "sessionFlags"

func (h listedHook) isJigs() bool { return agent.IsHookLine(name, h.Command) }

func (h listedHook) runs() bool { return h.Enabled && h.Trust == "trusted" }

// hookState is what Codex keeps under hooks.state for one key. It skips a hook
// whose hash is not the trusted one.
type hookState struct {
	Hash    string `json:"trusted_hash,omitempty" toml:"trusted_hash,omitempty"`
	Enabled *bool  `json:"enabled,omitempty" toml:"enabled,omitempty"`
}

// allRun reports whether Codex would run a whole set of jig's hooks, from the
// source that is picked.
func allRun(listed []listedHook, picked func(listedHook) bool) bool {
	running := 0
	for _, hook := range listed {
		if hook.isJigs() && hook.runs() && picked(hook) {
			running++
		}
	}
	return running == len(hooks(""))
}
