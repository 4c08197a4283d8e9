package assets

import "embed"

// Commands holds the shell command table, as commands/*.toml.
//
//go:embed commands/*.toml
var Commands embed.FS
