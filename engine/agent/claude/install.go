package claude

import (
	"errors"
	"os"
	"path/filepath"

	"jig/engine/agent/settings"
)

// Install implements agent.Installer.
func (Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	return settings.Edit(settingsFile(home, getenv), func(root *settings.Object) error {
		if hooksOff(*root) {
			return errors.New("it sets disableAllHooks, so no hook would run")
		}
		return settings.SetHooks(root, name, hooks(jig))
	})
}

// Uninstall implements agent.Installer.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	return settings.Edit(settingsFile(home, getenv), func(root *settings.Object) error {
		return settings.SetHooks(root, name, nil)
	})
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
