package workers

import (
	"jig/models"
	"jig/views/ui"
)

// Landings is what this pane uses of the engine's part of that name.
type Landings interface{}

// landKeys act on the selected worker, which is zero if there is none.
func (p *Pane) landKeys(models.Worker) []ui.Key { return nil }
