package gemini

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/store"
)

// envScript tells hooks how far the script has got. A worker starts with scriptGiven.
// The script sets scriptLoaded as it starts, and "cleaning" once a request has passed through it.
const envScript, scriptGiven, scriptLoaded = "GEMINI_CLI_JIG_SCRIPT", "given", "loaded"

// preload is the constant that the script's text lacks. An installed script has no Cwd or Env.
type preload struct {
	Jig      string            `json:"jig"`
	Cwd      string            `json:"cwd,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Variable string            `json:"variable"`
}

// writePreload writes a worker's script, and returns the NODE_OPTIONS that load it.
func writePreload(l agent.Launch) (options string, err error) {
	file := filepath.Join(l.Dir, "gemini-preload.cjs")
	_, err = preload{Jig: l.Jig, Cwd: l.Worktree, Env: l.Env}.write(file)
	return strings.TrimSpace(l.Getenv("NODE_OPTIONS") + " " + requireOption(file)), err
}

// installedPreload is the script for other sessions. Only a person can load it
// there, since Gemini has no setting that runs code in its own process.
func installedPreload(home string, getenv func(string) string) string {
	return filepath.Join(userHome(home, getenv), configName, "jig-clean.cjs")
}

func (p preload) write(file string) (changed bool, err error) {
	p.Variable = envScript
	text := fmt.Appendf(nil, "const settings = %s;\n\n%s", store.Marshal(p), assets.GeminiPreload)
	if old, _ := os.ReadFile(file); bytes.Equal(old, text) {
		return false, nil
	}
	return true, store.WriteFile(file, text)
}

func requireOption(file string) string {
	return `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(file) + `"`
}

// scriptWarning is for a hook's process, which has Gemini's environment as it is now.
func scriptWarning(report agent.Report) string {
	state := os.Getenv(envScript)
	switch {
	case (report.Kind == agent.SessionBegan || report.Kind == agent.Prompted) && state == scriptGiven:
		return "Gemini CLI did not load jig's script, so a prompt is refused if a file that goes with it holds a secret; see `jig docs agents`"
	case report.Kind == agent.TurnEnded && report.Said != "" && state == scriptLoaded:
		return "Gemini CLI's requests do not pass jig's script, so instruction files and files named with @ are not cleaned; upgrade jig"
	}
	return ""
}
