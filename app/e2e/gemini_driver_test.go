package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent/settings"
	"jig/engine/sys/testkit"
)

func geminiDriver() driver {
	servers := map[string]any{}
	return driver{
		name: "gemini", install: installGemini,
		addServer: func(t *testing.T, m *rig.Machine, server string, argv ...string) {
			servers[server] = map[string]any{"command": argv[0], "args": argv[1:]}
			entry, _ := json.Marshal(servers)
			setInGemini(t, m, "mcpServers", string(entry))
		},
		headless: func(prompt string) []string { return []string{"gemini", "--yolo", "-p", prompt} },
		bash: func(command string) scripted.Step {
			return scripted.Use("run_shell_command", map[string]string{"command": command})
		},
		read: func(path string) scripted.Step {
			return scripted.Use("read_file", map[string]string{"file_path": path})
		},
		write: func(path, content string) scripted.Step {
			return scripted.Use("write_file", map[string]string{"file_path": path, "content": content})
		},
		mcp: func(server, tool string, input any) scripted.Step { return scripted.Use("mcp_"+server+"_"+tool, input) },
	}
}

func installGemini(t *testing.T, m *rig.Machine, url string) {
	m.Link(testkit.Need(t, "gemini", "npm install -g @google/gemini-cli"))
	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node.js 22"))
	}
	m.Setenv("GOOGLE_GEMINI_BASE_URL", url)
	m.Setenv("GEMINI_API_KEY", madeUpKey)
	m.Setenv("GEMINI_MODEL", "gemini-2.5-pro") // or it asks a model which model to ask
	m.Setenv("GEMINI_CLI_NO_RELAUNCH", "true")
	setInGemini(t, m, "security", `{"auth":{"selectedType":"gemini-api-key"}}`)
	setInGemini(t, m, "privacy", `{"usageStatisticsEnabled":false}`)
	setInGemini(t, m, "general", `{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}`)
	testkit.Write(t, filepath.Join(m.Home, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, m.Repo))
}

// setInGemini sets one key of the user's own settings to a JSON value.
func setInGemini(t *testing.T, m *rig.Machine, key, value string) {
	_, _, err := settings.Edit(filepath.Join(m.Home, ".gemini", "settings.json"), func(root *settings.Object) error {
		root.Set(key, json.RawMessage(value))
		return nil
	})
	testkit.Must(t, err)
}
