// Package pi adapts Pi. Its hooks are calls inside its own process, so jig
// gives it an extension, the bridge, which runs `jig hook pi`.
package pi

import (
	"context"
	"path/filepath"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/store"
)

const name = "pi"

// Agent is Pi.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Traits implements agent.Agent. Pi cuts no message short, so MaxContext only
// keeps notes to the size of its largest tool result.
func (Agent) Traits() agent.Traits {
	return agent.Traits{Title: "Pi", Tested: "1.11.0", MaxContext: 50_000}
}

// Launch implements agent.Agent. No setting disables an extension given by
// flag, and Pi does not start if it fails to load. Pi's file tools reach every
// folder, so Writable needs nothing.
func (a Agent) Launch(_ context.Context, l agent.Launch) (agent.Start, error) {
	given := bridge{Jig: l.Jig, Env: l.Env, Launched: true, Server: ownServer(l), Trust: inheritedTrust(l)}
	file := filepath.Join(l.Dir, "jig-bridge.js")
	if err := store.WriteFile(file, given.source()); err != nil {
		return agent.Start{}, err
	}
	argv := []string{name, "--extension", file}
	if l.Model != "" {
		argv = append(argv, "--model", l.Model)
	}
	for _, arg := range l.Args {
		// Pi would take --FLAG=VALUE for the flag of some extension.
		if flag, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(flag, "--") {
			argv = append(argv, flag, value)
		} else {
			argv = append(argv, arg)
		}
	}
	switch {
	case l.Session != "":
		// Unlike --session, this also works for one that ended before Pi saved it.
		argv = append(argv, "--session-id", l.Session)
	case l.Prompt != "":
		argv = append(argv, "--", a.Plain(l.Prompt))
	}
	return agent.Start{Argv: argv}, nil
}

// Paths implements agent.Agent. models.json and mcp.json may hold keys too, but
// are settings first; results are redacted.
func (Agent) Paths(home string, getenv func(string) string) agent.Paths {
	dir := agentDir(home, getenv)
	paths := agent.Paths{
		Guarded:      []string{filepath.Join(home, ".pi"), dir, filepath.Join(home, ".agents", "skills")},
		InProject:    []string{".pi", ".agents"},
		Instructions: []string{".agents/skills", ".pi/skills", ".pi/prompts"},
		Servers:      []string{filepath.Join(dir, "mcp.json"), filepath.Join(".pi", "mcp.json")},
	}
	for _, login := range []string{"auth.json", "mcp-auth.json"} {
		paths.Secret = append(paths.Secret, filepath.Join(dir, login))
		if usual := filepath.Join(home, ".pi", "agent"); usual != dir {
			paths.Secret = append(paths.Secret, filepath.Join(usual, login))
		}
	}
	return paths
}

func agentDir(home string, getenv func(string) string) string {
	if dir := expandHome(getenv("PI_CODING_AGENT_DIR"), home); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(home, ".pi", "agent")
}

// Plain implements agent.Agent. At the start, Pi takes ! for a shell command,
// / for one of its own, and in an argument @ for a file to inline. Enter after
// a backslash is a line break, and after an @word may pick a completion.
func (Agent) Plain(text string) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return text
	}
	if strings.ContainsAny(words[0][:1], "!/@") {
		text = `\` + strings.TrimSpace(text)
	}
	if last := words[len(words)-1]; strings.HasSuffix(text, last) && (last[0] == '@' || strings.HasSuffix(last, `\`)) {
		text += " "
	}
	return text
}
