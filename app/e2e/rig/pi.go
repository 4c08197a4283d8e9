package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// PiDriver drives Pi.
func PiDriver() Driver {
	servers := map[string]any{}
	return Driver{
		Agent: "pi", Install: installPi,
		AddServer: func(t testing.TB, m *Machine, server string, argv ...string) {
			servers[server] = map[string]any{"command": argv[0], "args": argv[1:], "exposure": "direct"}
			entries, _ := json.Marshal(servers)
			testkit.Write(t, PiFile(m, "mcp.json"), fmt.Sprintf(`{"mcpServers":%s}`, entries))
		},
		Headless: func(prompt string) []string { return []string{"pi", "-p", prompt} },
		Bash:     func(command string) scripted.Step { return scripted.Use("bash", map[string]string{"command": command}) },
		Read:     func(path string) scripted.Step { return scripted.Use("read", map[string]string{"path": path}) },
		Write: func(path, content string) scripted.Step {
			return scripted.Use("write", map[string]string{"path": path, "content": content})
		},
		MCP: func(server, tool string, input any) scripted.Step {
			return scripted.Use(strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_"), input)
		},
	}
}

func installPi(t testing.TB, m *Machine, url string) {
	m.Link(testkit.Need(t, "pi", "npm install -g @earendil-works/pi-coding-agent"))
	if _, err := os.Lstat(m.Bin("node")); err != nil {
		m.Link(testkit.Need(t, "node", "install Node 22.19 or later"))
	}
	m.Setenv("PI_OFFLINE", "1")
	m.Setenv("PI_TELEMETRY", "0")
	testkit.Write(t, PiFile(m, "models.json"), fmt.Sprintf(`{"providers":{"scripted":{"baseUrl":%q,"api":"anthropic-messages","apiKey":%q,
		"models":[{"id":"scripted","input":["text","image"],"cost":{"input":3,"output":15,"cacheRead":0,"cacheWrite":0}}]}}}`, url, madeUpKey))
	// So that even a short conversation has something to compact.
	testkit.Write(t, PiFile(m, "settings.json"), `{"defaultProvider":"scripted","defaultModel":"scripted","compaction":{"keepRecentTokens":1}}`)
}

// PiFile returns the path of one of Pi's own files.
func PiFile(m *Machine, name string) string { return filepath.Join(m.Home, ".pi", "agent", name) }
