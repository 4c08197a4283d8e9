package admission

import (
	"context"
	"path/filepath"
	"slices"

	"jig/engine/sys/fspath"
	"jig/engine/work/radar"
	"jig/models"
)

// Foreseen words the conflicts that a worker's notes name, in about room bytes.
// It quotes no file that the agent could not have read in its own worktree.
func (e *Event) Foreseen(ctx context.Context, notes []string, room int) string {
	if e.Conflicts == nil {
		return ""
	}
	cfg, rules := e.Rules()
	hiddenIn := func(root, name string) bool {
		path := filepath.Join(root, name)
		secret, _ := rules.Protects(e.place(), path)
		return secret || slices.ContainsFunc(cfg.Sandbox.Hide, func(place string) bool {
			return fspath.Within(path, fspath.From(root, fspath.Expand(place, e.Dirs.Home)))
		})
	}
	hidden := func(name string) bool {
		return models.IsSecretFile(filepath.Base(name)) || hiddenIn(e.Worktree, name) || hiddenIn(e.Repo.Checkout, name)
	}
	return e.Conflicts(ctx, radar.Listener{Folder: e.Folder, Notes: notes, Room: room, Hidden: hidden, Redact: e.NewCleaner(false).Text})
}
