package engine

import (
	"jig/engine/work"
	"jig/engine/work/land"
)

// openLandings runs after every other part is there, and fills in one that others already point to.
func (e *Engine) openLandings() {
	*e.Landings = work.Landings{Workers: e.Workers, Lander: land.Lander{
		Workers: e.Workers.Manager, Checks: e.Checks, Open: e.Repos.Open, Measure: e.Reviews.MeasureAfter, Pulls: e.Remotes.PullRequests,
	}}
}
