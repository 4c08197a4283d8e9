package codex

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/rawjson"
	"jig/engine/sys/store"
)

// lagWait is how long news may lag behind the reply that it belongs to.
const lagWait = 500 * time.Millisecond

// connection is a `codex app-server` that has reached one MCP server. Its thread
// is never saved, runs no hook and takes no turn.
type connection struct {
	process *proc.Piped
	// live ends with the process, and its cause says why.
	live   context.Context
	thread string
	status serverStatus
	// failed gets Codex's words for a server that did not start, and greeted the server's instructions.
	failed, greeted chan string

	lastID  atomic.Int64
	waiting sync.Map
	writing sync.Mutex
}

type message struct {
	ID     rawjson.Value   `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params rawjson.Value   `json:"params,omitempty"`
	Result rawjson.Value   `json:"result,omitempty"`
	Error  *agent.RPCError `json:"error,omitempty"`
}

func (t target) connect(ctx context.Context, client agent.Client) (*connection, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	argv := slices.Concat(serverCommand(len(t.Plugged) > 0), t.Settings, []string{"--disable", "hooks", "--disable", "shell_snapshot"})
	env := append(proc.Without(os.Environ(), "RUST_LOG", "LOG_FORMAT"), "RUST_LOG=rmcp::service=info", "LOG_FORMAT=json")
	process, err := proc.Pipe(proc.Cmd{Argv: argv, Dir: dir, Env: env, Distrust: []string{dir}})
	if err != nil {
		return nil, err
	}
	live, end := context.WithCancelCause(context.Background())
	c := &connection{process: process, live: live, failed: make(chan string, 1), greeted: make(chan string, 1)}
	lastWords := make(chan string, 1)
	go func() { lastWords <- c.readLog() }()
	go func() {
		c.read(client)
		end(fmt.Errorf("`codex app-server`, which connects to %s, has ended%s; try again, or check that `codex` starts", t.Server, orNothing(lastWords)))
	}()
	if err := c.begin(ctx, t, dir); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *connection) begin(ctx context.Context, t target, dir string) error {
	var (
		config effectiveConfig
		listed struct{ Data []serverStatus }
	)
	if err := c.call(ctx, "initialize", json.RawMessage(hello), new(rawjson.Value)); err != nil {
		return err
	}
	if err := c.call(ctx, "config/read", map[string]string{"cwd": dir}, &config); err != nil {
		return err
	}
	if err := c.startThread(ctx, t.threadConfig(config)); err != nil {
		return err
	}
	err := c.call(ctx, "mcpServerStatus/list", map[string]string{"threadId": c.thread, "serverName": t.Server, "detail": "toolsAndAuthOnly"}, &listed)
	if err != nil {
		return err
	}
	if len(listed.Data) > 0 {
		c.status = listed.Data[0]
	}
	if c.status.ServerInfo.IsNull() || c.status.ToolsError != "" {
		return errors.New(cmp.Or(orNothing(c.failed), c.status.ToolsError, "Codex's settings no longer enable the MCP server "+t.Server))
	}
	c.status.instructions = orNothing(c.greeted)
	return nil
}

// startThread gives the thread a provider that cannot be reached, since a real one is
// sent the tools at once. If an administrator forbids that, it leaves out what instructions it can.
func (c *connection) startThread(ctx context.Context, settings map[string]any) error {
	const provider = "jig-none"
	maps.Copy(settings, map[string]any{
		"model_provider": provider, "project_doc_max_bytes": 0, "developer_instructions": "", "skills.include_instructions": false,
		// With a ChatGPT login, Codex would try it for six seconds.
		"model_providers." + provider: map[string]any{"name": "none", "base_url": "none://none", "request_max_retries": 0},
	})
	// With more than read-only, Codex may write down the folder as trusted.
	params := map[string]any{"ephemeral": true, "sandbox": "read-only", "approvalPolicy": "on-request", "approvalsReviewer": "user", "config": settings}
	var started struct{ Thread struct{ ID string } }
	err := c.call(ctx, "thread/start", params, &started)
	if err != nil && strings.Contains(err.Error(), provider) {
		delete(settings, "model_provider")
		err = c.call(ctx, "thread/start", params, &started)
	}
	c.thread = started.Thread.ID
	return err
}

// threadConfig lays the profile over Codex's settings, and switches off every other server.
func (t target) threadConfig(config effectiveConfig) map[string]any {
	profile := loadProfile(t.Profile)
	settings, servers := map[string]any{}, map[string]map[string]any{}
	for key, value := range profile.all {
		if bearsOnServers(key) && key != "features" {
			settings[key] = value
		}
	}
	for feature, value := range profile.Features {
		if strings.Contains(feature, "mcp") {
			settings["features."+feature] = value
		}
	}
	for _, name := range t.Plugged {
		if name != t.Server {
			servers[name] = maps.Clone(standIn)
		}
	}
	for name := range config.Config.Servers {
		servers[name] = map[string]any{}
	}
	maps.Copy(servers, profile.Servers)
	for name, entry := range servers {
		// A thread with a required server would not start, and not say how to log in.
		entry["enabled"], entry["required"] = name == t.Server, false
	}
	settings["mcp_servers"] = servers
	return settings
}

// bearsOnServers reports whether a setting can change how Codex connects to an MCP server.
func bearsOnServers(key string) bool {
	return slices.ContainsFunc([]string{"mcp_", "features", "plugins", "projects"}, func(start string) bool { return strings.HasPrefix(key, start) })
}

func (c *connection) call(ctx context.Context, method string, params, result any) error {
	id, replies := strconv.FormatInt(c.lastID.Add(1), 10), make(chan message, 1)
	c.waiting.Store(id, replies)
	defer c.waiting.Delete(id)
	c.write(message{ID: rawjson.Value(id), Method: method, Params: store.Marshal(params)})
	select {
	case reply := <-replies:
		if reply.Error != nil {
			return reply.Error
		}
		return json.Unmarshal(reply.Result, result)
	case <-c.live.Done():
		return context.Cause(c.live)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// write leaves it to read to say that the process has gone.
func (c *connection) write(m message) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.process.In.Write(append(store.Marshal(m), '\n'))
}

func (c *connection) read(client agent.Client) {
	defer c.process.Out.Close()
	for in := json.NewDecoder(c.process.Out); ; {
		var (
			line json.RawMessage // a copy, since the message keeps parts of it
			m    message
		)
		switch {
		case in.Decode(&line) != nil || json.Unmarshal(line, &m) != nil:
			return
		case m.Method == "":
			if replies, ok := c.waiting.LoadAndDelete(string(m.ID)); ok {
				replies.(chan message) <- m
			}
		case m.Method == "mcpServer/elicitation/request":
			go c.elicit(client, m)
		case m.ID != nil:
			go c.write(message{ID: m.ID, Error: &agent.RPCError{Code: codeNoMethod, Message: "jig does not answer " + m.Method}})
		case m.Method == "mcpServer/startupStatus/updated" && m.Params.Get("status").Text() == "failed":
			offer(c.failed, m.Params.Get("error").Text())
		}
	}
}

// elicit puts a server's question to the worker's own Codex, which shows it to the person.
func (c *connection) elicit(client agent.Client, m message) {
	question := withoutNulls(m.Params)
	for _, key := range []string{"threadId", "turnId", "serverName", "environmentId"} {
		question = question.With(key, nil)
	}
	answer := client.Ask(c.live, "elicitation/create", question)
	if answer == nil {
		answer = rawjson.Value(`{"action":"cancel"}`)
	}
	c.write(message{ID: m.ID, Result: answer})
}

// readLog returns the last complaint in the process's stderr. That log is also
// the only place where an app-server gives a server's instructions.
func (c *connection) readLog() (complaint string) {
	defer c.process.Err.Close()
	for in := bufio.NewReader(c.process.Err); ; {
		line, err := in.ReadBytes('\n')
		var entry struct {
			Fields struct {
				Peer string `json:"peer_info"`
			}
		}
		if text := strings.TrimSpace(string(line)); json.Unmarshal(line, &entry) != nil && text != "" && !strings.HasPrefix(text, "WARNING") {
			complaint = " (" + text + ")"
		} else if entry.Fields.Peer != "" {
			offer(c.greeted, instructionsIn(entry.Fields.Peer))
		}
		if err != nil {
			return complaint
		}
	}
}

// instructionsIn reads a server's greeting in Rust's debug form, whose escapes are nearly Go's.
func instructionsIn(peer string) string {
	_, rest, _ := strings.Cut(peer, ", instructions: Some(")
	rest = regexp.MustCompile(`\\(u\{[0-9a-f]+\}|.)`).ReplaceAllStringFunc(rest, func(escape string) string {
		if digits, ok := strings.CutPrefix(escape, `\u{`); ok {
			return fmt.Sprintf(`\U%08s`, strings.TrimSuffix(digits, "}"))
		}
		return cmp.Or(map[string]string{`\0`: `\x00`, `\'`: `'`}[escape], escape)
	})
	quoted, _ := strconv.QuotedPrefix(rest)
	text, _ := strconv.Unquote(quoted)
	return text
}

// close gives Codex time to end the session, and to save a login that it has just renewed.
func (c *connection) close() { c.process.Stop(context.Background(), 5*time.Second) }

func offer(to chan<- string, text string) {
	select {
	case to <- text:
	default:
	}
}

func orNothing(from <-chan string) string {
	select {
	case text := <-from:
		return text
	case <-time.After(lagWait):
		return ""
	}
}
