package config

import (
	"path"
	"slices"
	"strings"

	"jig/models"
)

// Tools says how jig's tools are offered. Deferred ones are hidden until searched for.
type Tools struct {
	Deferred []string `config:"deferred"`
}

// Defers reports whether a tool of jig's, named without its prefix, is hidden.
func (t Tools) Defers(name string) bool {
	return slices.ContainsFunc(t.Deferred, func(glob string) bool {
		matched, _ := path.Match(strings.TrimPrefix(glob, models.OwnToolPrefix), name)
		return matched
	})
}
