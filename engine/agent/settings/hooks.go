package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/agent"
	"jig/engine/sys/store"
)

// Hook is one command of jig's, in the layout that most agents share:
// {"hooks": {EVENT: [{"hooks": [HOOK]}]}}.
type Hook struct {
	Event   string `json:"-" toml:"-"`
	Type    string `json:"type" toml:"type"`
	Command string `json:"command" toml:"command"`
	// Timeout is in the agent's own unit.
	Timeout   int    `json:"timeout" toml:"timeout"`
	OnFailure string `json:"onFailure,omitempty" toml:"onFailure,omitempty"`
	Status    string `json:"statusMessage,omitempty" toml:"statusMessage,omitempty"`
}

// Hooks holds at most one hook for each event.
type Hooks []Hook

// Object returns the value of a "hooks" key that holds nothing else.
func (hooks Hooks) Object() (events Object) {
	for _, hook := range hooks {
		events.Set(hook.Event, []Object{hook.group()})
	}
	return events
}

func (h Hook) group() (group Object) {
	group.Set("hooks", []Hook{h})
	return group
}

// Edit changes a settings file, and writes it only if that made a difference.
// It follows a symlink, so that one into a dotfiles folder survives.
func Edit(file string, change func(root *Object) error) (path string, changed bool, err error) {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, false, err
	}
	root, err := Parse(data)
	before := root.Bytes()
	if err == nil {
		err = change(&root)
	}
	if err != nil {
		return file, false, fmt.Errorf("%s was left as it is: %w; mend it and try again", file, err)
	}
	after := root.Bytes()
	if bytes.Equal(before, after) {
		return file, false, nil
	}
	return file, true, store.WriteFile(file, after)
}

// SetHooks takes jig's hooks for the named agent out of its settings, and puts
// the given ones in, if any.
func SetHooks(root *Object, name string, hooks Hooks) error {
	if err := setHooks(root, name, hooks); err != nil {
		return fmt.Errorf("its hooks are not in the agent's layout (%w)", err)
	}
	return nil
}

func setHooks(root *Object, name string, hooks Hooks) error {
	var events Object
	if err := root.Get("hooks", &events); err != nil {
		return err
	}
	touched := len(hooks) > 0
	for _, event := range slices.Clone(events) {
		var groups []Object
		if json.Unmarshal(event.value, &groups) != nil {
			continue // not a list of hooks, so none of jig's is in it
		}
		if kept, removed := withoutJig(name, groups); removed {
			wanted := slices.ContainsFunc(hooks, func(h Hook) bool { return h.Event == event.key })
			events.SetOrDelete(event.key, kept, len(kept) > 0 || wanted)
			touched = true
		}
	}
	for _, hook := range hooks {
		var groups []Object
		if err := events.Get(hook.Event, &groups); err != nil {
			return err
		}
		events.Set(hook.Event, append(groups, hook.group()))
	}
	if touched {
		root.SetOrDelete("hooks", events, len(events) > 0)
	}
	return nil
}

// HasHook reports whether the settings hold a hook of jig's for an event.
func HasHook(root Object, name, event string) bool {
	var events Object
	var groups []Object
	if root.Get("hooks", &events) != nil || events.Get(event, &groups) != nil {
		return false
	}
	_, found := withoutJig(name, groups)
	return found
}

func withoutJig(name string, groups []Object) (kept []Object, removed bool) {
	for _, group := range groups {
		var commands []json.RawMessage
		_ = group.Get("hooks", &commands) // a group in another form is the user's
		others := slices.DeleteFunc(slices.Clone(commands), func(raw json.RawMessage) bool {
			var hook struct{ Command string }
			return json.Unmarshal(raw, &hook) == nil && agent.IsHookLine(name, hook.Command)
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
	return kept, removed
}
