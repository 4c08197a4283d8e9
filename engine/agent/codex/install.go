package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"jig/engine/agent"
	"jig/engine/agent/settings"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// Install implements agent.Installer. The hooks go into hooks.json, and Codex
// itself records in config.toml that they are trusted. If Codex is not there
// yet, it asks for that trust when it first starts.
func (a Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	if err := store.MakeDir(codexHome(home, getenv)); err != nil {
		return hooksFile(home, getenv), false, err
	}
	file, changed, err := setHooks(home, getenv, hooks(jig))
	if err != nil || a.Check() != nil {
		return file, changed, err
	}
	return file, changed, withServer(context.Background(), usersCodex(home, getenv), false, func(s *server) error {
		listed, err := s.hooks()
		if err == nil && !allRun(listed, func(h listedHook) bool { return h.Source == "user" }) {
			err = fmt.Errorf("codex would not run the hooks in %s; see that neither %s nor a requirements.toml switches hooks off", file, configFile(home, getenv))
		}
		return err
	})
}

// Uninstall implements agent.Installer.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	file := hooksFile(home, getenv)
	if _, err := os.Stat(file); os.IsNotExist(err) {
		return file, false, nil
	}
	return setHooks(home, getenv, nil)
}

// Traces implements agent.Installer.
func (Agent) Traces(home string, getenv func(string) string) agent.Traces {
	dir := codexHome(home, getenv)
	return agent.Traces{
		HookFile: filepath.Join(dir, "hooks.json"), Login: name + " login",
		LoginFiles:     []string{filepath.Join(dir, "auth.json")},
		LoginVariables: []string{"OPENAI_API_KEY", "CODEX_API_KEY"},
	}
}

// Installed implements agent.Installer. It reads files only, so it knows that
// a hash was trusted, and not that it still is the right one.
func (Agent) Installed(home string, getenv func(string) string) bool {
	var file struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	data, _ := os.ReadFile(hooksFile(home, getenv))
	config := readUserConfig(home, getenv)
	if json.Unmarshal(data, &file) != nil || config.Features.Hooks != nil && !*config.Features.Hooks {
		return false
	}
	for i, group := range file.Hooks.PreToolUse {
		for j, hook := range group.Hooks {
			state := config.Hooks.State[fmt.Sprintf("%s:pre_tool_use:%d:%d", hooksFile(home, getenv), i, j)]
			if agent.IsHookLine(name, hook.Command) && state.Hash != "" && (state.Enabled == nil || *state.Enabled) {
				return true
			}
		}
	}
	return false
}

// hooksFile is spelt as in Codex's keys, which resolve links in CODEX_HOME.
func hooksFile(home string, getenv func(string) string) string {
	dir := codexHome(home, getenv)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir == getenv("CODEX_HOME") {
		dir = resolved
	}
	return filepath.Join(dir, "hooks.json")
}

// usersCodex runs in Codex's own folder, where no project's settings apply.
func usersCodex(home string, getenv func(string) string, flags ...string) proc.Cmd {
	env, dir := append(proc.Without(proc.BaseEnv(), "HOME"), "HOME="+home), codexHome(home, getenv)
	if dir == getenv("CODEX_HOME") {
		env = append(env, "CODEX_HOME="+dir)
	}
	return proc.Cmd{Argv: flags, Dir: dir, Env: env}
}

type userConfig struct {
	Features struct{ Hooks *bool }
	Hooks    struct{ State map[string]hookState }
}

func readUserConfig(home string, getenv func(string) string) (config userConfig) {
	data, _ := os.ReadFile(configFile(home, getenv))
	_ = toml.Unmarshal(settings.WithoutBOM(data), &config) // Codex reports a broken file
	return config
}

// setHooks replaces jig's hooks in the user's file, and brings their trust up to date.
func setHooks(home string, getenv func(string) string, wanted settings.Hooks) (file string, changed bool, err error) {
	file = hooksFile(home, getenv)
	edit := func() (err error) {
		file, changed, err = settings.Edit(file, func(root *settings.Object) error { return settings.SetHooks(root, name, wanted) })
		return err
	}
	if (Agent{}).Check() != nil {
		err = edit()
		return file, changed, err
	}
	err = withServer(context.Background(), usersCodex(home, getenv, "--enable", "hooks"), false, func(s *server) error {
		before, err := s.hooks()
		if err == nil {
			err = edit()
		}
		if err != nil {
			return err
		}
		after, err := s.hooks()
		states := changedStates(hooksFile(home, getenv), before, after, readUserConfig(home, getenv).Hooks.State)
		if err != nil || len(states) == 0 {
			return err
		}
		changed = true
		return s.setStates(states)
	})
	return file, changed, err
}

// changedStates returns the states that must change after an edit of file. Codex keeps
// them by position, so the state of a user's hook has to move when the hook does.
func changedStates(file string, before, after []listedHook, saved map[string]hookState) map[string]*hookState {
	elsewhere := func(h listedHook) bool { return h.File != file }
	before, after = slices.DeleteFunc(before, elsewhere), slices.DeleteFunc(after, elsewhere)
	states := map[string]*hookState{}
	for _, hook := range before {
		states[hook.Key] = nil
	}
	for _, hook := range after {
		states[hook.Key] = nil
		i := slices.IndexFunc(before, func(h listedHook) bool { return h.Hash == hook.Hash })
		if hook.isJigs() {
			states[hook.Key] = &hookState{Hash: hook.Hash}
		} else if i >= 0 {
			if state, ok := saved[before[i].Key]; ok {
				states[hook.Key] = &state
			}
			before = slices.Delete(before, i, i+1)
		}
	}
	maps.DeleteFunc(states, func(key string, state *hookState) bool {
		old, ok := saved[key]
		return state == nil && !ok || state != nil && reflect.DeepEqual(*state, old)
	})
	return states
}
