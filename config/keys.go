package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/models/action"
)

// maxBindings is how many keys one action can have.
const maxBindings = 8

// keymap reads the user's keys. Half a keymap could put an answer under a key
// that its owner meant to move, so one mistake leaves every default in force.
type keymap struct {
	*decoder
	chosen action.Keymap
	// setAt is where each action was set.
	setAt map[action.ID]Problem
}

func (d *decoder) keys(section *node) {
	if markBindings(section); d.repo {
		d.usersOnly(section)
		return
	}
	k := keymap{d, action.Keymap{}, map[action.ID]Problem{}}
	var groups []string
	for id := range action.Count {
		groups = append(groups, id.Action().Group)
	}
	if !d.table(section, slices.Compact(groups), k.group) {
		return
	}
	var clashed []action.ID
	for id := range action.Count {
		if other, key, found := k.chosen.Clash(id); found && !slices.Contains(clashed, other) {
			p := k.setAt[id]
			p.Message = fmt.Sprintf("has %q, and so does keys.%s on the same screen; give one of them another key", key, other)
			d.report(p)
			clashed = append(clashed, id)
		}
	}
	if clashed == nil {
		d.cfg.Keys = k.chosen
	}
}

// markBindings tells bindings from stray policy: help is like shell, and
// deny = "d" is a guess at an action's name.
func markBindings(table *node) {
	for _, n := range table.children {
		if n.shape == aTable {
			markBindings(n)
			continue
		}
		_, err := action.Allow.Parse(n.text)
		n.harmless = n.shape == aText && err == nil
		for id := range action.Count {
			n.harmless = n.harmless || same(n.key, id.Action().Name)
		}
	}
}

func (k keymap) group(group string, table *node) {
	var (
		names []string
		ids   []action.ID
	)
	for id := range action.Count {
		if a := id.Action(); a.Group == group {
			names, ids = append(names, a.Name), append(ids, id)
		}
	}
	k.table(table, names, func(name string, n *node) {
		id := ids[slices.Index(names, name)]
		k.chosen[id], k.setAt[id] = nil, k.at(n)
		switch {
		case n.shape == aText:
			k.add(id, n.text, n)
		case n.shape == anInteger:
			k.fault(n, "is a whole number; write it in quotes")
		case n.shape == aList && len(n.children) > maxBindings:
			k.fault(n, "has %d keys; keep at most %d", len(n.children), maxBindings)
		default:
			k.words(n, func(written string, item *node) { k.add(id, written, item) })
		}
	})
}

func (k keymap) add(id action.ID, written string, n *node) {
	switch key, err := id.Parse(strings.TrimSpace(written)); {
	case strings.TrimSpace(written) == "":
		k.fault(n, `is empty; write a key such as "space", or [] for none`)
	case errors.Is(err, action.ErrNoSuchKey):
		k.fault(n, "has %q, which %s; %s", shorten(written), err, keyFix(written))
	case err != nil:
		k.fault(n, "has %q, which %s", shorten(written), err)
	case !slices.Contains(k.chosen[id], key):
		k.chosen[id] = append(k.chosen[id], key)
	}
}

// keyFix guesses at what was meant, also from the spellings of tmux, vim and Emacs.
func keyFix(written string) string {
	guess := strings.NewReplacer(
		"<", "", ">", "", "^", "ctrl+", "control", "ctrl", "meta", "alt", "option", "alt", "c-", "ctrl+", "m-", "alt+", "s-", "shift+",
		"-", "+", " + ", "+", "return", "enter", "page", "pg",
	).Replace(strings.ToLower(shorten(written)))
	last := strings.LastIndexByte(guess, '+') + 1
	if word, slip := nearest(guess[last:], action.Named()); slip && len(guess[last:]) > 2 && !strings.ContainsAny(guess, " ,") {
		guess = guess[:last] + word
	}
	if _, err := action.Allow.Parse(guess); !errors.Is(err, action.ErrNoSuchKey) {
		return fmt.Sprintf("did you mean %q?", guess)
	}
	return `write one character, a name such as "enter" or "ctrl+r", or a list of them (see ` + "`jig docs keys`)"
}
