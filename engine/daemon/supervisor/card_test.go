package supervisor_test

import (
	"context"
	"testing"
	"time"

	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

func (w *world) CardOwed(string) (key string, writing bool) {
	w.set(func() { key, writing = w.owed, w.writing })
	return key, writing
}

func (w *world) AskForCard(ctx context.Context, id string) error {
	err := w.Nudge(ctx, id, nudge.Due{Type: models.NudgeCard})
	w.set(func() { w.writing = err == nil })
	return err
}

func owing(t *testing.T, settings string, test func(*world, worker.Folder)) {
	simulate(t, settings, func(w *world) {
		w.owed = "ENG-1"
		w.pull("api", merge)
		test(w, w.idle("api"))
	})
}

func TestCleanupWaitsForTheCard(t *testing.T) {
	owing(t, "", func(w *world, _ worker.Folder) {
		w.pass(2 * time.Minute)
		w.set(func() { w.owed = "" })
		w.pass(time.Minute)
		w.expect("0 pr_merged api", "0 nudge api card", "2.5 remove api, force false")
	})
}

func TestTheWaitForACardIsBoundedAcrossRestarts(t *testing.T) {
	owing(t, "", func(w *world, _ worker.Folder) {
		for range 4 {
			w.pass(3 * time.Minute)
			w.halt()
		}
		w.expect("0 pr_merged api", "0 nudge api card", "10 remove api, force false", "10 nudge_limit api")
	})
}

func TestAFailedCardIsNotAskedForAgain(t *testing.T) {
	owing(t, "", func(w *world, _ worker.Folder) {
		w.pass(time.Minute)
		w.set(func() { w.writing = false })
		w.pass(time.Minute)
		w.expect("0 pr_merged api", "0 nudge api card", "1.5 remove api, force false", "1.5 nudge_limit api")
	})
}

func TestACardIsAskedForOnlyWhenTypingIsSafeAndEvenWithoutCleanup(t *testing.T) {
	owing(t, "[github]\nauto_cleanup_merged = false\n", func(w *world, api worker.Folder) {
		w.log(api, models.EventDialog)
		w.pass(10 * time.Second)
		w.set(func() { w.faults["typing"] = worker.ErrNotNow })
		w.log(api, models.EventIdle)
		w.pass(time.Minute)
		w.set(func() { clear(w.faults) })
		w.pass(time.Hour)
		w.expect("0 pr_merged api", "1.5 nudge api card")
	})
}

func TestARequestThatIsStillBeingTypedIsNotReportedLost(t *testing.T) {
	owing(t, "", func(w *world, _ worker.Folder) {
		w.set(func() { w.faults["enter"] = errHang })
		w.pass(time.Minute)
		w.expect("0 pr_merged api", "0 nudge api card")
	})
}
