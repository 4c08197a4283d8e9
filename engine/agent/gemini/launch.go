package gemini

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/agent"
	"jig/engine/agent/settings"
	"jig/engine/sys/store"
	"jig/models"
)

// policy takes the place of yolo mode. An MCP tool's arguments go to its server,
// and so can carry no stamp. Plans are written where no agent may write.
const policy = `[[rule]]
toolName = "*"
argsPattern = '\x00"` + stamp + `":true\x00'
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
allowRedirection = true
allowCommandSubstitution = true

[[rule]]
toolName = "*"
mcpName = "*"
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]

[[rule]]
toolName = "enter_plan_mode"
decision = "deny"
priority = 1
`

// Launch implements agent.Agent.
func (Agent) Launch(_ context.Context, l agent.Launch) (agent.Start, error) {
	h := home{user: userHome(l.Home, l.Getenv), own: filepath.Join(l.Dir, homeName)}
	theirs, err := readPreferences(l, h.user)
	if err != nil {
		return agent.Start{}, err
	}
	if err := h.mirror(); err != nil {
		return agent.Start{}, fmt.Errorf("make a home for Gemini CLI: %w", err)
	}
	trustFile, answered, err := h.writeTrust(l)
	if err != nil {
		return agent.Start{}, err
	}
	writable, err := h.linkWritable(l.Writable)
	nodeOptions, unwritten := writePreload(l)
	err = errors.Join(err, unwritten, writeExtension(h.path(extensionsName), l), store.WriteFile(h.path(ownName, "policy.toml"), []byte(policy)))
	if err != nil {
		return agent.Start{}, err
	}

	// Gemini splits these flags at commas, so paths go by way of ~, its home.
	// --policy replaces the user's policies, which are therefore named again.
	argv := []string{name, "--approval-mode=" + l.Mode(), "--policy=~/" + filepath.Join(configName, ownName, "policy.toml")}
	for _, path := range theirs.policies() {
		argv = append(argv, "--policy="+path)
	}
	for _, path := range writable {
		argv = append(argv, "--include-directories=~/"+path)
	}
	argv = append(argv, l.Flags()...)
	switch {
	case l.Session != "":
		argv = append(argv, "--resume="+l.Session)
	case l.Prompt != "":
		argv = append(argv, "--prompt-interactive="+l.Prompt)
	}
	env := map[string]string{envHome: h.own, envUserHome: h.user, envTrustFile: trustFile, envScript: scriptGiven, "NODE_OPTIONS": nodeOptions}
	// A .env file sets only what is not set, and may be written after the start.
	for _, variable := range []string{"BASH_ENV", "LD_PRELOAD", "LD_AUDIT", "GITHUB_SHA", "SURFACE"} {
		env[variable] = l.Getenv(variable)
	}
	maps.Copy(env, l.Env)
	start := agent.Start{Argv: argv, Env: env}
	if !answered && theirs.asksForTrust(l) {
		start.Opens = models.InDialog
	}
	return start, nil
}

// writeExtension adds jig's hooks and server. Settings can switch off a hook by
// name, or replace it with one of the same name, so the name is new each time.
func writeExtension(extensions string, l agent.Launch) error {
	title := "jig-" + strings.ToLower(rand.Text()[:8])
	env := map[string]string{"XDG_DATA_HOME": l.Getenv("XDG_DATA_HOME"), "XDG_RUNTIME_DIR": l.Getenv("XDG_RUNTIME_DIR")}
	maps.Copy(env, l.Env)

	type named struct {
		Name string `json:"name"`
		settings.Hook
		Env map[string]string `json:"env"`
	}
	var events, hookFile, manifest settings.Object
	for _, hook := range hooks(l.Jig) {
		if hook.Event == sessionStart && l.Session != "" {
			// Gemini fires this just before it loads the conversation, and gives
			// no sign after. Context and messages from before that are lost.
			hook.Command = "sleep 2; " + hook.Command
		}
		events.Set(hook.Event, []map[string][]named{{"hooks": {{title, hook, env}}}})
	}
	hookFile.Set("hooks", events)

	manifest.Set("name", title)
	manifest.Set("version", "1.0.0")
	if len(l.Server) > 0 {
		server := map[string]any{"command": l.Server[0], "args": l.Server[1:], "env": env, "timeout": agent.HookTimeout.Milliseconds()}
		manifest.Set("mcpServers", map[string]any{agent.ServerName: server})
	}
	dir := filepath.Join(extensions, ownName)
	return errors.Join(
		os.RemoveAll(dir),
		store.WriteFile(filepath.Join(dir, "hooks", "hooks.json"), hookFile.Bytes()),
		store.WriteFile(filepath.Join(dir, "gemini-extension.json"), manifest.Bytes()),
	)
}
