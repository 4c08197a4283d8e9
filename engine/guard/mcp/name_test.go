package mcp

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestAServerIsNamedByTheEntryThatStartedIt(t *testing.T) {
	t.Setenv("STAGE", "live")
	const args = `["mcp","wrap","--","shop","live"]`
	for _, c := range []struct{ file, text, want string }{
		{"a.json", "\ufeff" + `{"mcpServers":{"other":{"args":["mcp"]},"odd":{"args":7},"shop":{"args":` + args + `}}}`, "shop"},
		{"a.json", `{"mcpServers":{"user":{"args":` + args + `}},"projects":{"/p":{"mcpServers":{"local":{"args":` + args + `}}}}}`, "local"},
		{"a.json", `{"projects":{"/q":{"mcpServers":{"elsewhere":{"args":` + args + `}}}}}`, ""},
		{"a.json", `{"mcpServers":{"shop":{"command":"env","args":["A=1","jig","mcp","wrap","--","${UNSET:-shop}","${STAGE}"]}}}`, "shop"},
		{"a.toml", "[mcp_servers.test]\nargs = " + args + "\nenv = {STAGE = 'test'}\n[mcp_servers.live]\nargs = " + args + "\nenv = {STAGE = 'live'}", "live"},
		{"a.json", `{"mcpServers":{"a":{"args":` + args + `},"b":{"args":` + args + `}}}`, "a and b; add --name"},
		{"a.json", `{"mcpServers":`, ""},
	} {
		file := filepath.Join(t.TempDir(), c.file)
		testkit.Write(t, file, c.text)
		got, err := NameIn([]string{file + ".missing", file}, []string{"/p"}, strings.Fields("mcp wrap -- shop live"))
		if err == nil && got != c.want || err != nil && (c.want == "" || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v, want %q", c.text, got, err, c.want)
		}
	}
}
