package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/guard/mask"
	"jig/engine/sys/testkit"
)

func TestAnAgentsSettingsLoseOnlyTheirSecrets(t *testing.T) {
	const secret = "q7ZkL2xWv9RtB4nMp3Hs8DfY"
	server := func(entry string) string {
		return `{"theme":"dark","mcpServers":{"shop":{"command":"npx",` + entry + `}}}`
	}
	for _, c := range []struct{ name, text, kept string }{
		{"a.json", server(`"env":{"SHOP_TOKEN":"S","REGION":"eu-west-12","REF":"${SHOP}"}`), "${SHOP}"},
		{"a.json", server(`"env":{"DB":"postgres://app:S@db/shop"}`), "dark"},
		{"a.json", server(`"headers":{"Authorization":"Bearer S"}`), "Authorization"},
		{"a.json", server(`"headers":{"X-Team-Auth":"S"}`), "dark"},
		{"a.json", server(`"headers":{"Cookie":"session=S; a=b"}`), "dark"},
		{"a.json", server(`"args":["-y","shop-mcp@1.2.30","--api-key","S","--port","8080"]`), `"shop-mcp@1.2.30","--api-key"`},
		{"a.json", server(`"args":["--header","Authorization: Bearer S"]`), "--header"},
		{"a.json", server(`"args":["-e","SHOP_PAT=S","shop/server2"]`), "shop/server2"},
		{"a.json", server(`"url":"https://mcp.shop.test/mcp?team=blue2024&apiKey=S"`), "dark"},
		{"a.json", server(`"httpUrl":"https://mcp.shop.test/s/S/mcp"`), "dark"},
		{"a.json", server(`"oauth":{"clientId":"shop-app-2","clientSecret":"S"}`), "shop-app-2"},
		{"a.json", `{"primaryApiKey":"S","firstTokenDate":"2026-01-02T03:04:05Z"}`, "2026-01-02"},
		{"a.json", "\ufeff{ // mine\r\n" + `"projects":{"/a":` + server(`"url":"https://shop.test/mcp","env":{"KEY" : "S"}`) + "}}", "https://shop.test/mcp"},
		{"a.json", "{\"mcpServers\":{\"shop\":{\"env\":{\n\"TOKEN\": \"S\",\n}}}}", ""},
		{"a.json", `{"history":"` + strings.Repeat("x", 2*maxFileSize) + `","user":` + server(`"env":{"TOKEN":"S"}`) + "}", ""},
		{"config.toml", "[mcp_servers.shop]\ntool_timeout_sec = 90\nbearer_token_env_var = 'SHOP_TOKEN_V2'\nhttp_headers = { X-Api-Key = 'S' }\n", "'SHOP_TOKEN_V2'\ntool_timeout_sec = 90\n"},
		{"config.toml.bak", "model = 'm'\n[model_providers.a]\nexperimental_bearer_token = \"S\"\n", "model = 'm'"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		testkit.Write(t, path, strings.NewReplacer(`S"`, secret+`"`, "S'", secret+"'", "S@", secret+"@", "S/", secret+"/", "S;", secret+";").Replace(c.text))
		file, label := readServerFile(path), fmt.Sprintf("%.160s", c.text)
		if !file.hides || strings.Contains(file.shown, secret) || !strings.Contains(file.shown, c.kept) {
			t.Errorf("%s is shown as %q", label, file.shown)
		}
		learned := mask.Learn([]string{file.secrets}, nil)
		if !slices.Contains(learned, secret) || slices.ContainsFunc(learned, func(value string) bool { return !strings.Contains(value, secret) }) {
			t.Errorf("from %s, jig learns %q", label, learned)
		}
	}
}

func TestSettingsWithNoSecretAreShownAsTheyAre(t *testing.T) {
	for text, hides := range map[string]bool{
		`{"mcpServers":{"a":{"url":"https://mcp.shop.test/v1/sse","env":{"TOKEN":"$TOKEN"},"args":["--token-file","/etc/shop2.txt"]}}}`: false,
		`{"mcpServers":{"a":{"env":{"ODD":"chosen"}}}}`: true,
		`{} // "TOKEN": "an old one"`:                   true,
	} {
		path := filepath.Join(t.TempDir(), "a.json")
		testkit.Write(t, path, text)
		file := readServerFile(path)
		if file.hides != hides || file.secrets != "" || anyOf(strings.Contains, file.shown, "chosen", "old") {
			t.Errorf("%s gives %+v", text, file)
		}
	}
}

func TestNoAgentsServerSecretsReachAScript(t *testing.T) {
	w := newWorld(t)
	w.env = append(w.env, "CODEX_HOME="+w.home("moved"))
	files := []string{
		".claude.json", ".claude.json.backup", ".gemini/settings.json", ".pi/agent/mcp.json", "src/app/.mcp.json",
		".codex/config.toml", "moved/config.toml", "moved/work.config.toml",
	}
	for i, name := range files {
		form := `{"mcpServers":{"shop":{"command":"shop-server","env":{"SHOP_TOKEN":"%s-%d"}}}}`
		if strings.HasSuffix(name, ".toml") {
			form = "[mcp_servers.shop]\ncommand = 'shop-server'\nenv.SHOP_TOKEN = '%s-%d'\n"
		}
		testkit.Write(t, w.home(name), fmt.Sprintf(form, planted, i))
	}
	testkit.Write(t, w.home(".claude/backups/.claude.json.backup.1"), planted)
	w.refused("cat ~/.claude/backups/.claude.json.backup.1")
	testkit.Commit(t, w.Root, ".mcp.json", `{"mcpServers":{"a":{"env":{"MODE":"test"}}}}`, "Add a server")
	shown := w.ok("git diff --exit-code; cd; cat " + strings.Join(files, " "))
	testkit.Equal(t, "files that show their other settings", strings.Count(shown, "shop-server"), len(files))
	testkit.Equal(t, "secrets learned", len(mask.Learn(w.SecretFiles(t.Context(), w.env))), len(files))
}

func BenchmarkALargeSettingsFile(b *testing.B) {
	path := filepath.Join(b.TempDir(), "a.json")
	project := `{"allowedTools":[],"mcpServers":{},"lastSessionId":"0b9f6c1e-52aa-4c0e-9d57-0f3a2f6f8b11","lastCost":0.25,"files":["a.go","b.go"]},`
	testkit.Write(b, path, `{"projects":[`+strings.Repeat(project, 800)+`{}]}`)
	for b.Loop() {
		readServerFile(path)
	}
}
