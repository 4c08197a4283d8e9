package action

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Keymap holds the keys that a user has chosen. Any other action has its defaults.
type Keymap map[ID][]string

// Keys returns an action's keys. The first is the one to show.
func (m Keymap) Keys(id ID) []string {
	keys, chosen := m[id]
	if !chosen {
		return slices.DeleteFunc(strings.Fields(table[id].Default), func(key string) bool { return id.yields() && m.chosen(key, table[id].On) })
	}
	if way := id.wayOut(); way != "" && !slices.Contains(keys, way) {
		return append(slices.Clip(keys), way)
	}
	return keys
}

// yields is true of an action whose default key a config may have given away before the action existed.
func (id ID) yields() bool {
	return table[id].Group == "review" || slices.Contains([]ID{
		NextNeedy, NewTicket, Undo, Older, Newer, Widen, OnlyHere, Shell, Editor, Mark, MarkAll, ResumeCutOff, ReviewChange, Check, Land, Conflicts, Compare,
	}, id)
}

// chosen reports whether the user has given a key to some action on these screens.
func (m Keymap) chosen(key string, on Screens) bool {
	for id, keys := range m {
		if table[id].On&on != 0 && slices.Contains(keys, key) {
			return true
		}
	}
	return false
}

// Is reports whether the key is one of the action's.
func (m Keymap) Is(id ID, key string) bool { return slices.Contains(m.Keys(id), key) }

// wayOut is the key that an action keeps whatever else it is given, so that no
// keymap can trap a person on a screen.
func (id ID) wayOut() string {
	switch id {
	case Quit:
		return "ctrl+c"
	case Back, Cancel:
		return "esc"
	}
	return ""
}

// Clash finds another action that has one of id's keys on the same screen. Two
// that both have it by default do not clash: the pane's own comes first.
func (m Keymap) Clash(id ID) (other ID, key string, found bool) {
	var defaults Keymap
	for other := range Count {
		if other == id || table[other].On&table[id].On == 0 {
			continue
		}
		for _, key := range m[id] {
			if m.Is(other, key) && (!defaults.Is(id, key) || !defaults.Is(other, key)) {
				return other, key, true
			}
		}
	}
	return 0, "", false
}

// Named lists the keys that are written as a word.
func Named() []string {
	return strings.Fields("enter esc tab space backspace delete insert up down left right home end pgup pgdown f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12")
}

// ErrNoSuchKey is the answer to a word that is not one of Named.
var ErrNoSuchKey = errors.New("is not a key")

// Parse returns a key as the terminal library names it. An error is a predicate
// that says why this action cannot have the key.
func (id ID) Parse(written string) (string, error) {
	key, err := spell(written)
	if err != nil {
		return "", err
	}
	twin := map[string]string{"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "esc"}[key]
	switch {
	case twin != "":
		return "", fmt.Errorf("most terminals send as %s; choose another key", twin)
	case key == Quit.wayOut() && id != Quit:
		return "", errors.New("always quits; choose another key")
	case key == Back.wayOut() && id.wayOut() != key:
		return "", errors.New("always goes back; choose another key")
	case table[id].On == field && (utf8.RuneCountInString(key) == 1 || key == "space" || key == "backspace" || key == "delete"):
		return "", errors.New("is needed for typing; choose a key with ctrl or alt")
	}
	return key, nil
}

func spell(written string) (string, error) {
	held, key := map[string]bool{}, written
	for {
		modifier, rest, _ := strings.Cut(key, "+")
		if modifier = strings.ToLower(modifier); rest == "" || modifier != "ctrl" && modifier != "alt" && modifier != "shift" {
			break
		}
		held[modifier], key = true, rest
	}
	r, size := utf8.DecodeRuneInString(key)
	single := size == len(key) && r != ' ' && unicode.IsPrint(r)
	switch lower := strings.ToLower(key); {
	case !single && !slices.Contains(Named(), lower):
		return "", ErrNoSuchKey
	case single && !held["ctrl"] && !held["alt"] && !held["shift"]:
		return key, nil
	case single && held["shift"] && !unicode.IsLetter(r):
		return "", errors.New("depends on the keyboard; write the character that it types")
	case single && !held["ctrl"] && !held["alt"]:
		return strings.ToUpper(key), nil
	default:
		// Terminals tell alt+A from alt+a, but not ctrl+A from ctrl+a.
		held["shift"], key = held["shift"] || single && lower != key && !held["ctrl"], lower
	}
	for _, modifier := range []string{"shift", "alt", "ctrl"} {
		if held[modifier] {
			key = modifier + "+" + key
		}
	}
	return key, nil
}
