// Package assets holds the files that are built into jig.
package assets

import "embed"

// Templates holds the Handlebars texts for agents, under templates/.
//
//go:embed templates/*.hbs
var Templates embed.FS

// Docs is the manual: one Markdown page per topic, under docs/.
//
//go:embed docs/*.md
var Docs embed.FS

// Demo is the scenario of `jig demo`.
//
//go:embed demo/scenario.toml
var Demo []byte
