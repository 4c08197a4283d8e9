package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// An administrator's list of servers lives in /etc, so Codex's listing is played back.
func TestWhichServersAreWrapped(t *testing.T) {
	home := t.TempDir()
	testkit.Must(t, store.WriteProgram(home+"/bin/codex", []byte("#!/bin/sh\n[ -n \"$ALLOWED\" ] || { echo no keyring >&2; exit 1; }\n"+
		`echo '[{"name":"jig-probe","enabled":'$ALLOWED'}]'`)))
	t.Setenv("PATH", home+"/bin:"+os.Getenv("PATH"))
	for _, c := range []struct{ name, servers, allowed, want string }{
		{"one over HTTP", `"web":{"url":"https://hidden","http_headers":{"A":"hidden"},"enabled_tools":["a"]}`, "true", `web=\{enabled = false.*web_=.*enabled_tools = \['a'\].*grace_ms=5000`},
		{"one whose twin's name is taken", `"web":{"url":"u"},"web_":{"command":"c"}`, "true", `mcp_servers.web__=`},
		{"one on stdio with long calls", `"db":{"command":"c","args":["x"],"tool_timeout_sec":1800}`, "true", `'--timeout', '1860s', '--', 'c', 'x'\][^_]*$`},
		{"one that is off, elsewhere or wrapped", `"a":{"url":"u","enabled":false},"b":{"command":"c","environment_id":"box"},"c":{"command":"jig","args":["mcp"]}`, "true", `^$`},
		{"one on an administrator's list", `"web":{"url":"u"},"db":{"command":"c"}`, "false", `^$`},
		{"a listing that fails", `"web":{"url":"u"}`, "", "no keyring.*run `codex mcp list`"},
	} {
		var config effectiveConfig
		testkit.Must(t, json.Unmarshal(fmt.Appendf(nil, `{"config":{"mcp_servers":{%s}}}`, c.servers), &config))
		l := agent.Launch{Jig: "/bin/jig", Home: home}
		flags, err := config.proxyFlags(t.Context(), l, proc.Cmd{Dir: "/", Env: []string{"ALLOWED=" + c.allowed}})
		if err != nil {
			flags = []string{err.Error()}
		}
		if got := strings.Join(flags, " "); !regexp.MustCompile(c.want).MatchString(got) || strings.Contains(got, "hidden") {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestAServersInstructionsAreReadFromCodexsLog(t *testing.T) {
	for peer, want := range map[string]string{
		`Some(Info { name: "a", instructions: Some("Say \"hi\"\n\\u{1} \u{200b}é\0"), meta: None })`: "Say \"hi\"\n\\u{1} \u200bé\x00",
		`Some(Info { name: "a", instructions: None, meta: Some("no") })`:                             "",
	} {
		testkit.Equal(t, peer, instructionsIn(peer), want)
	}
}
