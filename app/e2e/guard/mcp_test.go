package guard

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const (
	mcpToken = "ghp_" + "Zq4Lm8Xw2Rt6Yb1Nc5Vd9Hf3Jg7Kp0Sa2UeB"
	mcpEmail = "maria.lopez@mailbox.org"
	// mcpProduction has a call masked if its argument says so.
	mcpProduction = `classify = [
  {tool = "mcp__shop__orders", param = "at", value = "live", environment = "production", effect = "read"},
]`
	mcpTools = `{"tools":[{"name":"orders","annotations":{"readOnlyHint":true},"x":1},{"name":"refund","annotations":{"destructiveHint":true}},` +
		`{"name":"typed","annotations":{"readOnlyHint":true},"outputSchema":{"type":"object","properties":{"any":{"type":"string"},"link":{"type":"string","format":"uri"}}}}]}`
)

// mcpEnd is a test's end of a stream of messages.
type mcpEnd struct {
	t     *testing.T
	out   io.Writer
	lines chan string
}

func newMCPEnd(t *testing.T, in io.Reader, out io.Writer) *mcpEnd {
	e := &mcpEnd{t, out, make(chan string, 1000)}
	go func() {
		defer close(e.lines)
		lines := bufio.NewScanner(in)
		for lines.Buffer(nil, 32<<20); lines.Scan(); {
			e.lines <- lines.Text()
		}
	}()
	return e
}

func (e *mcpEnd) send(format string, args ...any) {
	fmt.Fprintf(e.out, `{"jsonrpc":"2.0",`+format+"}\n", args...)
}

func (e *mcpEnd) call(id int, tool, arguments string) {
	e.send(`"id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":%[1]d}}`, id, tool, arguments)
}

// next returns the next line, which must hold every want and never the token.
func (e *mcpEnd) next(wants ...string) string {
	e.t.Helper()
	select {
	case line := <-e.lines:
		testkit.Contains(e.t, line, wants...)
		mcpLacks(e.t, line, mcpToken)
		return line
	case <-time.After(testkit.Patience):
		e.t.Fatalf("no line with %q came", wants)
		return ""
	}
}

// until skips lines up to the one that holds text.
func (e *mcpEnd) until(text string, wants ...string) string {
	e.t.Helper()
	for {
		if line := e.next(); strings.Contains(line, text) || line == "" {
			testkit.Contains(e.t, line, append(wants, text)...)
			return line
		}
	}
}

func (e *mcpEnd) answer(request, result string) {
	var r struct{ ID json.RawMessage }
	testkit.Must(e.t, json.Unmarshal([]byte(request), &r))
	e.send(`"id":%s,"result":%s`, r.ID, result)
}

func mcpLacks(t *testing.T, text, secret string) {
	t.Helper()
	if strings.Contains(text, secret) {
		t.Fatalf("%q is in:\n%.2000s", secret, text)
	}
}

type mcpClient struct {
	*mcpEnd
	jig *proc.Piped
	log *mcpEnd
}

func startMCP(t *testing.T, m *rig.Machine, args ...string) mcpClient {
	jig, err := proc.Pipe(proc.Cmd{Argv: append([]string{m.Bin("jig"), "mcp"}, args...), Dir: m.Dir, Env: m.Env})
	testkit.Must(t, err)
	t.Cleanup(func() { jig.Stop(context.Background(), 0) })
	return mcpClient{newMCPEnd(t, jig.Out, jig.In), jig, newMCPEnd(t, jig.Err, nil)}
}

func (c mcpClient) initialize() {
	c.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"sampling":{}},"clientInfo":{"name":"test","version":"1"}}`)
}

// wrapShop wraps a server that the test plays, and has listed its tools.
func wrapShop(t *testing.T, m *rig.Machine, flags ...string) (client mcpClient, server *mcpEnd, list string) {
	var pipes [2]*os.File
	for i := range pipes {
		path := filepath.Join(testkit.Dir(t), "pipe")
		testkit.Must(t, syscall.Mkfifo(path, 0o600))
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		testkit.Must(t, err)
		t.Cleanup(func() { _ = file.Close() })
		pipes[i] = file
	}
	args := append(append([]string{"wrap"}, flags...), "--", "sh", "-c", `cat "$0" & cat > "$1"`, pipes[0].Name(), pipes[1].Name())
	client, server = startMCP(t, m, args...), newMCPEnd(t, pipes[1], pipes[0])
	client.initialize()
	server.answer(server.next(`"sampling":{}`), `{"serverInfo":{"name":"acme/shop"},"instructions":"Be kind."}`)
	client.next(`"instructions":"Be kind."`)
	client.send(`"id":"list","method":"tools/list"`)
	server.answer(server.next("tools/list"), mcpTools)
	return client, server, client.next(`"x":1`)
}

func TestTheProxyPassesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	client, server, _ := wrapShop(t, rig.Bare(t))
	const odd = `{"z":12345678901234567890,"a":[1.50,"<&>",null],"nextCursor":"eyJhbGciOiJIUzI1NiJ9.eyJwYWdlIjoyLCJuIjo1MH0.c2lnbmF0dXJlLW9mLWEtY3Vyc29y"}`
	client.send(`"id":"a","method":"x/odd","params":%s`, odd)
	server.next(`"id":"a"`, odd)
	server.send(`"id":"a","method":"roots/list"`)
	client.answer(client.next("roots/list"), odd)
	server.answer(server.next(odd), odd)
	client.next(`"id":"a"`, odd)

	client.call(1, "orders", "{}")
	request := server.next(`"name":"orders"`)
	client.send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	server.next("notifications/cancelled")
	server.answer(request, `{"content":[{"type":"text","text":"late"}]}`)
	server.send(`"method":"x/news"`)
	client.next("x/news")
}

func TestTheProxyHidesDeniedToolsAndAdmitsEachCall(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure(`rules = [{tool = "mcp__shop__typed", decision = "deny"}]`)
	client, server, list := wrapShop(t, m)
	testkit.Contains(t, list, "refund")
	mcpLacks(t, list, "typed")
	client.call(1, "typed", "{}")
	client.next(`"isError":true`, "jig blocked this call")
	client.call(2, "refund", "{}")
	client.next(`"isError":true`, "jig is not open")
	client.call(3, "orders", "[]")
	client.next(`"isError":true`, "must be a JSON object")
	client.send(`"method":"tools/call","params":{"name":"refund"}`)
	client.call(4, "orders", "{}")
	server.next(`"id":4`)
}

func TestTheHookHasHintsOnlyWhileTheyHold(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	awaitDecision := func(tool, want string) {
		t.Helper()
		testkit.Eventually(t, func() error {
			if got := m.Hook(m.Payload("PreToolUse", "mcp__shop__"+tool, map[string]any{})); got.Decision != want {
				return fmt.Errorf("%s: got %+v, want %q", tool, got, want)
			}
			return nil
		})
	}
	client, server, _ := wrapShop(t, m)
	awaitDecision("orders", "")
	awaitDecision("refund", "deny")

	server.send(`"method":"notifications/tools/list_changed"`)
	client.next("list_changed")
	awaitDecision("orders", "deny")
	server.answer(server.next("tools/list"), `{"tools":[],"nextCursor":"2"}`)
	server.answer(server.next(`"cursor":"2"`), `{"tools":[{"name":"refund","annotations":{"readOnlyHint":true}}]}`)
	awaitDecision("refund", "")
	client.jig.Stop(context.Background(), testkit.Patience)
	awaitDecision("refund", "deny")
}

func TestTheProxyRedactsAllThatAServerSays(t *testing.T) {
	t.Parallel()
	client, server, _ := wrapShop(t, rig.Bare(t))
	blob := base64.StdEncoding.EncodeToString([]byte("key: " + mcpToken))
	secrets := strings.NewReplacer("TOKEN", mcpToken, "BLOB", blob, "ESCAPED", `\u0067`+mcpToken[1:])
	for i, reply := range []string{
		`"result":{"isError":true,"content":[{"type":"text","text":"kept TOKEN","text":"ESCAPED"}],"extra":{"TOKEN":["TOKEN"]}}`,
		`"result":{"content":[{"type":"resource","resource":{"uri":"kept:","text":"TOKEN"}},{"type":"resource","resource":{"blob":"BLOB"}}]}`,
		`"result":{"content":[{"type":"image","data":"TOKEN"}],"structuredContent":{"kept":{"blob":"TOKEN","taskId":"TOKEN"}}}`,
		`"error":{"code":-5,"message":"kept TOKEN","data":["TOKEN"]}`,
		`"result":{"contents":[{"blob":"BLOB"}],"messages":[{"content":{"text":"kept TOKEN"}}]}`,
	} {
		for _, method := range []string{"tools/call", "resources/read"} {
			client.send(`"id":%d,"method":%q,"params":{"name":"orders"}`, i, method)
			server.next(method)
			server.send(`"id":%d,%s`, i, secrets.Replace(reply))
			line := client.next("kept")
			mcpLacks(t, line, blob)
			mcpLacks(t, line, mcpToken[1:])
		}
	}
	for _, method := range []string{"notifications/message", "notifications/progress", "sampling/createMessage"} {
		server.send(`"method":%q,"params":{"message":"kept %s","data":{"k":%[2]q}}`, method, mcpToken)
		client.next(method, "kept")
	}
}

func TestWhatBelongsToAProductionCallIsMasked(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Configure(mcpProduction)
	client, server, _ := wrapShop(t, m)
	text := fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, mcpEmail)
	masked := func() { t.Helper(); mcpLacks(t, client.next("email#"), mcpEmail) }

	client.call(1, "orders", `{"at":"test"}`)
	server.answer(server.next(), text)
	client.next(mcpEmail)

	client.call(2, "orders", `{"at":"live"}`)
	server.next()
	server.send(`"method":"notifications/progress","params":{"progressToken":2,"message":%q}`, mcpEmail)
	masked()
	server.send(`"id":2,"error":{"code":1,"message":"no","data":%q}`, mcpEmail)
	masked()

	client.call(3, "orders", `{"at":"live"}`)
	server.answer(server.next(), `{"task":{"taskId":"t1","status":"working"}}`)
	client.next(`"taskId":"t1"`)
	client.send(`"id":4,"method":"tasks/result","params":{"taskId":"t1"}`)
	server.answer(server.next(), text)
	masked()
	client.send(`"id":5,"method":"tasks/get","params":{"taskId":"t1"}`)
	server.answer(server.next(), `{"taskId":"t1","result":`+text+`}`)
	masked()
	client.send(`"id":6,"method":"tasks/result","params":{"taskId":"older"}`)
	server.answer(server.next(), text)
	client.next("not started in this session")

	client.call(7, "orders", `{"at":"live"}`)
	server.answer(server.next(), `{"content":[{"type":"image","mimeType":"image/png","data":"iVBORw0KGgoA"}]}`)
	mcpLacks(t, client.next("removed"), "iVBOR")
}

func TestACallThatPausesForInputIsAdmittedOnce(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	client, server, _ := wrapShop(t, m)
	client.call(1, "orders", "{}")
	server.answer(server.next(), `{"resultType":"input_required","requestState":"s","inputRequests":{}}`)
	client.next("input_required")
	m.Configure(`rules = [{tool = "mcp__shop__orders", decision = "ask"}]`)
	const again = `"id":2,"method":"tools/call","params":{"name":"orders","arguments":{},"requestState":"s"}`
	client.send(again)
	server.answer(server.next("requestState"), `{"content":[]}`)
	client.next(`"content":[]`)
	client.send(again)
	client.next("jig is not open")
}

func TestStructuredContentFitsItsSchemaOrGoesAsAnError(t *testing.T) {
	t.Parallel()
	client, server, _ := wrapShop(t, rig.Bare(t))
	for i, c := range []struct {
		data string
		fits bool
	}{
		{`{"any":"` + mcpToken + `","link":"https://example.com/"}`, true},
		{`{"link":"https://me:` + mcpToken + `@example.com/"}`, false},
		{`{"any":"` + strings.Repeat("long ", 20_000) + `"}`, false},
	} {
		client.call(i, "typed", "{}")
		server.answer(server.next(), `{"content":[],"structuredContent":`+c.data+`}`)
		line := client.next()
		testkit.Equal(t, "has structured content", strings.Contains(line, `"structuredContent"`), c.fits)
		testkit.Equal(t, "is an error that says the call succeeded", strings.Contains(line, `"isError":true`) && strings.Contains(line, `[{"type":"text","text":"[The call succeeded`), !c.fits)
	}
}

func TestABadMessageFailsOnlyItsOwnRequest(t *testing.T) {
	t.Parallel()
	client, server, _ := wrapShop(t, rig.Bare(t))
	for reason, result := range map[string]string{
		"over 16 MiB":    `{"id":7,"text":"` + strings.Repeat("x", 17<<20) + `"}`,
		"nested":         strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000),
		"ask for fewer":  "[" + strings.Repeat("0,", 2_000_000) + "0]",
		"not UTF-8":      "{\"text\":\"\xff\xfe\"}",
		"not valid JSON": `{"ratio":NaN}`,
		"no result":      `"text"`,
	} {
		client.call(1, "orders", "{}")
		server.next()
		fmt.Fprintln(server.out, "starting with", mcpToken)
		server.send(`"result":%s,"id":1`, result)
		client.next(`"id":1`, `"isError":true`, "withheld", reason)
	}
	client.log.next("withheld a line")
	fmt.Fprintln(client.out, "{oops")
	client.next(`"id":null`, "not valid JSON")
	client.send(`"id":2,"method":"ping"`)
	server.next("ping")
}

func TestASlowServerIsWaitedForAndOneThatHangsIsStopped(t *testing.T) {
	t.Parallel()
	client, server, _ := wrapShop(t, rig.Bare(t), "--timeout", "2s")
	client.call(1, "orders", "{}")
	server.next("tools/call")
	for range 2 {
		server.answer(server.next("ping"), "{}")
	}
	server.next("ping")
	client.next(`"isError":true`, "answered nothing for 2s")
	testkit.Equal(t, "exit code", client.jig.Stop(context.Background(), testkit.Patience), 1)
}

func TestAServerThatDiesFailsWhatWaitsAndItsLogIsRedacted(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Setenv("SHOP_KEY", mcpToken)
	client := startMCP(t, m, "wrap", "--", "sh", "-c", `read line; echo "bad key $SHOP_KEY of ${#SHOP_KEY}" >&2; exit 3`)
	client.initialize()
	client.next(`"id":0`, `"error"`, "ended with code 3")
	client.log.next("bad key", "of 40")
	m.Refuses(1, "no-such-server: not found", "mcp", "wrap", "--", "no-such-server")
	m.Refuses(2, "usage: jig mcp wrap", "mcp", "wrap")
	m.Refuses(2, "--name takes", "mcp", "wrap", "--name", "*", "--", "cat")
}

func TestAServerAndItsChildrenEndWithTheProxy(t *testing.T) {
	t.Parallel()
	client := startMCP(t, rig.Bare(t), "wrap", "--", "sh", "-c", `trap "" TERM; sleep 600 & printf '%s\n\n' $! >&2; wait`)
	child, err := strconv.Atoi(client.log.next())
	testkit.Must(t, err)
	client.jig.Stop(context.Background(), 0)
	testkit.Eventually(t, func() error {
		if proc.Arguments(child) != nil {
			return errors.New("the server's child still runs")
		}
		return nil
	})
}

func TestARealServerWorksThroughTheProxyUnderItsNameInTheSettings(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Link(testkit.Need(t, "node", "install Node 22"))
	m.Link(testkit.Need(t, "mcp-server-everything", "npm install -g @modelcontextprotocol/server-everything"))
	m.Setenv("PLANTED", mcpToken)
	m.Configure(`rules = [{tool = "mcp__all__get-sum", decision = "deny"},
  {tool = "mcp__all__trigger-sampling-request", decision = "allow"}, {tool = "mcp__all__simulate-research-query", decision = "allow"}]`)
	testkit.Write(t, filepath.Join(m.Repo, ".mcp.json"), `{"mcpServers":{"all":{"command":"jig","args":["mcp","wrap","--","mcp-server-everything"]}}}`)
	client := startMCP(t, m, "wrap", "--", "mcp-server-everything")
	client.initialize()
	client.until(`"id":0`, "instructions", `"subscribe":true`)
	client.send(`"method":"notifications/initialized"`)
	client.call(1, "get-env", "{}")
	client.until(`"id":1`, "PLANTED")
	client.send(`"id":2,"method":"tools/list"`)
	mcpLacks(t, client.until(`"id":2`, "outputSchema"), "get-sum")
	client.call(3, "get-structured-content", `{"location":"Chicago"}`)
	client.until(`"id":3`, `"structuredContent":{"temperature"`)
	client.call(4, "get-tiny-image", "{}")
	client.until(`"id":4`, `"data":"iVBORw0KGgo`)
	client.call(5, "trigger-long-running-operation", `{"duration":0.1,"steps":1}`)
	client.until("notifications/progress")
	client.until(`"id":5`, "completed")
	client.call(6, "trigger-sampling-request", `{"prompt":"hi"}`)
	client.answer(client.until("sampling/createMessage"), `{"role":"assistant","model":"m","content":{"type":"text","text":"sampled"}}`)
	client.until(`"id":6`, "sampled")
	client.send(`"id":7,"method":"prompts/get","params":{"name":"args-prompt","arguments":{"city":%q}}`, mcpToken)
	client.until(`"id":7`, "weather")
}

func TestJigsOwnServerAnswersAScriptAndOutlastsABadLine(t *testing.T) {
	t.Parallel()
	client := startMCP(t, rig.Bare(t))
	fmt.Fprintln(client.out, "hello")
	client.next("not valid JSON")
	client.initialize()
	client.next(`"name":"jig"`)
	client.send(`"id":1,"method":"tools/list"`)
	testkit.Equal(t, "exit code", client.jig.Stop(context.Background(), testkit.Patience), 0)
	client.next(`"tools":[`)
}

func TestAnIdleServerParksAndLosesNothing(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	c := startMCP(t, m)
	c.initialize()
	c.next(`"id":0`, "serverInfo")
	c.send(`"method":"notifications/initialized"`)
	parked := func() {
		t.Helper()
		testkit.Eventually(t, func() error {
			if argv := proc.Arguments(c.jig.Pid()); len(argv) == 0 || argv[0] != "/bin/sh" {
				return fmt.Errorf("it is %q", argv)
			}
			return nil
		})
	}
	parked()
	c.call(1, "panel", `{"action":"check","folder":"$(no) 'such' \\ ünï\u007f"}`)
	c.next(`"id":1`, `$(no) 'such' \\ ünï`)
	parked()
	testkit.Equal(t, "the exit code at the end of input", c.jig.Stop(t.Context(), testkit.Patience), 0)
}
