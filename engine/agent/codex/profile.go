package codex

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"jig/engine/agent"
	"jig/engine/sys/store"
)

// profile is the file that --profile lays over the user's config. Codex's server
// cannot be given one, so effectiveConfig lacks what it sets.
type profile struct {
	Servers   map[string]any `toml:"mcp_servers"`
	Features  map[string]any `toml:"features"`
	Developer *string        `toml:"developer_instructions"`
}

func readProfile(l agent.Launch) (p profile) {
	var chosen string
	for i, arg := range l.Args {
		switch {
		case (arg == "-p" || arg == "--profile") && i+1 < len(l.Args):
			chosen = l.Args[i+1]
		case strings.HasPrefix(arg, "--profile="):
			chosen = strings.TrimPrefix(arg, "--profile=")
		case strings.HasPrefix(arg, "-p"):
			chosen = strings.TrimPrefix(arg[2:], "=")
		}
	}
	if chosen != "" {
		file := filepath.Join(codexHome(l.Home, l.Getenv), chosen+".config.toml")
		_ = toml.Unmarshal(store.ReadSmall(file, 4<<20), &p) // Codex reports a bad one
	}
	return p
}
