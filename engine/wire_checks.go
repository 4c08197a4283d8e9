package engine

import (
	"jig/engine/admin/setup"
	"jig/engine/work"
)

// openChecks runs after every other part is there, and fills in one that others already point to.
func (e *Engine) openChecks() {
	*e.Checks = work.Checks{Manager: e.Workers.Manager, Settings: e.Settings, Reviews: e.Reviews, Confine: e.Calls.Check, SetInTOML: setup.SetInTOML}
}
