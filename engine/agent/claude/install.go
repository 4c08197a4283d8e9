package claude

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/agent/settings"
)

// Install implements agent.Installer.
func (Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	prefix, mod := filepath.Join(configDir(home, getenv), prefixFile), installedMod(home, getenv)
	if entries, _ := os.ReadDir(mod); len(entries) > 0 && !isInstalledMod(mod) {
		return settingsFile(home, getenv), false, fmt.Errorf("%s is not jig's, and jig's mod belongs there; rename it", mod)
	}
	file, changed, err := settings.Edit(settingsFile(home, getenv), func(root *settings.Object) error {
		if hooksOff(*root) {
			return errors.New("it sets disableAllHooks, so no hook would run")
		}
		if err := cmp.Or(settings.SetHooks(root, name, hooks(jig)), setPrefix(root, prefix, true)); err != nil {
			return err
		}
		return writePrefix(prefix, jig)
	})
	if err != nil {
		return file, changed, err
	}
	written, err := modSettings{Jig: jig}.write(mod, installedModName)
	return file, changed || written, err
}

// Uninstall implements agent.Installer. It leaves the prefix script, through
// which the sessions that are running still start their commands.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	file, changed, err := settings.Edit(settingsFile(home, getenv), func(root *settings.Object) error {
		return cmp.Or(settings.SetHooks(root, name, nil), setPrefix(root, filepath.Join(configDir(home, getenv), prefixFile), false))
	})
	mod := installedMod(home, getenv)
	if err != nil || !isInstalledMod(mod) {
		return file, changed, err
	}
	return file, true, removeMod(mod)
}

// setPrefix leaves a prefix of the user's own as it is.
func setPrefix(root *settings.Object, prefix string, on bool) error {
	var env settings.Object
	var current string
	if err := root.Get("env", &env); err != nil {
		return fmt.Errorf("its env is not an object (%w)", err)
	}
	_ = env.Get(prefixVariable, &current)
	if current == "" && on || current == prefix && !on {
		env.SetOrDelete(prefixVariable, prefix, on)
		root.SetOrDelete("env", env, len(env) > 0)
	}
	return nil
}

// Traces implements agent.Installer.
func (Agent) Traces(home string, getenv func(string) string) agent.Traces {
	dir := configDir(home, getenv)
	return agent.Traces{
		HookFile: settingsFile(home, getenv), Login: name,
		LoginFiles: []string{filepath.Join(dir, ".credentials.json")},
		LoginVariables: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
			"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		},
	}
}

// Installed implements agent.Installer.
func (Agent) Installed(home string, getenv func(string) string) bool {
	data, _ := os.ReadFile(settingsFile(home, getenv))
	root, _ := settings.Parse(data)
	return !hooksOff(root) && settings.HasHook(root, name, preToolUse)
}

func settingsFile(home string, getenv func(string) string) string {
	return filepath.Join(configDir(home, getenv), "settings.json")
}

func hooksOff(root settings.Object) (off bool) {
	_ = root.Get("disableAllHooks", &off)
	return off
}
