package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// twinSuffix names the stdio server that takes the place of one over HTTP, since
// no flag can remove a url. Codex drops it from the tool names that hooks see.
const twinSuffix = "_"

// endpointsName is the folder of the files that describe those servers.
const endpointsName = "codex-servers"

// longCall is the most seconds of a call that the proxy's default timeout covers, with a minute to spare.
const longCall = 240

// mcpServer is an entry of mcp_servers.
type mcpServer struct {
	Command   string
	Args      []string
	URL       string
	Enabled   *bool
	Timeout   float64           `json:"tool_timeout_sec"`
	Place     string            `json:"environment_id"`
	Bearer    string            `json:"bearer_token_env_var"`
	Headers   map[string]string `json:"http_headers"`
	Variables map[string]string `json:"env_http_headers"`
	all       map[string]any
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *mcpServer) UnmarshalJSON(data []byte) error {
	type fields mcpServer
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	return json.Unmarshal(data, &s.all)
}

// proxyFlags puts `jig mcp wrap` before each of the user's stdio servers, since
// Codex runs no hook after an MCP call that fails.
func (c effectiveConfig) proxyFlags(l agent.Launch) (flags []string) {
	for _, name := range c.serverNames() {
		server := c.Config.Servers[name]
		wrapped := filepath.Base(server.Command) == "jig" && slices.Contains(server.Args, "mcp")
		if server.Command != "" && !wrapped {
			flags = append(flags, set("mcp_servers."+name, server.proxy(l, name, append([]string{server.Command}, server.Args...)))...)
		}
	}
	return flags
}

// serverNames lists the user's servers that a flag can name.
func (c effectiveConfig) serverNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Config.Servers)), func(name string) bool {
		return name == agent.ServerName || !isPortable(strings.ReplaceAll(name, "-", "_"))
	})
}

func (s mcpServer) proxy(l agent.Launch, name string, argv []string) map[string]any {
	args := []string{"mcp", "wrap", "--name", name}
	// A server may ignore pings while it works, for as long as Codex lets a call take.
	if s.Timeout > longCall {
		args = append(args, "--timeout", fmt.Sprintf("%.0fs", min(s.Timeout, 1e9)+60))
	}
	entry := map[string]any{"command": l.Jig, "args": slices.Concat(args, []string{"--"}, argv)}
	// Codex gives a server few variables, and the proxy must find its worker.
	if env := maps.Clone(l.Env); env != nil {
		for _, pair := range l.Environ {
			if variable, value, _ := strings.Cut(pair, "="); strings.HasPrefix(variable, "XDG_") && isPortable(variable) {
				env[variable] = value
			}
		}
		entry["env"] = env
	}
	return entry
}

// twinFlags does as proxyFlags for servers over HTTP. It leaves alone each that
// might not work through jig, above all one that Codex can log in to: that
// login is bound to the server's name and address, and only Codex may renew it.
func (c effectiveConfig) twinFlags(ctx context.Context, l agent.Launch, codex proc.Cmd) (flags []string, err error) {
	// The files hold headers, which must not outlast the settings that they came from.
	if err := os.RemoveAll(filepath.Join(l.Dir, endpointsName)); err != nil {
		return nil, err
	}
	const newProtocol = "mcp_2026_07_28"
	if c.Config.Features[newProtocol] == true || c.profile.Features[newProtocol] == true ||
		cmp.Or(l.Getenv("CODEX_CA_CERTIFICATE"), l.Getenv("ALL_PROXY"), l.Getenv("all_proxy")) != "" {
		return nil, nil
	}
	entries := map[string]map[string]any{}
	for _, name := range c.serverNames() {
		_, taken := c.Config.Servers[name+twinSuffix]
		if entry, ok := c.Config.Servers[name].twin(l, name); ok && !taken && c.profile.Servers[name] == nil {
			entries[name] = entry
		}
	}
	twins := map[string][]string{}
	for _, name := range c.usable(ctx, l, slices.Collect(maps.Keys(entries))) {
		twins[name] = set("mcp_servers."+name+twinSuffix, entries[name])
	}
	for _, name := range c.serverNames() {
		if twins[name] != nil {
			codex.Argv = slices.Concat(codex.Argv, twins[name])
		} else { // so that the listing does not wait for it
			codex.Argv = slices.Concat(codex.Argv, set("mcp_servers."+name+".enabled", false))
		}
	}
	if len(twins) == 0 {
		return nil, nil
	}
	listed, err := listServers(ctx, codex)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(twins)) {
		// An administrator may allow the server and not its twin, or neither.
		if login := listed[name].Login; login != "bearer_token" && login != "unsupported" || !listed[name].Enabled || !listed[name+twinSuffix].Enabled {
			continue
		}
		s := c.Config.Servers[name]
		at := agent.Endpoint{
			Version: agent.EndpointVersion, URL: s.URL, Headers: s.Headers, Variables: s.Variables, Bearer: s.Bearer,
			Client: "codex-mcp-client/" + Agent{}.Traits().Tested,
		}
		if err := store.WriteJSON(endpointFile(l, name), at); err != nil {
			return nil, err
		}
		flags = slices.Concat(flags, twins[name], set("mcp_servers."+name+".enabled", false))
	}
	return flags, nil
}

func endpointFile(l agent.Launch, name string) string {
	return filepath.Join(l.Dir, endpointsName, name+".json")
}

// twin returns the entry that reaches a server through jig, unless the server has a setting that jig cannot carry over.
func (s mcpServer) twin(l agent.Launch, name string) (entry map[string]any, ok bool) {
	if s.URL == "" || s.Enabled != nil && !*s.Enabled || s.Place != "" && s.Place != "local" {
		return nil, false
	}
	entry = s.proxy(l, name, []string{agent.EndpointCommand, endpointFile(l, name)})
	for key, value := range s.all {
		switch key {
		case "url", "bearer_token_env_var", "http_headers", "env_http_headers", "environment_id":
		case "enabled", "required", "startup_timeout_sec", "tool_timeout_sec", "enabled_tools", "disabled_tools", "tools",
			"default_tools_approval_mode", "supports_parallel_tool_calls", "omit_tools_from":
			if value != nil {
				entry[key] = forTOML(value)
			}
		default:
			if value != nil {
				return nil, false
			}
		}
	}
	inherited := strings.Fields(connectionVariables + " " + s.Bearer)
	entry["env_vars"] = append(inherited, slices.Sorted(maps.Values(s.Variables))...)
	return entry, true
}

// forTOML undoes what JSON does to a setting: it adds nulls, and makes whole numbers floats.
func forTOML(value any) any {
	switch v := value.(type) {
	case float64:
		if v == float64(int64(v)) {
			return int64(v)
		}
	case map[string]any:
		table := map[string]any{}
		for key, member := range v {
			if member != nil {
				table[key] = forTOML(member)
			}
		}
		return table
	}
	return value
}

type listedServer struct {
	Name    string
	Enabled bool
	Login   string `json:"auth_status"`
}

// listServers has Codex say how it logs in to each server. It asks those for which it has no token.
func listServers(ctx context.Context, c proc.Cmd) (map[string]listedServer, error) {
	c.Argv = append([]string{name, "mcp", "list", "--json", "--disable", "plugins", "--disable", "apps"}, c.Argv...)
	c.Timeout, c.Limit = serverTimeout, 4<<20
	var listed []listedServer
	res, err := proc.Run(ctx, c)
	if err == nil {
		err = json.Unmarshal(res.Stdout, &listed)
	}
	if err != nil {
		return nil, fmt.Errorf("codex did not list its MCP servers (%w); check that `codex mcp list` works", err)
	}
	byName := map[string]listedServer{}
	for _, server := range listed {
		byName[server.Name] = server
	}
	return byName, nil
}
