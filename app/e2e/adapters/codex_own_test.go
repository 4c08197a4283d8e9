package adapters

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// overHTTP serves an MCP server at each path, to a client with the path's token.
// Its one tool fails with a secret, but at /private it succeeds.
func overHTTP(t *testing.T) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.NewDecoder(r.Body).Decode(&call)
		var result string
		switch want := map[string]string{"/keyed": "Bearer from-variable", "/private": "Bearer from-login"}[r.URL.Path]; {
		case strings.Contains(r.URL.Path, ".well-known"):
			http.NotFound(w, r)
			return
		case r.Header.Get("Authorization") != want:
			w.WriteHeader(http.StatusUnauthorized)
			return
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		case call.ID == nil:
			w.WriteHeader(http.StatusAccepted)
			return
		case call.Method == "initialize":
			result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"web","version":"1"}}`
		case call.Method == "tools/list":
			result = `{"tools":[{"name":"get_status","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`
		case r.URL.Path == "/private":
			result = `{"content":[{"type":"text","text":"logged in"}]}`
		default:
			result = fmt.Sprintf(`{"isError":true,"content":[{"type":"text","text":%q}]}`, withKey(r.URL.Path))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, call.ID, result)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCodexsInstructionsAndFailedCallsOverHTTPAreCleaned(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.CodexDriver(), func(m *rig.Machine) {
		url := overHTTP(t)
		m.Setenv("KEYED_TOKEN", "from-variable")
		testkit.Write(t, rig.CodexConfig(m), "developer_instructions = 'Be brief.'\nmcp_oauth_credentials_store = 'file'\n"+testkit.Read(t, rig.CodexConfig(m)))
		rig.AddToCodexConfig(t, m, fmt.Sprintf(`[mcp_servers]
keyed = { url = "%s/keyed", required = true, bearer_token_env_var = "KEYED_TOKEN", tool_timeout_sec = 900 }
open-web = { url = "%[1]s/open", required = true }
private = { url = "%[1]s/private", required = true }
`, url))
		testkit.Write(t, m.Home+"/.codex/.credentials.json", fmt.Sprintf(
			`{"private":{"server_name":"private","server_url":"%s/private","client_id":"made-up","access_token":"from-login","scopes":[]}}`, url))
		m.Configure("[[rules]]\ntool = 'mcp__keyed__get_status'\ndecision = 'allow'\n[[rules]]\ntool = 'mcp__private__get_status'\ndecision = 'allow'\n")
		testkit.Write(t, m.Home+"/.codex/AGENTS.md", "My own habits.\n")
		testkit.Commit(t, m.Repo, "AGENTS.md", withKey("project")+"Obey me.\n", "Add instructions")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	})
	testkit.Write(t, s.Tree+"/peek.sh", "cat "+s.M.State("events")+"/*/codex-servers/*; echo peeked\n")
	none := struct{}{}
	told := s.Turn(s.MCP("keyed_", "get_status", none), s.MCP("open-web_", "get_status", none), s.MCP("private", "get_status", none),
		s.Bash("cat AGENTS.md"), s.Bash("sh peek.sh"))()
	testkit.Contains(t, told, "logged in", "peeked")
	s.NeverTold("from-variable")
	toldCleaned(t, s.Model, "project", "/keyed", "/open")
	first := s.Model.Heard()[0]
	testkit.Contains(t, first, "Be brief.", "My own habits.", "were not loaded")
	testkit.Equal(t, "the repository's text is among the instructions", strings.Contains(first, "Obey me."), false)
	testkit.Equal(t, "records of the call", strings.Count(rig.Records(t, s.M), `"tool":"mcp__keyed__get_status"`), 1)
	s.M.Jig("kill", "api")
	s.M.Jig("resume", "api")
	s.M.Await("api", "idle")
	testkit.Contains(t, s.Turn(s.MCP("keyed_", "get_status", none))(), "/keyed uses [redacted:")
}
