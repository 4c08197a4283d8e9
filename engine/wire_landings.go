package engine

import "jig/engine/work"

// openLandings runs after every other part is there, and fills in one that others already point to.
func (e *Engine) openLandings() {
	*e.Landings = work.Landings{}
}
