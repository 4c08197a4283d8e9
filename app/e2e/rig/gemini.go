package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/agent/settings"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// GeminiDriver drives Gemini CLI.
func GeminiDriver() Driver {
	servers := map[string]any{}
	return Driver{
		Agent: "gemini", Install: installGemini,
		AddServer: func(t testing.TB, m *Machine, server string, argv ...string) {
			servers[server] = map[string]any{"command": argv[0], "args": argv[1:]}
			entry, _ := json.Marshal(servers)
			SetInGemini(t, m, "mcpServers", string(entry))
		},
		Headless: func(prompt string) []string { return []string{"gemini", "--yolo", "-p", prompt} },
		Bash: func(command string) scripted.Step {
			return scripted.Use("run_shell_command", map[string]string{"command": command})
		},
		Read: func(path string) scripted.Step {
			return scripted.Use("read_file", map[string]string{"file_path": path})
		},
		Write: func(path, content string) scripted.Step {
			return scripted.Use("write_file", map[string]string{"file_path": path, "content": content})
		},
		MCP: func(server, tool string, input any) scripted.Step { return scripted.Use("mcp_"+server+"_"+tool, input) },
	}
}

func installGemini(t testing.TB, m *Machine, url string) {
	m.Link(testkit.Need(t, "gemini", "npm install -g @google/gemini-cli"))
	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node.js 22"))
	}
	m.Setenv("GOOGLE_GEMINI_BASE_URL", url)
	m.Setenv("GEMINI_API_KEY", madeUpKey)
	m.Setenv("GEMINI_MODEL", "gemini-2.5-pro") // or it asks a model which model to ask
	m.Setenv("GEMINI_CLI_NO_RELAUNCH", "true")
	SetInGemini(t, m, "security", `{"auth":{"selectedType":"gemini-api-key"}}`)
	SetInGemini(t, m, "privacy", `{"usageStatisticsEnabled":false}`)
	SetInGemini(t, m, "general", `{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}`)
	testkit.Write(t, filepath.Join(m.Home, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, m.Repo))
}

// SetInGemini sets one key of the user's own settings to a JSON value.
func SetInGemini(t testing.TB, m *Machine, key, value string) {
	_, _, err := settings.Edit(filepath.Join(m.Home, ".gemini", "settings.json"), func(root *settings.Object) error {
		root.Set(key, json.RawMessage(value))
		return nil
	})
	testkit.Must(t, err)
}

// LogInToGemini has Gemini use a made-up Google login, and so its other API and HTTP client.
func LogInToGemini(t testing.TB, m *Machine) {
	m.Setenv("CODE_ASSIST_ENDPOINT", proc.Getenv(m.Env, "GOOGLE_GEMINI_BASE_URL"))
	m.Env = proc.Without(m.Env, "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY")
	m.Setenv("GOOGLE_GENAI_USE_GCA", "true")
	m.Setenv("GOOGLE_CLOUD_ACCESS_TOKEN", madeUpKey)
	SetInGemini(t, m, "security", `{"auth":{"selectedType":"oauth-personal"}}`)
}
