package pi

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/sys/store"
)

var errNotOurs = errors.New("jig did not write it; give it another name first")

// Install implements agent.Installer. Pi loads every file in its extensions
// folder, so no setting changes.
func (Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	file, source := installedFile(home, getenv), bridge{Jig: jig}.source()
	present, err := readInstalled(file)
	if err != nil || bytes.Equal(present, source) {
		return file, false, err
	}
	err = store.WriteFile(file, source)
	return file, err == nil, err
}

// Uninstall implements agent.Installer.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	file := installedFile(home, getenv)
	present, err := readInstalled(file)
	if errors.Is(err, errNotOurs) {
		return file, false, nil
	}
	if present == nil {
		return file, false, err
	}
	err = os.Remove(file)
	return file, err == nil, err
}

// Traces implements agent.Installer.
func (Agent) Traces(home string, getenv func(string) string) agent.Traces {
	dir := agentDir(home, getenv)
	return agent.Traces{
		HookFile: installedFile(home, getenv), Login: name,
		LoginFiles:     []string{filepath.Join(dir, "auth.json"), filepath.Join(dir, "models.json")},
		LoginVariables: []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"},
	}
}

// Installed implements agent.Installer.
func (Agent) Installed(home string, getenv func(string) string) bool {
	present, _ := readInstalled(installedFile(home, getenv))
	return present != nil
}

func installedFile(home string, getenv func(string) string) string {
	return filepath.Join(agentDir(home, getenv), "extensions", "jig.js")
}

// readInstalled returns the bridge in a file, or nil if there is no file.
func readInstalled(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !bytes.HasPrefix(data, []byte(header)):
		return nil, fmt.Errorf("%s was left as it is: %w", file, errNotOurs)
	}
	return data, nil
}
