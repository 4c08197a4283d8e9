package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/agent/settings"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// Install implements agent.Installer.
func (Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	file, changed, err := editHooks(settingsFile(userHome(home, getenv)), func(root *settings.Object) error {
		if user := (layer{root: *root}); user.hooksOff() || user.disables() {
			return errors.New("its hooksConfig switches jig's hooks off")
		}
		return settings.SetHooks(root, name, installedHooks(jig))
	})
	if err != nil {
		return file, changed, err
	}
	written, err := preload{Jig: jig}.write(installedPreload(home, getenv))
	return file, changed || written, err
}

// Uninstall implements agent.Installer.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	file, changed, err := editHooks(settingsFile(userHome(home, getenv)), func(root *settings.Object) error {
		return settings.SetHooks(root, name, nil)
	})
	if script := installedPreload(home, getenv); err == nil && fspath.Exists(script) {
		return file, true, os.Remove(script)
	}
	return file, changed, err
}

// Traces implements agent.Installer.
func (Agent) Traces(home string, getenv func(string) string) agent.Traces {
	dir := filepath.Join(userHome(home, getenv), configName)
	return agent.Traces{
		HookFile: settingsFile(userHome(home, getenv)), Login: name,
		LoginFiles:     []string{filepath.Join(dir, loginName), filepath.Join(dir, "gemini-credentials.json"), filepath.Join(dir, ".env")},
		LoginVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"},
	}
}

// Installed implements agent.Installer.
func (Agent) Installed(home string, getenv func(string) string) bool {
	var user layer
	return readJSON(settingsFile(userHome(home, getenv)), &user.root) == nil &&
		!user.hooksOff() && !user.disables() && settings.HasHook(user.root, name, beforeTool)
}

// editHooks is settings.Edit for a file that may hold comments.
func editHooks(file string, change func(*settings.Object) error) (path string, changed bool, err error) {
	data, _ := os.ReadFile(file)
	if bytes.Equal(data, blankComments(data)) {
		return settings.Edit(file, change)
	}
	file = fspath.Real(file)
	edited, err := spliceHooks(data, change)
	if err != nil {
		return file, false, fmt.Errorf("%s was left as it is: %w; mend it and try again", file, err)
	}
	if bytes.Equal(edited, data) {
		return file, false, nil
	}
	return file, true, store.WriteFile(file, edited)
}

func spliceHooks(data []byte, change func(*settings.Object) error) ([]byte, error) {
	root, err := settings.Parse(blankComments(data))
	if err != nil {
		return nil, err
	}
	before := root.Bytes()
	if err := change(&root); err != nil || bytes.Equal(before, root.Bytes()) {
		return data, err
	}
	var value bytes.Buffer
	if hooks := (layer{root: root}).value("hooks"); hooks != nil {
		_ = json.Indent(&value, hooks, "  ", "  ") // it has just been encoded
	}
	return splice(data, "hooks", value.Bytes())
}
