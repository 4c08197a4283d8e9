package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/extend/plugin/web"
	"jig/engine/guard/gate"
	"jig/engine/guard/sandbox/lend/sshtest"
	"jig/engine/guard/secret"
	"jig/engine/sys/testkit"
	"jig/models"
)

const token = "made-up-token-0001"

// shop is an installed plugin, and an API that says back what it was sent.
type shop struct {
	*testing.T
	runner *plugin.Runner
	folder string
	logins atomic.Int32
}

func newShop(t *testing.T, manifest string, scripts files) *shop {
	plugins := newStore(t)
	s := &shop{T: t, runner: &plugin.Runner{Store: plugins, Secrets: func(cfg config.Config) web.Secrets {
		return secret.Resolver{Config: cfg.Secrets, Dirs: plugins.Dirs}
	}}}
	t.Cleanup(s.runner.Tunnels.Close)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/token":
			s.logins.Add(1)
			fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600}`, token)
		case "/missing":
			http.NotFound(w, r)
		default:
			fmt.Fprintf(w, "%s %s %s signed=%t", r.Method, r.RequestURI, body, r.Header.Get("Authorization") == "Bearer "+token)
		}
	}))
	t.Cleanup(api.Close)
	t.Setenv("SHOP_TOKEN", token)
	all := plugintest.Manifest(strings.NewReplacer("$API", api.Listener.Addr().String(), "$READ", "description = 'x', environment = 'live', effect = 'read'").Replace(
		"secrets.backends = ['env']\nservices.shop = {url = 'http://$API', auth = {type = 'bearer', secret = 'env:SHOP_TOKEN'}}\n" + manifest))
	for name, script := range scripts {
		all[name] = "#!/bin/sh\n" + script + "\n"
	}
	s.folder = plugintest.Install(t, plugins.Dirs, "acme", all)
	return s
}

func (s *shop) company() plugin.Company {
	c, err := s.runner.Active(s.Context(), load(s.runner.Store))
	testkit.Must(s, err)
	return c
}

// gives checks that a call's result, or its error, holds want.
func (s *shop) gives(tool, input, want string) {
	s.Helper()
	result, err := s.company().Call(s.Context(), plugin.Call{Tool: tool, Input: json.RawMessage(input)})
	if got := fmt.Sprint(result.Text, " ", err); !strings.Contains(got, want) {
		s.Errorf("%s %s: got %s, want %s", tool, input, got, want)
	}
}

func TestAValueStaysInItsPlaceInARequest(t *testing.T) {
	s := newShop(t, `tools.gone = {$READ, request = {service = "shop", path = "/missing"}}
[tools.put]
description = "x"
environment = "live"
effect = "write"
input = {required = ["id"], properties = {id = {}, tags = {}, note = {}}}
request = {service = "shop", method = "PUT", path = "/o/{{id}}", query.tag = "{{tags}}", body = {id = "{{id}}", more = ["{{note}}", "no. {{id}}"]}}`, nil)
	s.gives("put", `{"id":9007199254740993}`, `PUT /o/9007199254740993 {"id":9007199254740993,"more":["no. 9007199254740993"]} signed=true`)
	s.gives("put", `{"id":"a?b#\"{{note}}","tags":["x&y",2],"note":{"a":1}}`,
		`PUT /o/a%3Fb%23%22%7B%7Bnote%7D%7D?tag=x%26y&tag=2 {"id":"a?b#\"{{note}}","more":[{"a":1},"no. a?b#\"{{note}}"]}`)
	for _, id := range []string{`".."`, `"a/b"`, `""`} {
		s.gives("put", `{"id":`+id+`}`, "one step of a path")
	}
	s.gives("put", `{}`, "does not fit")
	s.gives("put", `{"id":1,"other":2}`, "does not fit")
	s.gives("put", `[]`, "not a JSON object")
	s.gives("gone", ``, "the service answered 404 Not Found")
}

func TestAProgramAsksForRequestsAndNeverSeesTheCredential(t *testing.T) {
	s := newShop(t, `services.other.url = "http://$API"
tools.ask = {$READ, command = ["./ask"], services = ["shop"], timeout_seconds = 5}
tools.deaf = {$READ, command = ["./deaf"], services = ["shop"]}
tools.stuck = {$READ, command = ["cat"], services = ["shop"], timeout_seconds = 1}`, files{
		"ask": `read -r call; echo "before $SHOP_TOKEN."
echo '{"http":{"method":"POST","path":"/a","query":{"n":1},"body":{"b":true}}}'; read -r first
echo '{"http":{"service":"other","path":"/"}}'; read -r second
echo '{"http":{"pth":"/"}}'; read -r third
printf '%s\n' "$first" "$second" "$third"`,
		"deaf": `echo '{"http":{"path":"/"}}'; echo done`,
	})
	for _, want := range []string{"before .\n{\"status\":200", `POST /a?n=1 {\"b\":true} signed=true`, `is not one of the program's; it has shop","notSent":true`, `unknown field \"pth\"`} {
		s.gives("ask", "", want)
	}
	s.gives("deaf", "", "done\n <nil>")
	s.gives("stuck", "", "timed out after 1s")
}

func TestEachWayOfSigningIn(t *testing.T) {
	s := newShop(t, `questions.key = {ask = "Where?", secret = true}
sign_ins.sso = {command = ["./sso"], secrets.key = "env:SHOP_TOKEN"}
transports.relay.command = ["./relay"]
services.signed = {url = "http://$API", auth = {type = "signIn", sign_in = "sso"}}
services.relayed = {url = "https://inner.invalid", transport = "relay"}
services.oauth = {url = "http://$API", auth = {type = "oauth", token_url = "http://$API/token", client_id = "me", client_secret = "env:SHOP_TOKEN"}}
services.asked = {url = "http://$API", auth = {type = "bearer", secret = "{{key}}"}}
tools.get = {$READ, input.properties.via = {}, request = {service = "{{via}}", path = "/x"}}`, files{
		"sso":   `sed 's/.*"key":"\([^"]*\)".*/{"header":{"Authorization":"Bearer \1"}}/'`,
		"relay": `sed 's/.*"url":"\([^"]*\)".*/{"response":{"status":200,"body":"relayed \1"}}/'`,
	})
	s.gives("get", `{"via":"signed"}`, "signed=true")
	s.gives("get", `{"via":"relayed"}`, "relayed https://inner.invalid/x")
	s.gives("get", `{"via":"nowhere"}`, "has no service")
	for range 2 {
		if s.gives("get", `{"via":"oauth"}`, "signed=true"); s.logins.Load() != 1 {
			t.Errorf("%d logins", s.logins.Load())
		}
	}
	s.gives("get", `{"via":"asked"}`, "set key under [answers.acme]")
	testkit.Write(t, s.runner.Store.Dirs.Config+"/config.toml", "answers.acme.key = 'env:SHOP_TOKEN'")
	s.gives("get", `{"via":"asked"}`, "signed=true")
	if listing := s.company().Listing(map[string]string{"key": token}); strings.Contains(fmt.Sprint(listing), token) || len(listing.Secrets) != 4 {
		t.Errorf("got %+v", listing)
	}
}

func TestAToolAndAServiceReachThroughATunnel(t *testing.T) {
	s := newShop(t, `tunnels.db = {kind = "forward", via = "`+sshtest.Host+`", to = "$API"}
services.inner = {url = "http://$API", tunnel = "db"}
tools.get = {$READ, request = {service = "inner", path = "/x"}}
tools.dial = {$READ, command = ["bash", "./dial"], tunnels = ["db"]}`, files{
		"dial": `exec 3<>/dev/tcp/127.0.0.1/$(sed 's/.*"db":"127.0.0.1:\([0-9]*\)".*/\1/'); printf 'GET /own HTTP/1.0\r\n\r\n' >&3; cat <&3`,
	})
	t.Setenv("PATH", sshtest.Start(t, os.Getenv("HOME")).Bin+":"+os.Getenv("PATH"))
	s.gives("get", "", "GET /x")
	s.gives("dial", "", "GET /own")
}

func TestACallIsHeldToItsPreview(t *testing.T) {
	s := newShop(t, `tools.drop = {$READ, command = ["./drop"], preview = ["./look"]}`, files{
		"look": `echo "{\"summary\":\"drop rows\",\"facts\":{\"rows\":3},\"version\":$(cat ~/version)}"`, "drop": "cat",
	})
	version := os.Getenv("HOME") + "/version"
	testkit.Write(t, version, "1")
	shown, err := s.company().Preview(t.Context(), plugin.Call{Tool: "drop"})
	testkit.Must(t, err)
	call := plugin.Call{Tool: "drop", Cwd: "/shop", Previewed: shown.Fingerprint}
	if result, err := s.company().Call(t.Context(), call); result.Text != `{"input":{},"cwd":"/shop","version":1}` || fmt.Sprint(shown.Facts) != "[{rows 3}]" {
		t.Errorf("got %q, %v, after %+v", result.Text, err, shown)
	}
	for _, now := range []string{"2", "}"} {
		testkit.Write(t, version, now)
		if _, err := s.company().Call(t.Context(), call); !errors.Is(err, plugin.ErrRefused) {
			t.Errorf("%s: got %v", now, err)
		}
	}
}

func TestWhatAToolSaysOfItsCall(t *testing.T) {
	s := newShop(t, `tools.say = {$READ, command = ["./say"], input.additionalProperties = true}`, files{"say": `sed 's/^{"input":\(.*\),"cwd".*/\1/'`})
	s.gives("say", `{"result":{"a":1}}`, `{"a":1} <nil>`)
	s.gives("say", `{"result":1,"total":2}`, `{"result":1,"total":2}`)
	result, err := s.company().Call(t.Context(), plugin.Call{Tool: "say", Input: fmt.Appendf(nil, `{"refused":"too many","facts":{"n":3,"ok":false,"list":[],"long":"%065d"}}`, 0)})
	if !errors.Is(err, plugin.ErrRefused) || fmt.Sprint(result.Facts) != "map[n:3 ok:false]" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAGateThatSaysAnythingElseFails(t *testing.T) {
	s := newShop(t, `gates.g.command = ["./gate"]`, files{"gate": `. ~/answer`})
	g := plugin.Gate{Declared: load(s.runner.Store).Policy.Gates[0], Clean: strings.TrimSpace, Open: func(ctx context.Context) (plugin.Company, func(), error) {
		c, err := s.runner.Active(ctx, load(s.runner.Store))
		return c, func() {}, err
	}}
	check := func(ctx context.Context, script string) (gate.Opinion, error) {
		testkit.Write(t, os.Getenv("HOME")+"/answer", script)
		return g.Check(ctx, gate.Case{Call: models.Call{Tool: "bash", Command: "a > b"}, Paths: []string{"/b"}})
	}
	for script, want := range map[string]models.Decision{
		"": "", "echo {}": "", `grep -q '"command":"a > b".*"paths":\["/b"\]' && echo '{"decision":"ask","reason":"why"}'`: models.Ask,
	} {
		if got, err := check(t.Context(), script); got.Decision != want || err != nil {
			t.Errorf("%s: got %+v, %v", script, got, err)
		}
	}
	for _, script := range []string{"exit 3", "kill -9 $$", "echo fine", "echo true", `echo '{"verdict":"deny"}'`, `echo '{"decision":"block"}'`, `echo '{"reason":"no"}'`} {
		if got, err := check(t.Context(), script); err == nil {
			t.Errorf("%s: got %+v", script, got)
		}
	}
	soon, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := check(soon, "sleep 600")
	testkit.Refused(t, err, "deadline")
	testkit.Write(t, s.folder+"/gate", "#!/bin/sh\n")
	_, err = check(t.Context(), "")
	testkit.Refused(t, err, "has changed since it was approved")
}

func TestAProgramGetsTheAnswersThatAreNoSecret(t *testing.T) {
	s := newShop(t, `questions = {team.ask = "?", open.ask = "?", region = {ask = "?", default = "eu"}, key = {ask = "?", secret = true, default = "env:X"}}
tools.say = {$READ, command = ["cat"]}`, nil)
	testkit.Write(t, s.runner.Store.Dirs.Config+"/config.toml", "answers.acme = {team = 'pay', stray = 'x'}")
	s.gives("say", "", `"answers":{"region":"eu","team":"pay"}}`)
}

func TestAShortenedFailureHoldsNoPartOfASecret(t *testing.T) {
	s := newShop(t, `sign_ins.own = {command = ["./sign"], secrets.key = "env:SHOP_TOKEN"}
services.signed = {url = "http://$API", auth = {type = "sign_in", sign_in = "own"}}
tools.get = {$READ, request = {service = "signed", path = "/"}}`, files{"sign": `read -r call; key=${call##*'"key":"'}; key=${key%%'"'*}
for i in $(seq 60); do printf '%s ' "$key"; done >&2; exit 1`})
	_, err := s.company().Call(t.Context(), plugin.Call{Tool: "get"})
	if testkit.Refused(t, err, "[redacted] [redacted]"); strings.Contains(fmt.Sprint(err), token[:4]) {
		t.Errorf("got %v", err)
	}
}
