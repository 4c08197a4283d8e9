package config

import (
	"path"
	"slices"
	"strings"

	"jig/models"
)

// Tools says how jig's tools are offered. Deferred ones are hidden until searched for.
type Tools struct{ Deferred []string }

// Defers reports whether a tool of jig's, named without its prefix, is hidden.
func (t Tools) Defers(name string) bool {
	return slices.ContainsFunc(t.Deferred, func(glob string) bool {
		matched, _ := path.Match(strings.TrimPrefix(glob, models.OwnToolPrefix), name)
		return matched
	})
}

func (d *decoder) tools(n *node) {
	settle(d, n, &d.cfg.Tools, []string{"deferred"}, func(t *Tools, _ string, value *node) { t.Deferred = d.list(value) })
}
