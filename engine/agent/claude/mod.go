package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/store"
)

const (
	installedModName = "jig-hooks"

	manifestFile, modulesFile, codeFile = ".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js"

	// remindersVariable switches off all that Claude Code adds to a conversation by
	// itself. A worker starts with it set to remindersOff, and the mod unsets it.
	// So if the mod does not load, nothing is added uncleaned.
	remindersVariable, remindersOff = "CLAUDE_CODE_DISABLE_ATTACHMENTS", "yes"
	// A worker's mod sets the first of these as it loads, and an installed one the
	// second. That is after the hook at a session's start, and before its first prompt.
	modVariable, installedModVariable = "JIG_CLAUDE_MOD", "JIG_CLAUDE_INSTALLED_MOD"
	// givenVariable is set in a worker that was started with a mod.
	givenVariable = "JIG_CLAUDE_MOD_GIVEN"
)

// modSettings is the constant that the mod's text lacks. An installed mod has only Jig.
type modSettings struct {
	Jig          string            `json:"jig"`
	Cwd          string            `json:"cwd,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	RemindersOff bool              `json:"remindersOff,omitempty"`
}

// writeMod writes a worker's mod, and returns its folder with the variables that the agent starts with.
func writeMod(l agent.Launch) (dir string, env map[string]string, err error) {
	dir = filepath.Join(l.Dir, "claude-mod")
	// A spawn from inside Claude Code would inherit the last two.
	env = map[string]string{givenVariable: "yes", modVariable: "", installedModVariable: ""}
	if l.Getenv(remindersVariable) == "" {
		env[remindersVariable] = remindersOff
	}
	_, err = modSettings{l.Jig, l.Worktree, l.Env, env[remindersVariable] != ""}.write(dir, "jig-cleaning")
	return dir, env, err
}

// installedMod is a folder from which Claude Code loads a plugin with no setting.
// CLAUDE_CODE_PLUGIN_DIRS in the settings would replace the one in the user's shell.
func installedMod(home string, getenv func(string) string) string {
	return filepath.Join(configDir(home, getenv), "skills", installedModName)
}

func manifest(plugin string) string { return `{"name":"` + plugin + `","version":"1.0.0"}` }

// isInstalledMod tells jig's folder from a skill of the same name.
func isInstalledMod(dir string) bool {
	return string(store.ReadSmall(filepath.Join(dir, manifestFile), 1<<10)) == manifest(installedModName)
}

// removeMod leaves any file that a person has added, with its folder.
func removeMod(dir string) (err error) {
	// Claude Code writes the mod's types beside its manifest.
	for _, part := range []string{modulesFile, codeFile, filepath.Dir(manifestFile)} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, part)))
	}
	_, _ = syscall.Rmdir(filepath.Join(dir, filepath.Dir(codeFile))), syscall.Rmdir(dir)
	return err
}

// write leaves a file alone that is right already, since running sessions reload one that changes.
func (s modSettings) write(dir, plugin string) (changed bool, err error) {
	// The manifest comes first, since it marks the folder as jig's.
	for _, part := range [][2]string{
		{manifestFile, manifest(plugin)},
		{modulesFile, `{"modules":["./register.js"]}`},
		{codeFile, fmt.Sprintf("const settings = %s;\n\n%s", store.Marshal(s), assets.ClaudeMod)},
	} {
		file, text := part[0], part[1]
		if old, _ := os.ReadFile(filepath.Join(dir, file)); string(old) != text {
			changed, err = true, errors.Join(err, store.WriteFile(filepath.Join(dir, file), []byte(text)))
		}
	}
	return changed, err
}

// modWarning is for a hook's process, which has Claude Code's environment as it is now.
func modWarning() string {
	if os.Getenv(givenVariable) == "" || os.Getenv(modVariable) != "" {
		return ""
	}
	return "Claude Code did not load jig's mod, so its reminders stay off, and some of what it reads is not cleaned; see `jig docs agents`"
}
