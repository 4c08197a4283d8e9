package worker

import (
	"context"

	"jig/models"
)

// Merged reports whether a worker's work is on its base. A pull request that
// is open or merged says so itself, and otherwise git is asked.
func (m *Manager) Merged(ctx context.Context, l *Log) bool {
	if l.Pull != nil && l.Pull.State != models.PullClosed {
		return l.Pull.State == models.PullMerged
	}
	return m.Trees.Merged(ctx, treeOf(l))
}
