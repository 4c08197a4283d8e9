package supervisor_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestALandedWorkerIsCleanedUpWithItsCardEvenIfGitHubIsDown(t *testing.T) {
	simulate(t, "", func(w *world) {
		w.owed, w.faults["github shop"] = "ENG-1", errors.New("rate limit")
		api := w.idle("api")
		w.log(api, models.EventLanded)
		w.pass(2 * time.Minute)
		w.log(api, models.EventIdle)
		w.set(func() { w.owed = "" })
		w.pass(time.Minute)
		w.expect("0 nudge api card", "2.5 remove api, force false")
	})
}

func TestALandedWorkerThatStaysIsNotNudged(t *testing.T) {
	simulate(t, "[github]\nauto_cleanup_merged = false\n", func(w *world) {
		w.log(w.idle("api"), models.EventLanded)
		w.pass(time.Hour)
		w.expect()
	})
}

func TestALandedWorkerThatIsGivenMoreWorkIsNotCleanedUp(t *testing.T) {
	simulate(t, "", func(w *world) {
		w.log(w.idle("api"), models.EventLanded, models.EventPrompt, models.EventIdle)
		w.pass(2 * time.Minute)
		w.expect()
	})
}

func TestALandedWorkerStaysWhileAnotherBuildsOnIt(t *testing.T) {
	simulate(t, "", func(w *world) {
		api := w.idle("api")
		w.add(models.Origin{Name: "docs", Base: "api"}, models.EventIdle)
		w.log(api, models.EventLanded)
		w.pass(2 * time.Minute)
		w.expect()
		testkit.Contains(t, w.worker(api).Note, "docs builds on its branch")
	})
}

func (w *world) FinishLandings(context.Context) error { return nil }
