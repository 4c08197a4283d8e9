// Package claude adapts Claude Code.
package claude

import (
	"errors"
	"path/filepath"
	"strings"
	"unicode"

	"jig/engine/agent"
	"jig/engine/proc"
	"jig/engine/store"
)

const name = "claude"

// Agent is Claude Code.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Check implements agent.Agent.
func (Agent) Check() error {
	_, err := proc.Look(name)
	if errors.Is(err, proc.ErrNotFound) {
		return errors.New("claude is not in PATH; install Claude Code with `npm install -g @anthropic-ai/claude-code`, or try `jig demo`")
	}
	return err
}

// Launch implements agent.Agent. Settings given by flag add to the user's and
// beat the repository's, so no file of theirs is edited.
func (Agent) Launch(l agent.Launch) ([]string, error) {
	settings := struct {
		// Stated, or a repository could switch jig's hooks off.
		DisableAllHooks bool                   `json:"disableAllHooks"`
		Env             map[string]string      `json:"env"`
		Hooks           map[string][]hookGroup `json:"hooks"`
	}{Env: l.Env, Hooks: map[string][]hookGroup{}}
	for _, event := range hookedEvents {
		settings.Hooks[event] = []hookGroup{groupFor(l.Jig, event)}
	}
	file := filepath.Join(l.Dir, "claude-settings.json")
	if err := store.WriteJSON(file, settings); err != nil {
		return nil, err
	}
	// In the default mode, a call that jig's hook did not answer still prompts.
	argv := []string{name, "--settings", file, "--permission-mode", "default"}
	switch {
	case l.Session != "":
		argv = append(argv, "--resume="+l.Session)
	case l.Prompt != "":
		argv = append(argv, "--", l.Prompt)
	}
	return argv, nil
}

// Paths implements agent.Agent.
func (Agent) Paths(home string, getenv func(string) string) agent.Paths {
	paths := agent.Paths{
		Guarded:   []string{filepath.Join(home, ".claude.json")},
		InProject: []string{".claude", ".mcp.json"},
	}
	for _, dir := range []string{filepath.Join(home, ".claude"), configDir(home, getenv)} {
		paths.Secret = append(paths.Secret, filepath.Join(dir, ".credentials.json"))
		paths.Guarded = append(paths.Guarded, dir)
	}
	return paths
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
