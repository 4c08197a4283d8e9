package workers

import (
	"jig/models"
	"jig/views/ui"
)

// Radar is what this pane uses of the engine's part of that name.
type Radar interface{}

// conflictsKeys act on the selected worker, which is zero if there is none.
func (p *Pane) conflictsKeys(models.Worker) []ui.Key { return nil }
