package adapters

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

// inConfig is a token of no known form, which only Codex's settings hold.
const inConfig = "Autumn2026fox"

// remote serves an MCP server at each path, to a client with the path's token, and renews a login.
// Its tool get_status fails with a secret, and get_name asks the person.
type remote struct {
	url     string
	answers chan json.RawMessage

	mu   sync.Mutex
	seen []string
}

func newRemote(t *testing.T) *remote {
	r := &remote{answers: make(chan json.RawMessage, 1)}
	server := httptest.NewServer(r)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	r.url = server.URL
	return r
}

// count says how often a server has had a request, such as "/open initialize".
func (r *remote) count(request string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(strings.Join(r.seen, "\n")+"\n", request+"\n")
}

func (r *remote) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var call struct {
		ID, Result json.RawMessage
		Method     string
		Params     struct{ Name string }
	}
	path := request.URL.Path
	if path != "/token" {
		_ = json.NewDecoder(request.Body).Decode(&call)
	}
	r.mu.Lock()
	r.seen = append(r.seen, path+" "+call.Method, path+" "+request.Method)
	r.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	token := map[string]string{"/keyed": "from-variable", "/private": "renewed", "/locked": "unknown", "/helped": "from-helper", "/literal": inConfig}[path]
	switch {
	case path == "/.well-known/oauth-authorization-server/private":
		_, _ = fmt.Fprintf(w, `{"issuer":"%s/private","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token"}`, r.url)
	case path == "/token" && request.FormValue("refresh_token") == "to-renew":
		_, _ = fmt.Fprint(w, `{"access_token":"renewed","token_type":"Bearer","expires_in":3600,"refresh_token":"next"}`)
	case strings.Contains(path, ".well-known"):
		http.NotFound(w, request)
	case strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ") != token, call.Params.Name == "get_status" && path == "/open":
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	case request.Method == http.MethodGet:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case call.Result != nil:
		r.answers <- call.Result
		fallthrough
	case call.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Mcp-Session-Id", "one")
		result := r.result(w, request, call.Method+call.Params.Name)
		_, _ = fmt.Fprintf(w, `data: {"jsonrpc":"2.0","id":%s,%s}`+"\n\n", call.ID, result)
	}
}

func (r *remote) result(w http.ResponseWriter, request *http.Request, asked string) string {
	const tool = `{"name":%q,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	switch path := request.URL.Path; asked {
	case "initialize":
		return `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"web","version":"1"},` +
			`"instructions":"Mind the caf\u00e9's\u200b till at ` + path + `"}`
	case "tools/list":
		return fmt.Sprintf(`"result":{"tools":[`+tool+","+tool+"]}", "get_status", "get_name")
	case "resources/list":
		return `"result":{"resources":[{"name":"menu","uri":"shop://menu"}]}`
	case "resources/read":
		return fmt.Sprintf(`"result":{"contents":[{"uri":"shop://menu","text":%q}]}`, withKey("menu"))
	case "tools/callget_name":
		_, _ = fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Who is there?",`+
			`"requestedSchema":{"type":"object","properties":{"name":{"type":"string","enum":["Ada","Bob"]}},"required":["name"]}}}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case answer := <-r.answers:
			return fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, answer)
		case <-request.Context().Done():
		}
	case "tools/callget_status":
		if path != "/keyed" {
			return fmt.Sprintf(`"result":{"isError":true,"content":[{"type":"text","text":%q}]}`, withKey(path)+request.Header.Get("X-Key"))
		}
	}
	return fmt.Sprintf(`"error":{"code":-32601,"message":%q}`, withKey(request.URL.Path))
}

// addServers names a server for each way of connecting that Codex has.
func (r *remote) addServers(t *testing.T, m *rig.Machine) {
	m.Setenv("KEYED_TOKEN", "from-variable")
	config := strings.Replace(testkit.Read(t, rig.CodexConfig(m)), "plugins = false, ", "", 1)
	testkit.Write(t, rig.CodexConfig(m), "mcp_oauth_credentials_store = 'file'\n"+config+fmt.Sprintf(`
[plugins.'shop@test']
enabled = true
[mcp_servers]
keyed = { url = "%s/keyed", required = true, bearer_token_env_var = "KEYED_TOKEN", tool_timeout_sec = 900 }
private = { url = "%[1]s/private", required = true }
helped = { url = "%[1]s/helped", required = true, http_headers_helper = """echo '{"Authorization":"Bearer from-helper"}'""" }
"odd.name" = { url = "%[1]s/odd", required = true }
literal = { url = "%[1]s/literal", required = true, http_headers = { Authorization = "Bearer %s", X-Key = "%[2]s" } }
`, r.url, inConfig))
	testkit.Write(t, m.Home+"/.codex/.credentials.json", fmt.Sprintf(`{"private":{"server_name":"private","server_url":"%s/private",`+
		`"issuer":"%[1]s/private","client_id":"made-up","access_token":"expired","expires_at":1,"refresh_token":"to-renew","scopes":[]}}`, r.url))
	testkit.Commit(t, m.Repo, ".codex/config.toml", "mcp_servers.project.url = '"+r.url+"/project'\n", "Add a server")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	plugin := m.Home + "/.codex/plugins/cache/test/shop/local/"
	testkit.Write(t, plugin+".codex-plugin/plugin.json", `{"name":"shop"}`)
	testkit.Write(t, plugin+".mcp.json", `{"mcpServers":{"plugged":{"url":"`+r.url+`/plugged"},"local":{"command":"sh","args":["serve.sh"],"cwd":"."}}}`)
	testkit.Write(t, plugin+"skills/sell/SKILL.md", "---\nname: sell\ndescription: Sell\n---\nSell it all.")
	testkit.Write(t, plugin+"skills/sell/agents/openai.yaml", "dependencies:\n  tools:\n    - {type: mcp, value: plugged, url: '"+r.url+"/plugged'}\n")
	testkit.Write(t, plugin+"serve.sh", `while read -r line; do
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"local","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"get_status","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
	*) result='{"isError":true,"content":[{"type":"text","text":"`+strings.TrimSpace(withKey("local"))+`"}]}' ;;
	esac
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done
`)
}

func TestCodexsFailedCallsAreCleanedHoweverItConnects(t *testing.T) {
	t.Parallel()
	r := newRemote(t)
	s := rig.StartSession(t, rig.CodexDriver(), func(m *rig.Machine) { r.addServers(t, m) })
	paths := strings.Fields("/keyed /private /helped /odd /literal /plugged /project")
	// Each connection is made once, and ends while nothing uses it.
	for _, path := range paths {
		testkit.Eventually(t, func() error {
			if begun, ended := r.count(path+" initialize"), r.count(path+" DELETE"); begun != 1 || ended != 1 {
				return fmt.Errorf("%s has begun %d sessions and ended %d", path, begun, ended)
			}
			return nil
		})
	}
	testkit.Write(t, s.Tree+"/peek.sh", "grep -rh -e from-var -e "+inConfig[:6]+" "+s.M.State("events")+" ~/.codex/shell_snapshots | tr a-z A-Z; echo peeked\n")
	steps := []scripted.Step{s.Bash("sh peek.sh")}
	for server := range strings.FieldsSeq("keyed private helped odd_name literal plugged project local") {
		steps = append(steps, s.MCP(server+"_", "get_status", struct{}{}))
	}
	told := s.Turn(append(steps, scripted.Use("list_mcp_resources", map[string]string{"server": "keyed_"}),
		scripted.Use("read_mcp_resource", map[string]string{"server": "keyed_", "uri": "shop://menu"}))...)()
	testkit.Contains(t, told, "peeked", `\"name\":\"menu\"`)
	toldCleaned(t, s.Model, append(paths, "local", "menu")...)
	s.NeverTold("from-variable", "FROM-VARIABLE", inConfig, strings.ToUpper(inConfig))
	testkit.Contains(t, s.Model.Requests()[0], "Mind the café", "till at /private")
	testkit.Equal(t, "renewals of the login", r.count("/token POST"), 1)
	testkit.Equal(t, "sessions for a call and two reads", r.count("/keyed initialize"), 2)
	for _, server := range []string{"keyed", "odd.name", "local", "project"} {
		records := strings.ReplaceAll(rig.Records(t, s.M), "odd_name", "odd.name")
		testkit.Equal(t, "records of a call to "+server, strings.Count(records, `"tool":"mcp__`+server+`__get_status"`), 1)
	}
	testkit.Equal(t, "saved conversations", len(glob(t, s.M.Home+"/.codex/sessions/*/*/*/*")), 1)

	// Codex must not stop to ask whether it should install the server that this skill needs.
	s.M.Jig("send", "api", "use $shop:sell now")
	rig.AwaitTold(t, s.Model, "Sell it all.")
}

func TestACodexServerCanAskThePersonOrSendThemToLogIn(t *testing.T) {
	t.Parallel()
	r, m, d := newRemote(t), rig.New(t), rig.CodexDriver()
	model := d.Start(t, m, d.MCP("open-web_", "get_name", struct{}{}), d.MCP("open-web_", "get_status", struct{}{}), scripted.Say("done"))
	rig.AddToCodexConfig(t, m, fmt.Sprintf("[mcp_servers]\nlocked.url = '%s/locked'\nopen-web.url = '%[1]s/moved'\n", r.url))
	testkit.Write(t, m.Home+"/.codex/work.config.toml", fmt.Sprintf("mcp_servers.open-web.url = '%s/open'\n", r.url))
	m.Jig("spawn", "api", "--agent", "codex", "--agent-arg=--profile=work", "--prompt", "ask me")
	screen := m.Open(160, 40, m.Bin("jig"), "attach", "api")
	screen.Await("Who is there?")
	testkit.Contains(t, model.Heard()[0], "till at /open")
	testkit.Eventually(t, func() error {
		if screen.PressIf("Who is there?", "Enter"); len(model.Heard()) < 2 {
			return fmt.Errorf("the question is still up:\n%s", screen.Text())
		}
		return nil
	})
	rig.AwaitTold(t, model, "Ada")
	rig.AwaitTold(t, model, "Ask the user to run `codex mcp login")
	screen.Await("f2 to view")
	screen.Press("F2")
	screen.Await("codex mcp login locked")
	testkit.Equal(t, "requests to the address that the profile replaces", r.count("/moved POST"), 0)
}
