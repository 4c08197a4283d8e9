package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// CodexDriver drives Codex.
func CodexDriver() Driver {
	bash := func(command string) scripted.Step {
		return scripted.Use("exec_command", map[string]string{"cmd": command})
	}
	return Driver{
		Agent: "codex", Install: installCodex, Bash: bash,
		AddServer: func(t testing.TB, m *Machine, server string, argv ...string) {
			args, _ := json.Marshal(argv[1:])
			AddToCodexConfig(t, m, fmt.Sprintf("[mcp_servers.%q]\ncommand = %q\nargs = %s\nrequired = true\n", server, argv[0], args))
		},
		Headless: func(prompt string) []string {
			// A login shell would put the real machine's programs in PATH.
			return []string{"codex", "exec", "-c", "allow_login_shell=false", "--dangerously-bypass-approvals-and-sandbox", "--", prompt}
		},
		// Codex has no tool that reads text.
		Read: func(path string) scripted.Step { return bash("cat " + proc.Quote(path)) },
		Write: func(path, content string) scripted.Step {
			return scripted.Use("apply_patch", scripted.Freeform(CodexPatch(path, content)))
		},
		MCP: func(server, tool string, input any) scripted.Step {
			return scripted.Use(strings.ReplaceAll("mcp__"+server+"."+tool, "-", "_"), input)
		},
	}
}

// CodexPatch is a patch in Codex's format that adds a file.
func CodexPatch(path, content string) string {
	lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	return "*** Begin Patch\n*** Add File: " + path + "\n+" + lines + "\n*** End Patch"
}

// installCodex picks a model that calls tools directly. Later ones do so from a script.
func installCodex(t testing.TB, m *Machine, url string) {
	m.Link(testkit.Need(t, "codex", "npm install -g @openai/codex"))
	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node.js"))
	}
	m.Setenv("SCRIPTED_KEY", madeUpKey)
	testkit.Write(t, CodexConfig(m), fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
model_providers.scripted = { name = "scripted", base_url = "%s/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }
projects.%q.trust_level = "trusted"

[tui]
animations = false
`, url, m.Repo))
}

// CodexConfig returns the path of the user's config for Codex.
func CodexConfig(m *Machine) string { return filepath.Join(m.Home, ".codex", "config.toml") }

// AddToCodexConfig appends TOML to that config.
func AddToCodexConfig(t testing.TB, m *Machine, tables string) {
	config, err := os.ReadFile(CodexConfig(m))
	testkit.Must(t, err)
	testkit.Write(t, CodexConfig(m), string(config)+"\n"+tables)
}
