package workers

import (
	"jig/models"
	"jig/views/ui"
)

// Checks is what this pane uses of the engine's part of that name.
type Checks interface{}

// checkKeys act on the selected worker, which is zero if there is none.
func (p *Pane) checkKeys(models.Worker) []ui.Key { return nil }
