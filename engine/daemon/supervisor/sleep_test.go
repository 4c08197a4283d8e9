package supervisor_test

import (
	"context"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

const sleepy = "workers.sleep_after_minutes = 10\n"

func (w *world) Shortage() string { return "" }
func (w *world) Crowded() string  { return "" }

// PutToSleep takes a minute.
func (w *world) PutToSleep(_ context.Context, id, why string) error {
	folder := worker.FolderOf(w.dirs, id)
	w.did("sleep %s: %s", folder.Origin().Name, why)
	w.log(folder, models.EventAsleep)
	time.Sleep(time.Minute)
	return nil
}

// asks has a worker end a turn with a question, which draws no nudge.
func (w *world) asks(folder worker.Folder) worker.Folder {
	testkit.Must(w.t, folder.Append(models.Event{Type: models.EventPrompt, Session: "s"}))
	testkit.Must(w.t, folder.Append(models.Event{Type: models.EventIdle, Ending: models.EndedQuestion}))
	return folder
}

func TestNobodySleepsByDefaultWhileThereIsMemory(t *testing.T) {
	simulate(t, "", func(w *world) {
		w.asks(w.idle("api"))
		w.pass(time.Hour)
		w.expect()
	})
}

func TestAnAgentSleepsOnceItHasBeenIdleForTheSetTime(t *testing.T) {
	simulate(t, sleepy, func(w *world) {
		w.asks(w.idle("api"))
		w.pass(time.Second)
		web := w.asks(w.idle("web"))
		w.pass(9 * time.Minute)
		w.expect()
		w.pass(time.Hour)
		w.expect("10 sleep api: idle for over 10 min", "11 sleep web: idle for over 10 min")
		w.log(web, models.EventLanded)
		w.pass(time.Minute)
		w.expect("69.5 remove web, force false")
	})
}

func TestATurnWhileAnotherAgentIsBeingStoppedStartsTheTimeAgain(t *testing.T) {
	simulate(t, sleepy, func(w *world) {
		w.asks(w.idle("api"))
		time.Sleep(time.Minute)
		web := w.asks(w.idle("web"))
		time.Sleep(19 * time.Minute)
		w.pass(45 * time.Second)
		w.asks(web)
		w.pass(time.Hour)
		w.expect("20 sleep api: idle for over 10 min", "31 sleep web: idle for over 10 min")
	})
}
