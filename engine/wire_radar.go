package engine

import "jig/engine/work"

// openRadar runs after every other part is there, and fills in one that others already point to.
func (e *Engine) openRadar() {
	*e.Radar = work.Radar{Workers: e.Workers, Reviews: e.Reviews}
	e.Calls.Admission.Conflicts = e.Radar.Tell
}
