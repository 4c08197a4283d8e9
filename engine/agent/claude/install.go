package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/agent/settings"
	"jig/engine/store"
)

// Install implements agent.Installer.
func (Agent) Install(jig, home string, getenv func(string) string) (string, bool, error) {
	return rewrite(settingsFile(home, getenv), jig)
}

// Uninstall implements agent.Installer.
func (Agent) Uninstall(home string, getenv func(string) string) (string, bool, error) {
	return rewrite(settingsFile(home, getenv), "")
}

// Installed implements agent.Installer.
func (Agent) Installed(home string, getenv func(string) string) bool {
	var parsed struct {
		DisableAllHooks bool
		Hooks           map[string][]hookGroup
	}
	data, _ := os.ReadFile(settingsFile(home, getenv))
	_ = json.Unmarshal(settings.WithoutBOM(data), &parsed)
	return !parsed.DisableAllHooks && slices.ContainsFunc(parsed.Hooks[preToolUse], func(g hookGroup) bool {
		return slices.ContainsFunc(g.Hooks, hookCommand.isJigs)
	})
}

// settingsFile follows a symlink, so that one into a dotfiles folder survives.
func settingsFile(home string, getenv func(string) string) string {
	file := filepath.Join(configDir(home, getenv), "settings.json")
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}

// rewrite takes jig's hooks out of the file, and puts them back for the given
// program, if there is one. It writes only if that changes something.
func rewrite(file, jig string) (string, bool, error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, false, err
	}
	root, err := settings.Parse(data)
	if err != nil {
		return file, false, fmt.Errorf("%s was left as it is: %w; mend it and try again", file, err)
	}
	var disabled bool
	if _ = root.Get("disableAllHooks", &disabled); disabled && jig != "" {
		return file, false, fmt.Errorf("%s sets disableAllHooks, so no hook would run; remove that and try again", file)
	}
	before := root.Bytes()
	if err := setHooks(&root, jig); err != nil {
		return file, false, fmt.Errorf("%s was left as it is: its hooks are not in Claude Code's layout (%w); mend them and try again", file, err)
	}
	after := root.Bytes()
	if bytes.Equal(before, after) {
		return file, false, nil
	}
	return file, true, store.WriteFile(file, after)
}

func setHooks(root *settings.Object, jig string) error {
	var hooks settings.Object
	if err := root.Get("hooks", &hooks); err != nil {
		return err
	}
	touched := false
	for _, event := range hookedEvents {
		var groups []settings.Object
		if err := hooks.Get(event, &groups); err != nil {
			return err
		}
		kept, removed, err := withoutJig(groups)
		if err != nil {
			return err
		}
		if jig != "" {
			var group settings.Object
			group.Set("hooks", groupFor(jig, event).Hooks)
			kept = append(kept, group)
		}
		if removed || jig != "" {
			hooks.SetOrDelete(event, kept, len(kept) > 0)
			touched = true
		}
	}
	if touched {
		root.SetOrDelete("hooks", hooks, len(hooks) > 0)
	}
	return nil
}

func withoutJig(groups []settings.Object) (kept []settings.Object, removed bool, err error) {
	for _, group := range groups {
		var commands []json.RawMessage
		if err := group.Get("hooks", &commands); err != nil {
			return nil, false, err
		}
		others := slices.DeleteFunc(slices.Clone(commands), func(raw json.RawMessage) bool {
			var hook hookCommand
			return json.Unmarshal(raw, &hook) == nil && hook.isJigs()
		})
		if len(others) < len(commands) {
			removed = true
			if len(others) == 0 {
				continue
			}
			group.Set("hooks", others)
		}
		kept = append(kept, group)
	}
	return kept, removed, nil
}
