package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// twinSuffix names the stdio server that takes the place of another, since no
// flag can remove a url. Codex drops it from the tool names that hooks see.
const twinSuffix = "_"

// These are in seconds.
const (
	// longCall is the longest call that the proxy's default timeout covers, with a minute to spare.
	longCall = 240
	// usualStart is how long Codex lets a server take to start.
	usualStart = 30
	// leeway lets the Codex that holds a connection time out first, and say why.
	leeway = 10
)

// grace is how many milliseconds the first prompt waits for servers, at most. In
// Codex's usual second a twin may not be ready, and the prompt would go without its tools.
const graceKey, grace = "mcp_optional_startup_grace_ms", 5000

// standIn switches off a plugin's server, which gives way to an entry of the same name.
var standIn = map[string]any{"command": "false", "enabled": false}

// switchedOff disables a server over HTTP. It has an address, though not the real one, which may be secret:
// Codex ends at an entry without any, and at its start it also loads its settings without the project's.
var switchedOff = map[string]any{"url": "https://unused.invalid", "enabled": false}

// mcpServer is an entry of mcp_servers.
type mcpServer map[string]any

func (s mcpServer) text(key string) string {
	text, _ := s[key].(string)
	return text
}

func (s mcpServer) seconds(key string) float64 {
	if whole, ok := s[key].(int64); ok {
		return float64(whole)
	}
	seconds, _ := s[key].(float64)
	return seconds
}

func (s mcpServer) argv() []string {
	argv := []string{s.text("command")}
	args, _ := s["args"].([]any)
	for _, arg := range args {
		argv = append(argv, fmt.Sprint(arg))
	}
	return argv
}

// wrappable reports whether a server runs or is reached from this machine, and is not wrapped already.
func (s mcpServer) wrappable(name string) bool {
	place := s.text("environment_id")
	return s["enabled"] != false && (place == "" || place == "local") && name != agent.ServerName &&
		(filepath.Base(s.text("command")) != "jig" || !slices.Contains(s.argv(), "mcp")) &&
		len(name) <= 128 && !strings.ContainsFunc(name, func(r rune) bool { return r == '*' || unicode.IsControl(r) })
}

// servers returns the user's servers, with what the profile changes.
func (c effectiveConfig) servers() map[string]mcpServer {
	all := map[string]mcpServer{}
	for name, entry := range c.profile.Servers {
		all[name] = maps.Clone(entry)
	}
	for name, entry := range c.Config.Servers {
		merged := maps.Clone(entry)
		maps.Copy(merged, all[name])
		all[name] = merged
	}
	return all
}

// proxyFlags puts `jig mcp wrap` before each MCP server, since Codex runs no hook
// after a call that fails. They must come before other flags for mcp_servers.
func (c effectiveConfig) proxyFlags(ctx context.Context, l agent.Launch, codex proc.Cmd) ([]string, error) {
	servers := c.servers()
	if len(servers) == 0 && !hasPlugins(l) {
		return nil, nil
	}
	plugged, allowed, err := c.listServers(ctx, l, codex)
	if err != nil || !allowed {
		return nil, err
	}
	maps.DeleteFunc(plugged, func(name string, _ mcpServer) bool { return servers[name] != nil })
	maps.Copy(servers, plugged)
	entries, twins := map[string]map[string]any{}, false
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server, t := servers[name], target{Server: name, Profile: c.profile.file, Settings: settingFlags(l, bearsOnServers)}
		switch {
		case !server.wrappable(name):
			continue
		case server.text("command") != "":
			entries[name] = server.proxy(l, name, server.argv())
			continue
		case plugged[name] != nil:
			entries[name], t.Plugged = standIn, slices.Sorted(maps.Keys(plugged))
		default:
			entries[name] = switchedOff
		}
		twin := name + twinSuffix
		for servers[twin] != nil || entries[twin] != nil {
			twin += twinSuffix
		}
		entries[twin], twins = server.twin(l, t), true
	}
	flags := entryFlags(entries)
	if !twins {
		return flags, nil
	}
	if c.Config.Grace == nil && c.profile.all[graceKey] == nil {
		flags = append(flags, set(graceKey, grace)...)
	}
	// Codex looks for a skill's server by its address, and would offer to add it to the user's config again.
	return append(flags, set("features.skill_mcp_dependency_install", false)...), nil
}

// entryFlags gives each entry a flag, since the length of one is limited. A name
// with a dot cannot be in a flag's key, so those share a table.
func entryFlags(entries map[string]map[string]any) (flags []string) {
	odd := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if isPortable(strings.ReplaceAll(name, "-", "_")) {
			flags = append(flags, set("mcp_servers."+name, entries[name])...)
		} else {
			odd[name] = entries[name]
		}
	}
	if len(odd) == 0 {
		return flags
	}
	return append(set("mcp_servers", odd), flags...)
}

func (s mcpServer) proxy(l agent.Launch, name string, argv []string) map[string]any {
	args := []string{"mcp", "wrap", "--name", name}
	// A server may ignore pings while it works, for as long as Codex lets a call take.
	if timeout := s.seconds("tool_timeout_sec"); timeout > longCall {
		args = append(args, "--timeout", fmt.Sprintf("%.0fs", min(timeout, 1e9)+60))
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

// twin returns the entry that reaches a server through jig and a second Codex. It
// has the settings for the server's tools. That Codex reads those for the connection.
func (s mcpServer) twin(l agent.Launch, t target) map[string]any {
	entry := s.proxy(l, t.Server, []string{agent.EndpointCommand, name, string(store.Marshal(t))})
	entry["cwd"], entry["env_vars"] = l.Worktree, variableNames(l)
	entry["startup_timeout_sec"] = max(s.seconds("startup_timeout_sec"), usualStart) + leeway
	if timeout := s.seconds("tool_timeout_sec"); timeout > 0 {
		entry["tool_timeout_sec"] = timeout + leeway
	}
	for _, key := range []string{
		"required", "enabled_tools", "disabled_tools", "tools", "default_tools_approval_mode", "supports_parallel_tool_calls", "omit_tools_from",
	} {
		if s[key] != nil {
			entry[key] = forTOML(s[key])
		}
	}
	return entry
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

func hasPlugins(l agent.Launch) bool {
	return len(agent.Entries(filepath.Join(codexHome(l.Home, l.Getenv), "plugins", "cache"))) > 0
}

// listServers returns the servers that plugins bring, and whether Codex would start
// an entry of jig's: an administrator can allow only servers on a list.
func (c effectiveConfig) listServers(ctx context.Context, l agent.Launch, codex proc.Cmd) (plugged map[string]mcpServer, allowed bool, err error) {
	const probe = "jig-probe"
	entries := map[string]map[string]any{probe: {"command": l.Jig}}
	for name := range c.Config.Servers {
		entries[name] = map[string]any{"enabled": false} // or the listing would connect to it
	}
	codex.Argv = slices.Concat([]string{name, "mcp", "list", "--json"}, entryFlags(entries), settingFlags(l, bearsOnServers), c.profile.pluginFlags())
	codex.Timeout, codex.Limit = serverTimeout, 4<<20
	var listed []mcpServer
	res, err := proc.Run(ctx, codex)
	if err == nil {
		err = json.Unmarshal(res.Stdout, &listed)
	}
	if err != nil {
		return nil, false, fmt.Errorf("codex did not list its MCP servers, so their errors cannot be cleaned (%w); "+
			"run `codex mcp list` in the repository, and mend or disable what it fails on", err)
	}
	plugged = map[string]mcpServer{}
	for _, server := range listed {
		if server.text("name") == probe {
			allowed = server["enabled"] == true
		} else if server["enabled"] == true {
			plugged[server.text("name")] = server
		}
	}
	return plugged, allowed, nil
}
