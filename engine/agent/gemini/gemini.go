// Package gemini adapts Gemini CLI.
//
// Gemini CLI has no flag for hooks, so a worker gets a home of its own: links
// to the user's files, and one more extension, which is jig's. It never runs
// in yolo mode. A policy lets through the calls that jig's hook has stamped,
// so that one which no hook answered still raises Gemini's own dialog.
package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
)

const (
	name = "gemini"
	// configName is Gemini's folder in a home or a project.
	configName = ".gemini"
	envHome    = "GEMINI_CLI_HOME"
	// envUserHome holds, in a worker, the home that envHome would have named.
	// Gemini passes variables with this prefix on, whatever it is told to redact.
	envUserHome = "GEMINI_CLI_JIG_USER_HOME"
)

// Agent is Gemini CLI.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Traits implements agent.Agent. Gemini cuts no context short, but it may get
// the same notes with every prompt.
func (Agent) Traits() agent.Traits {
	return agent.Traits{Title: "Gemini CLI", Tested: "0.72.0", MaxContext: 32000, Forgets: true, MissesEnter: true}
}

// Check implements agent.Agent.
func (Agent) Check() error {
	return agent.Installed(name, "install Gemini CLI with `npm install -g @google/gemini-cli`")
}

// Paths implements agent.Agent.
func (Agent) Paths(home string, getenv func(string) string) agent.Paths {
	paths := agent.Paths{
		InProject: []string{configName, ".geminiignore", ".agents"},
		Servers:   []string{settingsFile(userHome(home, getenv)), settingsFile("")},
	}
	homes := []string{home, userHome(home, getenv), getenv(envHome)}
	paths.Instructions = []string{".agents/skills", ".gemini/skills", ".gemini/commands", ".gemini/agents", ".gemini/GEMINI.md"}
	paths.Own = func(string) (dirs []string) {
		for _, dir := range homes {
			for _, below := range []string{"*/plans", "*/*/plans", "*/memory"} {
				dirs = append(dirs, filepath.Join(dir, configName, "tmp", below))
			}
		}
		return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	}
	for i, dir := range homes {
		if !filepath.IsAbs(dir) || slices.Index(homes, dir) < i {
			continue
		}
		paths.Guarded = append(paths.Guarded, filepath.Join(dir, configName), filepath.Join(dir, ".agents"))
		for _, file := range []string{
			loginName, "gemini-credentials.json", "google_accounts.json", "mcp-oauth-tokens.json",
			"a2a-oauth-tokens.json", ".env", "cli-browser-profile",
		} {
			paths.Secret = append(paths.Secret, filepath.Join(dir, configName, file))
		}
	}
	for _, variable := range []string{envTrustFile, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"} {
		if file := getenv(variable); filepath.IsAbs(file) {
			paths.Guarded = append(paths.Guarded, file)
		}
	}
	return paths
}

// userHome returns the folder that holds the user's own .gemini, also when
// asked from inside a worker.
func userHome(home string, getenv func(string) string) string {
	if dir := cmp.Or(getenv(envUserHome), getenv(envHome)); filepath.IsAbs(dir) {
		return dir
	}
	return home
}

func settingsFile(dir string) string { return filepath.Join(dir, configName, "settings.json") }

// Plain implements agent.Agent. Gemini inlines the file named after any @ with
// no backslash before it, even inside a word, and runs no hook for that. A
// leading / is a command, and ! is one only when it is typed as a key.
func (Agent) Plain(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, `\@`, "@"), "@", `\@`)
	if strings.HasPrefix(strings.TrimSpace(text), "/") {
		text = "> " + text
	}
	// Enter would break the line after a backslash, and complete a word with an @.
	if strings.HasSuffix(text, `\`) || strings.Contains(text, "@") {
		text += "  "
	}
	return text
}
