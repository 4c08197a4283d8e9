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
	Servers   map[string]map[string]any `toml:"mcp_servers"`
	Features  map[string]any            `toml:"features"`
	Developer string                    `toml:"developer_instructions"`
	ModelFile string                    `toml:"model_instructions_file"`
	DocBytes  int                       `toml:"project_doc_max_bytes"`
	DocNames  []string                  `toml:"project_doc_fallback_filenames"`
	file      string
	all       map[string]any
}

func readProfile(l agent.Launch) profile {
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
	if chosen == "" {
		return profile{}
	}
	return loadProfile(filepath.Join(codexHome(l.Home, l.Getenv), chosen+".config.toml"))
}

func loadProfile(file string) profile {
	p, text := profile{file: file}, store.ReadSmall(file, 4<<20)
	_, _ = toml.Unmarshal(text, &p), toml.Unmarshal(text, &p.all) // Codex reports a bad one
	return p
}

// pluginFlags says which plugins the profile switches on or off, to a command that takes no profile.
func (p profile) pluginFlags() (flags []string) {
	if plugins := p.all["plugins"]; plugins != nil {
		flags = set("plugins", plugins)
	}
	if on := p.Features["plugins"]; on != nil {
		flags = append(flags, set("features.plugins", on)...)
	}
	return flags
}
