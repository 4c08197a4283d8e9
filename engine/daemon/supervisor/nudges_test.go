package supervisor_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func failCI(pr *models.PullRequest) { pr.Checks = models.Unhealthy }

func TestAnIdleWorkerIsNudgedThreeTimesAndThenAPersonIsCalledOnce(t *testing.T) {
	simulate(t, "", func(w *world) {
		api := w.idle("api")
		w.pass(12 * time.Minute)
		w.halt() // the counters are in the log
		w.pass(48 * time.Minute)
		w.expect("5 nudge api idle", "10 nudge api idle", "15 nudge api idle", "20 nudge_limit api")

		w.log(api, models.EventPrompt, models.EventIdle) // a person gives it more to do
		w.pass(6 * time.Minute)
		w.expect("65 nudge api idle")
	})
}

func TestAStalledWorkersClockIsNotResetByItsNudge(t *testing.T) {
	simulate(t, "[health.nudge.stuck]\nmax = 2\ncooldown_seconds = 60\n", func(w *world) {
		api := w.add(models.Origin{Name: "api"})
		w.add(models.Origin{Name: "building"}, models.EventCall)
		w.pass(10 * time.Minute)
		w.expect("5 nudge api stuck", "6 nudge api stuck", "7 nudge_limit api")
		if got := w.worker(api); got.State != models.Stalled || !got.Since.Equal(w.began) {
			t.Errorf("got %s since %s", got.State, got.Since)
		}
		w.log(api, models.EventDone)
		w.pass(5 * time.Minute)
		w.expect("15 nudge api stuck")
	})
}

func TestACounterResetsOnlyWhenItsProblemClears(t *testing.T) {
	simulate(t, "[health]\nmax = 1\n", func(w *world) {
		w.idle("api")
		w.pull("api", failCI)
		w.pass(time.Minute)
		w.pull("api", func(pr *models.PullRequest) { pr.Checks = models.Unsettled })
		w.pass(4 * time.Minute)
		w.pull("api", func(pr *models.PullRequest) { pr.Checks = models.Unchecked }) // just after a push
		w.pass(5 * time.Minute)
		w.pull("api", failCI)
		w.pass(10 * time.Minute)
		w.expect("0 nudge api ci", "10.5 nudge_limit api")

		w.pull("api", func(pr *models.PullRequest) { pr.Checks = models.Healthy })
		w.pass(time.Minute)
		w.pull("api", failCI)
		w.pass(time.Minute)
		w.expect("21.5 nudge api ci")
	})
}

func TestEachProblemOfADraftHasItsOwnNudgeAndAReadyOneHasNone(t *testing.T) {
	simulate(t, "[commits]\n", func(w *world) {
		api := w.idle("api")
		w.pull("api", func(pr *models.PullRequest) {
			pr.Checks, pr.Merges = models.Unhealthy, models.Unhealthy
			pr.Comments, pr.Commits = []models.Comment{{ID: "c1"}}, []models.Commit{{Subject: "wip"}}
		})
		w.pass(2 * time.Minute)
		w.expect("0 nudge api conflict", "0.5 nudge api ci", "1 nudge api review c1", "1.5 nudge api bad_commits")

		w.pull("api", func(pr *models.PullRequest) { pr.State = models.PullReady })
		w.pass(time.Hour)
		w.expect("2.5 pr_ready api")
		if got := w.worker(api); got.State != models.InReview || got.Health() != "ci conflicts reviews commits" {
			t.Errorf("got %s, %s", got.State, got.Health())
		}
	})
}

func TestFeedbackIsGivenOnceAndAPersonIsCalledIfItIsIgnored(t *testing.T) {
	simulate(t, "[health]\ncooldown_seconds = 60\n", func(w *world) {
		w.idle("api")
		w.pull("api", func(pr *models.PullRequest) { pr.Comments = []models.Comment{{ID: "c1"}} })
		w.pass(2 * time.Minute)
		w.pull("api", func(pr *models.PullRequest) { pr.Comments = []models.Comment{{ID: "c1"}, {ID: "c2"}} })
		w.pass(time.Hour)
		w.expect("0 nudge api review c1", "2.5 nudge api review c2", "7.5 nudge_limit api")
	})
}

func TestAReviewerWhoAnswersEveryReplyCannotKeepAnAgentGoing(t *testing.T) {
	simulate(t, "[health]\nmax = 2\ncooldown_seconds = 0\n", func(w *world) {
		w.idle("api")
		for round := range 5 {
			w.pull("api", func(pr *models.PullRequest) { pr.Threads, pr.Comments = 1, []models.Comment{{ID: fmt.Sprint(round)}} })
			w.pass(30 * time.Second)
			w.pull("api", func(pr *models.PullRequest) { pr.Comments = nil })
			w.pass(30 * time.Second)
		}
		w.expect("0 nudge api review 0", "1.5 nudge api review 1", "2.5 nudge_limit api")
	})
}

func TestNudgesThatNeverArriveAreGivenUp(t *testing.T) {
	simulate(t, "[health]\nmax = 1\n", func(w *world) {
		w.idle("api")
		w.pull("api", failCI)
		w.faults["enter"] = errors.New("lost")
		w.pass(5 * time.Hour)
		w.expect("0 nudge api ci", "0 nudge_limit api", "5 nudge api ci", "10 nudge_limit api")
	})
}

func TestANudgeWaitsForItsMomentAndALostOneIsNotCounted(t *testing.T) {
	simulate(t, "[health]\nmax = 1\n", func(w *world) {
		api := w.add(models.Origin{Name: "api"}, models.EventCall)
		w.pull("api", failCI)
		w.pass(10 * time.Minute) // it is at work
		w.log(api, models.EventDialog)
		w.pass(10 * time.Minute)
		w.log(api, models.EventIdle)
		w.set(func() { w.faults["typing"] = worker.ErrNotNow })
		w.pass(time.Minute)
		w.expect("10.5 request api")

		w.set(func() { w.faults = map[string]error{"enter": errors.New("lost")} })
		w.pass(time.Minute)
		w.set(func() { w.faults = nil })
		w.pass(5 * time.Minute)
		w.expect("21.5 nudge api ci", "21.5 nudge_limit api", "26.5 nudge api ci")
	})
}

func TestADaemonKilledInTheMiddleOfANudgeSaysSoAndDoesNotRepeatIt(t *testing.T) {
	simulate(t, "", func(w *world) {
		api := w.idle("api")
		w.pull("api", failCI)
		testkit.Must(t, api.Append(models.Event{Type: models.EventNudging, Nudge: models.NudgeCI}))
		for range 5 {
			w.pass(time.Second)
			w.halt()
		}
		w.expect("0 nudge_limit api")
	})
}

func TestNudgesThatFallDueTogetherAreSpreadOut(t *testing.T) {
	simulate(t, "", func(w *world) {
		for i := range 60 {
			w.idle(fmt.Sprintf("w%02d", i))
		}
		time.Sleep(time.Hour) // with the daemon off
		w.pass(time.Second)
		w.expect("60 nudge w00 idle", "60 nudge w01 idle", "60 nudge w02 idle")
	})
}

func TestTheTimeThatTheMachineSleptIsNoAgentsSilence(t *testing.T) {
	simulate(t, "", func(w *world) {
		for i := range 60 {
			w.add(models.Origin{Name: fmt.Sprintf("w%02d", i)})
		}
		w.pass(time.Second)
		w.halt()
		time.Sleep(time.Hour)
		for range 10 { // the same supervisor, whose last tick is now long ago
			w.Once(t.Context())
			time.Sleep(30 * time.Second)
		}
		w.expect()
		if w.Once(t.Context()); len(w.done) != 3 {
			t.Errorf("five minutes after waking: %q", w.done)
		}
	})
}
