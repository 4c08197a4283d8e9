package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/store"
)

const (
	// textEvent is how the mod hands text to `jig hook claude`.
	textEvent = "JigText"
	// remindersVariable switches off all that Claude Code adds to a conversation by
	// itself. A worker starts with it set to remindersOff, and the mod unsets it.
	// So if the mod does not load, nothing is added uncleaned, and a hook can tell.
	remindersVariable, remindersOff = "CLAUDE_CODE_DISABLE_ATTACHMENTS", "yes"
)

// writeMod writes the mod's folder, and returns it with the variables that the agent starts with.
func writeMod(l agent.Launch) (dir string, env map[string]string, err error) {
	dir = filepath.Join(l.Dir, "claude-mod")
	if l.Getenv(remindersVariable) == "" {
		env = map[string]string{remindersVariable: remindersOff}
	}
	settings := store.Marshal(struct {
		Jig          string            `json:"jig"`
		Cwd          string            `json:"cwd"`
		Env          map[string]string `json:"env,omitempty"`
		RemindersOff bool              `json:"remindersOff"`
	}{l.Jig, l.Worktree, l.Env, env != nil})
	return dir, env, errors.Join(
		store.WriteFile(filepath.Join(dir, ".claude-plugin", "plugin.json"), []byte(`{"name":"jig-cleaning","version":"1.0.0"}`)),
		store.WriteFile(filepath.Join(dir, "hooks", "hooks.json"), []byte(`{"modules":["./register.js"]}`)),
		store.WriteFile(filepath.Join(dir, "hooks", "register.js"), fmt.Appendf(nil, "const settings = %s;\n\n%s", settings, assets.ClaudeMod)),
	)
}

// modWarning is for a hook's process, which has Claude Code's environment as it is now.
func modWarning() string {
	if os.Getenv(remindersVariable) != remindersOff {
		return ""
	}
	return "Claude Code did not load jig's mod, so its reminders stay off, and a failed file, web or MCP call is not cleaned; see `jig docs claude`"
}

// cleanedTexts is the reply to textEvent. With an empty one, the mod withholds the texts.
func cleanedTexts(reply agent.Reply) []byte {
	switch {
	case reply.Instead != "" || reply.Decision != "":
		return nil
	case reply.Result == nil:
		return []byte(`{"unchanged":true}` + "\n")
	}
	return line(map[string][]string{"texts": reply.Result.Texts})
}
