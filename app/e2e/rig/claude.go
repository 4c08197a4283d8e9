package rig

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/agent/settings"
	"jig/engine/sys/testkit"
)

// ClaudeDriver drives Claude Code.
func ClaudeDriver() Driver {
	servers := map[string]any{}
	return Driver{
		Agent: "claude", Install: installClaude, Bash: scripted.Bash,
		AddServer: func(t testing.TB, m *Machine, server string, argv ...string) {
			servers[server] = map[string]any{"command": argv[0], "args": argv[1:]}
			entry, _ := json.Marshal(servers)
			_, _, err := settings.Edit(filepath.Join(m.Home, ".claude.json"), func(root *settings.Object) error {
				root.Set("mcpServers", json.RawMessage(entry))
				return nil
			})
			testkit.Must(t, err)
		},
		Headless: func(prompt string) []string {
			return []string{"claude", "--permission-mode", "bypassPermissions", "-p", prompt}
		},
		Read: func(path string) scripted.Step { return scripted.Use("Read", map[string]string{"file_path": path}) },
		Write: func(path, content string) scripted.Step {
			return scripted.Use("Write", map[string]string{"file_path": path, "content": content})
		},
		MCP: func(server, tool string, input any) scripted.Step {
			return scripted.Use("mcp__"+server+"__"+tool, input)
		},
	}
}

// WithClaude installs Claude Code, with a model that follows the script.
func WithClaude(t testing.TB, m *Machine, script ...scripted.Step) *scripted.Model {
	t.Helper()
	return ClaudeDriver().Start(t, m, script...)
}

func installClaude(t testing.TB, m *Machine, url string) {
	m.Link(testkit.Need(t, "claude", "npm install -g @anthropic-ai/claude-code"))
	m.Setenv("ANTHROPIC_BASE_URL", url)
	m.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	for _, name := range strings.Fields("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY") {
		m.Setenv(name, "1")
	}
	TrustInClaude(t, m, m.Repo)
}

// TrustInClaude takes Claude Code past its first-run dialogs for a repository.
func TrustInClaude(t testing.TB, m *Machine, repo string) {
	testkit.Write(t, filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`, madeUpKey, repo))
}
