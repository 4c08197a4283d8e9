package codex

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestOnlyServersThatWouldGoOnWorkingAreWrapped(t *testing.T) {
	plain, private := httptest.NewServer(http.NotFoundHandler()), httptest.NewTLSServer(http.NotFoundHandler())
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer plain.Close()
	defer private.Close()
	defer silent.Close()
	home := t.TempDir()
	testkit.Write(t, home+"/.codex/work.config.toml", "mcp_servers.web.enabled = false\n")
	testkit.Must(t, store.WriteProgram(home+"/bin/codex", []byte(`#!/bin/sh
echo '[{"name":"web","enabled":true,"auth_status":"bearer_token"},{"name":"web_","enabled":true}]'`)))
	t.Setenv("PATH", home+"/bin:"+os.Getenv("PATH"))
	t.Setenv("ALL_PROXY", "")
	t.Setenv("all_proxy", "")

	for _, c := range []struct{ name, url, more, variable, arg, want string }{
		{"an ordinary one", plain.URL, `"enabled":true`, "", "", `'--name', 'web', '--'`},
		{"one with long calls", plain.URL, `"tool_timeout_sec":1800`, "", "", `'--timeout', '1860s'`},
		{"a certificate that jig refuses", private.URL, `"bearer_token_env_var":"T"`, "", "", `^$`},
		{"a silent one", silent.URL, `"enabled":true`, "", "", `^$`},
		{"a proxy that jig would pass by", plain.URL, `"enabled":true`, "ALL_PROXY=" + plain.URL, "", `^$`},
		{"one that a profile changes", plain.URL, `"enabled":true`, "", "--profile=work", `^$`},
	} {
		l := agent.Launch{Jig: "/bin/jig", Home: home, Dir: home, Environ: append(strings.Fields(c.variable), proc.Without(os.Environ(), "ALL_PROXY", "CODEX_HOME")...)}
		l.Args = strings.Fields(c.arg)
		config := effectiveConfig{profile: readProfile(l)}
		testkit.Must(t, json.Unmarshal(fmt.Appendf(nil, `{"config":{"mcp_servers":{"web":{"url":%q,%s}}}}`, c.url, c.more), &config))
		flags, err := config.twinFlags(t.Context(), l, proc.Cmd{Dir: "/", Env: l.Environ})
		if got := strings.Join(flags, " "); err != nil || !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
		files, _ := filepath.Glob(endpointFile(l, "*"))
		testkit.Equal(t, c.name+": a file holds its headers", len(files) > 0, len(flags) > 0)
	}
}
