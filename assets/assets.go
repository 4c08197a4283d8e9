// Package assets holds the files that are built into jig.
package assets

import "embed"

// SpawnPreamble is the Handlebars template that a worker's task is wrapped in.
//
//go:embed templates/spawn-preamble.hbs
var SpawnPreamble string

// Docs is the manual: one Markdown page per topic, under docs/.
//
//go:embed docs/*.md
var Docs embed.FS

// Demo is the scenario of `jig demo`.
//
//go:embed demo/scenario.toml
var Demo []byte
