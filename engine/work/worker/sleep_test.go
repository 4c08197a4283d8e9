package worker

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// logOf returns the log of a live agent that has had these events after a prompt.
func logOf(t *testing.T, events ...models.Event) *Log {
	l := &Log{Folder: Folder(t.TempDir())}
	unlock, err := store.TryLock(l.Folder.aliveLock())
	testkit.Must(t, err)
	t.Cleanup(unlock)
	for i, e := range append([]models.Event{
		{Type: models.EventSpawned, Origin: &models.Origin{Name: "api", Agent: "any", Model: "small"}},
		{Type: models.EventLaunched}, {Type: models.EventSession}, {Type: models.EventPrompt, Session: "s"},
	}, events...) {
		e.V, e.Time = models.EventVersion, time.Unix(int64(i), 0)
		l.Apply(e)
	}
	return l
}

func TestOnlyAnAgentAtRestInAConversationMaySleep(t *testing.T) {
	done := models.Event{Type: models.EventIdle, Ending: models.EndedDone}
	answer := func(model string) models.Event {
		return models.Event{Type: models.EventUsage, Spend: &models.Spend{Usage: models.Usage{Model: model, Output: 1}}}
	}
	testkit.Equal(t, "after a turn", logOf(t, answer("small"), done).MaySleep(), true)
	for name, events := range map[string][]models.Event{
		"in a turn":            nil,
		"interrupted":          {{Type: models.EventIdle}},
		"refused by its API":   {{Type: models.EventIdle, Ending: models.EndedInError}},
		"with background work": {{Type: models.EventIdle, Ending: models.EndedDone, Background: true}},
		"in a dialog":          {done, {Type: models.EventDialog}},
		"with a request":       {done, {Type: models.EventAsked, Request: "r"}},
		"cleared":              {done, {Type: models.EventSession, Cleared: true}},
		"on another model":     {answer("small"), answer("large"), done},
		"asleep":               {done, {Type: models.EventAsleep}},
	} {
		testkit.Equal(t, name, logOf(t, events...).MaySleep(), false)
	}
}

func TestSleepChangesNothingElseAboutAWorker(t *testing.T) {
	done, asleep := models.Event{Type: models.EventIdle, Ending: models.EndedQuestion, Detail: "Which?"}, models.Event{Type: models.EventAsleep}
	describe := func(events ...models.Event) models.Worker { return logOf(t, events...).Worker(time.Now(), time.Hour) }
	before, during := describe(done), describe(done, asleep, models.Event{Type: models.EventDialog})
	testkit.Equal(t, "asleep", during.Asleep, true)
	testkit.Equal(t, "the state", during.State, models.Idle)
	testkit.Equal(t, "idle since", during.Since, before.Since)
	after := describe(done, asleep, models.Event{Type: models.EventWoke}, models.Event{Type: models.EventSession, Resumed: true})
	testkit.Equal(t, "asleep after a wake", after.Asleep, false)
	testkit.Equal(t, "the turn", after.Turn, before.Turn)
	testkit.Equal(t, "its start", after.Began, before.Began)
	testkit.Equal(t, "after a reboot", logOf(t, done, asleep).cutOff(false), models.CutAtRest)
}

func TestAKeeperThatKnowsOnlyStopIsLeftAlone(t *testing.T) {
	f := Folder(filepath.Join(testkit.Isolate(t), "events", "api"))
	testkit.Must(t, store.MakeDir(f.dirs().Terminals()))
	listener, err := f.listen(stopSocket)
	testkit.Must(t, err)
	defer listener.Close()
	go serveStop(listener, func() { t.Error("it was stopped") })
	if f.askKeeper(context.Background(), sleepRequest, sleepOrder{}) == nil {
		t.Error("it seemed to fall asleep")
	}
}

func TestAStoredLastScreenIsRead(t *testing.T) {
	f := Folder(t.TempDir())
	testkit.Write(t, f.lastScreenFile(), testkit.Read(t, "testdata/screen-v1.json"))
	screen, ok := f.lastScreen()
	testkit.Equal(t, "read", ok, true)
	testkit.Equal(t, "the screen", screen, models.Screen{Lines: []string{"Done.", "> "}, Cols: 100})
}
