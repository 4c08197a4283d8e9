package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/rawjson"
	"jig/engine/sys/store"
)

// A connection costs a process, so it ends when idle. One that has carried a call
// lasts longer, since the server may keep state in its session, such as a browser.
const (
	unusedLife = 5 * time.Second
	usedLife   = 15 * time.Minute
)

const codeNoMethod = -32601

// target tells the proxy which server to reach. It is an argument, so it holds no address or header.
type target struct {
	Server  string `json:"server"`
	Profile string `json:"profile,omitempty"`
	// Settings are the person's flags that bear on a connection.
	Settings []string `json:"settings,omitempty"`
	// Plugged names all the servers of plugins, if Server is one of them.
	Plugged []string `json:"plugged,omitempty"`
}

// endpoint answers for one MCP server, through a connection that it makes when it needs one.
type endpoint struct {
	target
	client agent.Client

	mu   sync.Mutex
	open *connection
	// known is what the server said of itself at the latest connection.
	known *serverStatus
	// busy counts the requests on the connection, and life is how long it lasts after them.
	busy int
	life time.Duration
	idle *time.Timer
}

// Endpoint implements agent.Connecting.
func (Agent) Endpoint(described string, client agent.Client) (agent.Endpoint, error) {
	e := &endpoint{client: client}
	if json.Unmarshal([]byte(described), &e.target) != nil || e.Server == "" {
		return nil, errors.New("the arguments name no MCP server; restart the worker with `jig kill` and `jig resume`")
	}
	return e, nil
}

// Call implements agent.Endpoint.
func (e *endpoint) Call(ctx context.Context, method string, params rawjson.Value) (rawjson.Value, error) {
	switch method {
	case "ping": // Codex times its own calls out
		return rawjson.Value("{}"), nil
	case "initialize", "tools/list", "resources/list", "resources/templates/list":
		return e.describe(ctx, method, params)
	case "tools/call":
		result, err := e.forward(ctx, usedLife, "mcpServer/tool/call", map[string]any{
			"server": e.Server, "tool": params.Get("name"), "arguments": params.Get("arguments"), "_meta": params.Get("_meta"),
		})
		return e.withLoginHelp(result), err
	case "resources/read":
		result, err := e.forward(ctx, usedLife, "mcpServer/resource/read", map[string]any{"server": e.Server, "uri": params.Get("uri")})
		return rawjson.Value("{}").With("contents", result.Get("contents")), err
	}
	return nil, &agent.RPCError{Code: codeNoMethod, Message: "Codex does not pass on " + method}
}

// withLoginHelp says what to do about a login that has run out. The worker's Codex cannot, since it sees a stdio server.
func (e *endpoint) withLoginHelp(result rawjson.Value) rawjson.Value {
	if result.Get("_meta", "mcp/www_authenticate") == nil {
		return result
	}
	help := fmt.Sprintf("Ask the user to run `codex mcp login %s`, or to renew the server's token, and then to restart this worker.", proc.Quote(e.Server))
	return result.With("content", rawjson.Join(result.Get("content"), store.Marshal([]map[string]string{{"type": "text", "text": help}})))
}

func (e *endpoint) describe(ctx context.Context, method string, params rawjson.Value) (rawjson.Value, error) {
	known, err := e.status(ctx)
	switch {
	case err != nil:
		return nil, err
	case method == "initialize":
		return known.greeting(params.Get("protocolVersion")), nil
	case method == "tools/list":
		return known.toolList(), nil
	}
	key := "resources"
	if method == "resources/templates/list" {
		key = "resourceTemplates"
	}
	list := rawjson.Value("[]")
	if known.ServerCapabilities.Get("resources") != nil {
		result, err := e.forward(ctx, unusedLife, "mcpServerStatus/list", map[string]any{"serverName": e.Server})
		if err != nil {
			return nil, err
		}
		for _, server := range result.Get("data").Members() {
			list = server.Get(key)
		}
	}
	return rawjson.Value("{}").With(key, list), nil
}

// status connects only if the server has never been reached.
func (e *endpoint) status(ctx context.Context) (*serverStatus, error) {
	e.mu.Lock()
	known := e.known
	e.mu.Unlock()
	if known != nil {
		return known, nil
	}
	c, err := e.acquire(ctx, unusedLife)
	if err != nil {
		return nil, err
	}
	defer e.release()
	return &c.status, nil
}

func (e *endpoint) forward(ctx context.Context, life time.Duration, method string, params map[string]any) (result rawjson.Value, err error) {
	c, err := e.acquire(ctx, life)
	if err != nil {
		return nil, err
	}
	defer e.release()
	params["threadId"] = c.thread
	err = c.call(ctx, method, params, &result)
	return result, err
}

// acquire returns a connection, which stays until release is called and for at least life after that.
func (e *endpoint) acquire(ctx context.Context, life time.Duration) (*connection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.open == nil || e.open.live.Err() != nil {
		e.disconnect()
		c, err := e.connect(ctx, e.client)
		if err != nil {
			return nil, err
		}
		if e.known != nil && !slices.Equal(e.known.toolList(), c.status.toolList()) {
			go e.client.Notify("notifications/tools/list_changed")
		}
		e.open, e.known = c, &c.status
	}
	e.busy++
	e.life = max(e.life, life)
	return e.open, nil
}

func (e *endpoint) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.busy--
	if e.idle != nil {
		e.idle.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(e.life, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.busy == 0 && e.idle == timer {
			e.disconnect()
		}
	})
	e.idle = timer
}

// Close implements agent.Endpoint.
func (e *endpoint) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.disconnect()
}

func (e *endpoint) disconnect() {
	if e.open != nil {
		e.open.close()
	}
	e.open, e.life = nil, 0
}

// serverStatus is what Codex knows of a server that it has tried to reach.
type serverStatus struct {
	ServerInfo, ServerCapabilities rawjson.Value
	Tools                          map[string]rawjson.Value
	ToolsError                     string
	instructions                   string
}

// greeting offers only what an app-server can pass on.
func (s *serverStatus) greeting(version rawjson.Value) rawjson.Value {
	offered := rawjson.Value(`{"tools":{"listChanged":true}}`).With("experimental", s.ServerCapabilities.Get("experimental"))
	if s.ServerCapabilities.Get("resources") != nil {
		offered = offered.With("resources", rawjson.Value("{}"))
	}
	greeting := rawjson.Value("{}").With("protocolVersion", version).With("capabilities", offered).With("serverInfo", withoutNulls(s.ServerInfo))
	if s.instructions != "" {
		greeting = greeting.With("instructions", rawjson.Quote(s.instructions))
	}
	return greeting
}

func (s *serverStatus) toolList() rawjson.Value {
	tools := []rawjson.Value{}
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		tools = append(tools, s.Tools[name])
	}
	return store.Marshal(map[string]any{"tools": tools})
}

func withoutNulls(object rawjson.Value) rawjson.Value {
	return object.Edit(func(_ string, value rawjson.Value) rawjson.Value {
		if value.IsNull() {
			return nil
		}
		return value
	})
}
