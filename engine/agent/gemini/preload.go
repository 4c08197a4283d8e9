package gemini

import (
	"fmt"
	"path/filepath"
	"strings"

	"jig/assets"
	"jig/engine/agent"
	"jig/engine/sys/store"
)

// writePreload writes the script that cleans instruction files, and returns the NODE_OPTIONS that load it.
func writePreload(l agent.Launch) (options string, err error) {
	file := filepath.Join(l.Dir, "gemini-preload.cjs")
	option := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(file) + `"`
	settings := store.Marshal(map[string]any{"jig": l.Jig, "cwd": l.Worktree, "env": l.Env, "option": option})
	err = store.WriteFile(file, fmt.Appendf(nil, "const settings = %s;\n\n%s", settings, assets.GeminiPreload))
	return strings.TrimSpace(l.Getenv("NODE_OPTIONS") + " " + option), err
}
