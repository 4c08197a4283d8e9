// Package claude adapts Claude Code. A worker gets jig's hooks by a flag, which
// no repository can overrule, and starts its commands through a prefix script.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"unicode"

	"jig/engine/agent"
	"jig/engine/agent/settings"
	"jig/engine/sys/store"
)

const name = "claude"

// Claude Code saves an MCP result that is over this variable's limit to a file,
// before any hook has cleaned it. With no limit, jig's own cap applies.
const limitVariable, noLimit = "MAX_MCP_OUTPUT_TOKENS", "100000000"

// Agent is Claude Code.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Check implements agent.Agent.
func (Agent) Check() error {
	return agent.Installed(name, "install Claude Code with `npm install -g @anthropic-ai/claude-code`")
}

// Traits implements agent.Agent.
func (Agent) Traits() agent.Traits {
	return agent.Traits{Title: "Claude Code", Tested: "2.1.358", MaxContext: 9500, UserShell: true, ScheduleFile: ".claude/scheduled_tasks.json"}
}

// Launch implements agent.Agent. Settings given by flag add to the user's and
// beat the repository's, so no file of theirs is edited.
func (Agent) Launch(_ context.Context, l agent.Launch) (agent.Start, error) {
	prefix := filepath.Join(l.Dir, prefixFile)
	given := struct {
		// Stated, or a repository could switch jig's hooks off.
		DisableAllHooks bool              `json:"disableAllHooks"`
		Env             map[string]string `json:"env"`
		Hooks           settings.Object   `json:"hooks"`
		// Off, since jig's sandbox cannot start inside it. Where jig has none, it is the user's to set.
		Sandbox map[string]bool `json:"sandbox,omitempty"`
	}{Env: map[string]string{prefixVariable: prefix, limitVariable: noLimit}, Hooks: hooks(l.Jig).Object()}
	maps.Copy(given.Env, l.Env)
	file := filepath.Join(l.Dir, "claude-settings.json")
	if !l.Unconfined {
		given.Sandbox = map[string]bool{"enabled": false}
	}
	mod, env, err := writeMod(l)
	if err := cmp.Or(err, writePrefix(prefix, l.Jig), store.WriteJSON(file, given)); err != nil {
		return agent.Start{}, err
	}
	// In the default mode, a call that jig's hook did not answer still prompts.
	argv := []string{name, "--settings", file, "--permission-mode", l.Mode(), "--plugin-dir=" + mod}
	if len(l.Server) > 0 {
		server := map[string]any{"command": l.Server[0], "args": l.Server[1:], "env": l.Env}
		config, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{agent.ServerName: server}})
		argv = append(argv, "--mcp-config="+string(config))
	}
	argv = append(argv, l.Flags()...)
	switch {
	case l.Session != "":
		argv = append(argv, "--resume="+l.Session)
	case l.Prompt != "":
		argv = append(argv, "--", l.Prompt)
	}
	return agent.Start{Argv: argv, Env: env}, nil
}

// Paths implements agent.Agent.
func (Agent) Paths(home string, getenv func(string) string) agent.Paths {
	paths := agent.Paths{
		Guarded:   []string{filepath.Join(home, ".claude.json")},
		InProject: []string{".claude", ".mcp.json"},
		Instructions: []string{
			".claude/skills", ".claude/commands", ".claude/agents", ".claude/rules", ".claude/output-styles", ".claude/workflows", ".claude/CLAUDE.md",
		},
		Own: func(project string) []string {
			dir := configDir(home, getenv)
			return []string{
				filepath.Join(dir, "plans"), filepath.Join(dir, "projects", slug(project), "memory"), filepath.Join(dir, "agent-memory"),
				filepath.Join(project, ".claude", "plans"), filepath.Join(project, ".claude", "agent-memory"), filepath.Join(project, ".claude", "agent-memory-local"),
			}
		},
		Servers: []string{".mcp.json", filepath.Join(home, ".claude.json"), filepath.Join(configDir(home, getenv), ".claude.json")},
	}
	for _, dir := range []string{filepath.Join(home, ".claude"), configDir(home, getenv)} {
		paths.Secret = append(paths.Secret, filepath.Join(dir, ".credentials.json"))
		paths.Guarded = append(paths.Guarded, dir)
	}
	return paths
}

// slug is the name of a project's folder below Claude Code's own.
func slug(project string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, project)
}

func configDir(home string, getenv func(string) string) string {
	if dir := getenv("CLAUDE_CONFIG_DIR"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home, ".claude")
}

// Plain implements agent.Agent. Claude Code inlines the file that a word
// starting with @ names, with no hook, and takes Enter after a backslash as a
// line break. The caller's fixed first word disarms a leading ! or /.
func (Agent) Plain(text string) string {
	var plain strings.Builder
	previous := ' '
	for _, r := range text {
		if r == '@' && !partOfWord(previous) {
			plain.WriteByte('\\')
		}
		plain.WriteRune(r)
		previous = r
	}
	if previous == '\\' {
		plain.WriteByte(' ')
	}
	return plain.String()
}

func partOfWord(r rune) bool { return r < unicode.MaxASCII && !unicode.IsSpace(r) }
