package leaks

import (
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func TestAKeyThatAPersonGivesReachesTheModel(t *testing.T) {
	t.Parallel()
	for _, d := range []rig.Driver{rig.ClaudeDriver(), rig.GeminiDriver(), rig.PiDriver()} {
		t.Run(d.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			model := d.Start(t, m)
			m.Jig("spawn", "api", "--agent", d.Agent, "--prompt", "the task uses "+rig.Planted)
			rig.AwaitTold(t, model, "the task uses "+rig.Planted)
			m.Await("api", "idle")
			m.Jig("send", "api", "ada@example.com uses "+rig.Planted)
			rig.AwaitTold(t, model, "example.com uses "+rig.Planted)
		})
	}
}

// behindProxy serves a model as https://example.com, which only a proxy reaches. It counts the tunnels.
func behindProxy(t *testing.T, m *rig.Machine, model *scripted.Model) *atomic.Int32 {
	target, _ := url.Parse(model.URL)
	site := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(site.Close)
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "example.com:443" {
			http.NotFound(w, r)
			return
		}
		server, err := net.Dial("tcp", site.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer client.Close()
			_, _ = io.Copy(client, server)
		}()
		_, _ = io.Copy(server, client)
	}))
	t.Cleanup(proxy.Close)
	testkit.Write(t, m.Root+"/site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})))
	m.Setenv("NODE_EXTRA_CA_CERTS", m.Root+"/site.pem")
	m.Setenv("HTTPS_PROXY", proxy.URL)
	m.Setenv("GOOGLE_GEMINI_BASE_URL", "https://example.com")
	return &tunnels
}

func TestGeminisScriptWorksOverHTTPSThroughAProxy(t *testing.T) {
	t.Parallel()
	for _, login := range []string{"key", "google"} {
		t.Run(login, func(t *testing.T) {
			t.Parallel()
			m, d := rig.New(t), rig.GeminiDriver()
			model := d.Start(t, m, d.Read("dot.png"), d.Bash(`echo "options: $NODE_OPTIONS."`))
			tunnels := behindProxy(t, m, model)
			if login == "google" {
				rig.LogInToGemini(t, m)
			}
			testkit.Write(t, m.Repo+"/GEMINI.md", rig.WithKey("é😀 project"))
			m.Jig("hooks", "install")
			png, _ := base64.StdEncoding.DecodeString(dot)
			testkit.Write(t, m.Repo+"/dot.png", string(png))
			said := runShell(m, `NODE_OPTIONS="-r $HOME/.gemini/jig-clean.cjs --no-deprecation" gemini --yolo -p go`)
			testkit.Contains(t, said, "done")
			testkit.Contains(t, strings.Join(model.Heard(), ""), dot, "options: --no-deprecation.")
			rig.ToldCleaned(t, model, "é😀 project")
			testkit.Equal(t, "the proxy was used", tunnels.Load() > 0, true)
		})
	}
}

func TestGeminisScriptLeavesAloneWhatIsNotItsToClean(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	model := rig.GeminiDriver().Start(t, m)
	m.Jig("hooks", "install")
	testkit.Write(t, m.Root+"/client.mjs", `
const address = process.env.GOOGLE_GEMINI_BASE_URL + "/v1beta/models/m:generateContent", text = "`+rig.Planted+`";
const post = (body) => fetch(address, { method: "POST", body: JSON.stringify(body) }).then((reply) => reply.status, () => "not sent");
console.log("page:", (await fetch(address)).status);
await post({ contents: [{ role: "model", parts: [{ text, thoughtSignature: text }, { functionCall: { args: { description: text } } }] }, { parts: [{ text }] }] });
console.log("repair:", await post({ contents: [{ parts: [{ text }] }], generationConfig: { responseJsonSchema: { properties: { replace: {} } } } }));
`)
	testkit.Contains(t, runShell(m, withScript+"node "+m.Root+"/client.mjs"), "page: 405", "repair: not sent")
	sent := strings.Join(model.Requests(), "")
	testkit.Equal(t, "keys that the model wrote", strings.Count(sent, rig.Planted), 3)
	testkit.Equal(t, "redactions", strings.Count(sent, "[redacted:"), 1)
}
