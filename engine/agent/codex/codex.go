// Package codex adapts Codex. Codex silently skips a hook that it does not
// trust, so a worker starts only once Codex itself has said that jig's will run.
package codex

import (
	"path/filepath"
	"strings"
	"unicode"

	"jig/engine/agent"
)

const name = "codex"

// maxContext is where Codex starts to cut what a hook says: 2,500 tokens of
// four bytes each.
const maxContext = 10_000

// Agent is Codex.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Traits implements agent.Agent.
func (Agent) Traits() agent.Traits {
	return agent.Traits{Title: "Codex", Tested: "0.177.3", MaxContext: maxContext, UserShell: true, Quiet: true}
}

// Check implements agent.Agent.
func (Agent) Check() error {
	return agent.Installed(name, "install it with `npm install -g @openai/codex`")
}

// Paths implements agent.Agent.
func (Agent) Paths(home string, getenv func(string) string) agent.Paths {
	paths := agent.Paths{
		Guarded:      []string{filepath.Join(home, ".agents"), "/etc/codex"},
		InProject:    []string{".codex", ".agents", ".codex-plugin", ".claude-plugin"},
		Instructions: []string{".agents/skills", ".codex/skills", ".codex/prompts"},
		Own:          func(string) []string { return []string{filepath.Join(codexHome(home, getenv), "memories")} },
		Servers:      []string{configFile(home, getenv), filepath.Join(".codex", "config.toml")},
	}
	for _, dir := range []string{filepath.Join(home, ".codex"), codexHome(home, getenv)} {
		paths.Guarded = append(paths.Guarded, dir)
		// A snapshot holds every variable of a session, with those that the sandbox withholds.
		for _, login := range []string{"auth.json", ".credentials.json", ".env", "secrets", "shell_snapshots"} {
			paths.Secret = append(paths.Secret, filepath.Join(dir, login))
		}
	}
	return paths
}

func codexHome(home string, getenv func(string) string) string {
	if dir := getenv("CODEX_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home, ".codex")
}

func configFile(home string, getenv func(string) string) string {
	return filepath.Join(codexHome(home, getenv), "config.toml")
}

// Plain implements agent.Agent. A leading ! runs a command with no hook, even
// in the first prompt. A last word with @ or $ opens a menu, which would take
// the Enter.
func (Agent) Plain(text string) string {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "!") || strings.HasPrefix(start, "/") {
		text = "Text: " + text
	}
	if last := text[strings.LastIndexFunc(text, unicode.IsSpace)+1:]; strings.ContainsAny(last, "@$") {
		text += " "
	}
	return text
}
