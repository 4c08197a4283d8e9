package leaks

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// addCustomers adds a production MCP server, whose tool gives an address and more blocks.
func addCustomers(t *testing.T, d rig.Driver, m *rig.Machine, more string) {
	m.Configure("[[classify]]\ntool = 'mcp__shop__get_customer'\nparam = 'at'\nvalue = 'live'\nenvironment = 'production'\neffect = 'read'\n")
	testkit.Must(t, store.WriteProgram(m.Bin("shop-server"), []byte(`#!/bin/sh
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"get_customer","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
	*'"tools/call"'*) result='{"content":[{"type":"text","text":"{\"order\":1234,\"email\":\"ada@example.com\"}"}`+more+`]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`)))
	d.AddServer(t, m, "shop", m.Bin("shop-server"))
}

func getCustomer(d rig.Driver) scripted.Step {
	return d.MCP("shop", "get_customer", map[string]string{"at": "live"})
}

const (
	dot     = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	picture = `,{"type":"image","mimeType":"image/png","data":"` + dot + `"}`
	// binary holds "ada@example.com".
	binary = `,{"type":"resource","resource":{"uri":"shop://ada.bin","mimeType":"application/octet-stream","blob":"YWRhQGV4YW1wbGUuY29t"}}`
)

func TestWhatAnAgentSavesOfAMaskedResultIsMaskedToo(t *testing.T) {
	t.Parallel()
	long := `,{"type":"text","text":"` + strings.Repeat("ask ada@example.com about it. ", 7000) + `"}`
	const claudeFiles = "home/.claude/projects/*/*/tool-results/mcp-*"
	for name, c := range map[string]struct {
		rig.Driver
		more, files string
		want        []string
	}{
		"claude":       {rig.ClaudeDriver(), picture + binary, claudeFiles, []string{"jig removed this", "email#"}},
		"claude, long": {rig.ClaudeDriver(), long, claudeFiles, []string{"ask email#"}},
		"pi":           {rig.PiDriver(), binary, "*/pi-mcp-*", []string{"email#"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			model := c.Start(t, m, c.Bash("true"), getCustomer(c.Driver))
			if c.Agent == "pi" {
				model.Then(scripted.Use("codemode", map[string]string{"code": `return await tools.mcp__shop__get_customer({at: "live"})`}))
			}
			addCustomers(t, c.Driver, m, c.more)
			m.Jig("hooks", "install")
			runShell(m, map[string]string{"claude": headlessClaude, "pi": "pi --tools +codemode -p "}[c.Agent]+"go")
			files, _ := filepath.Glob(filepath.Join(m.Root, c.files))
			var saved string
			for _, file := range files {
				saved += testkit.Read(t, file)
			}
			testkit.Contains(t, saved, c.want...)
			testkit.Equal(t, "a file holds the address", strings.Contains(saved, "ada@"), false)
			rig.NeverSent(t, model, "ada@")
			rig.NeverSent(t, model, "YWRhQGV4")
			if c.Agent == "pi" {
				rig.AwaitTold(t, model, "jig removed 1 image")
			}
		})
	}
}
