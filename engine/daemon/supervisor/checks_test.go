package supervisor_test

import (
	"context"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

const checkOnIdle = "[land]\ncheck = 'make test'\ncheck_on_idle = true\n[health]\nmax = 2\ncooldown_seconds = 60\n"

// failingChecks stands in for a check that takes a minute, and fails for every tree but "good".
type failingChecks struct {
	*world
	tree string
}

func (c *failingChecks) OnIdle(_ context.Context, id string) (report models.CheckReport, err error) {
	c.set(func() { report.Tree = c.tree })
	folder := worker.FolderOf(c.dirs, id)
	if last := c.worker(folder).Check; last.Tree == report.Tree {
		return models.CheckReport{CheckResult: last, Cached: true}, nil
	}
	c.did("check %s", report.Tree)
	time.Sleep(time.Minute + 15*time.Second)
	event := models.Event{Type: models.EventChecked, Hash: report.Tree}
	report.State = models.CheckPassed
	if report.Tree != "good" {
		report.State, event.Code = models.CheckFailed, 1
	}
	return report, folder.Append(event)
}

func simulateChecks(t *testing.T, settings string, test func(w *world, turn func(tree string, ending models.Ending))) {
	simulate(t, settings, func(w *world) {
		checks := &failingChecks{world: w}
		w.pass(time.Second)
		w.Checks = checks
		api := w.add(models.Origin{Name: "api"})
		test(w, func(tree string, ending models.Ending) {
			w.set(func() { checks.tree = tree })
			testkit.Must(t, api.Append(models.Event{Type: models.EventIdle, Ending: ending}))
			w.pass(3 * time.Minute)
		})
	})
}

func TestEachFailedTreeIsOneNudgeUntilAPersonIsCalled(t *testing.T) {
	simulateChecks(t, checkOnIdle+"nudge.idle.max = 0", func(w *world, turn func(string, models.Ending)) {
		for _, tree := range []string{"a", "b", "c", "good", "d"} {
			turn(tree, models.EndedDone)
		}
		w.expect("0.5 check a", "1.75 nudge api check a", "3.5 check b", "4.75 nudge api check b", "6.5 check c", "7.75 nudge_limit api",
			"9.5 check good", "12.5 check d", "13.75 nudge api check d")
	})
}

func TestAFailureThatTheAgentLeavesCallsAPerson(t *testing.T) {
	simulateChecks(t, checkOnIdle, func(w *world, turn func(string, models.Ending)) {
		turn("a", models.EndedDone)
		turn("a", models.EndedDone)
		w.pass(time.Hour)
		w.expect("0.5 check a", "1.75 nudge api check a", "7 nudge_limit api")
	})
}

func TestAQuestionIsNotBuriedUnderAFailedCheck(t *testing.T) {
	simulateChecks(t, checkOnIdle, func(w *world, turn func(string, models.Ending)) {
		turn("a", models.EndedQuestion)
		w.pass(time.Hour)
		w.expect("0.5 check a")
	})
}

func TestNothingIsCheckedUnlessTheConfigAsks(t *testing.T) {
	simulateChecks(t, "land.check = 'make test'", func(w *world, turn func(string, models.Ending)) {
		turn("a", models.EndedDone)
		w.expect()
	})
}
