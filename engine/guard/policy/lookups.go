package policy

import (
	"context"
	"time"

	"jig/engine/sys/git"
	"jig/engine/work/checkpoint"
	"jig/engine/work/owner"
	"jig/models"
)

// lookupTimeout bounds a question to git.
const lookupTimeout = 15 * time.Second

// Owners answers the gate's questions about refs and processes.
type Owners struct {
	// Context ends the lookups. The gate, which is a pure function, has none to pass.
	Context func() context.Context
	*owner.Session
}

// ForeignRef implements gate.Owners.
func (o Owners) ForeignRef(dir string, change models.RefChange) string {
	ctx, cancel := context.WithTimeout(o.Context(), lookupTimeout)
	defer cancel()
	return o.Session.ForeignRef(ctx, dir, change)
}

// ForeignProcess implements gate.Owners.
func (o Owners) ForeignProcess(target models.Signalled) string {
	return o.Session.ForeignProcess(o.Context(), target)
}

// Unsaved answers the gate where there are no checkpoints.
func Unsaved(ctx context.Context, g *git.Client, root string, losses []models.Loss) string {
	path, err := checkpoint.Uncommitted(ctx, g, root, losses)
	switch {
	case err != nil:
		return "may destroy uncommitted work, and git could not tell (" + err.Error() + ")"
	case path != "":
		return "destroys uncommitted work in " + path + ", and only jig's workers have checkpoints"
	}
	return ""
}
