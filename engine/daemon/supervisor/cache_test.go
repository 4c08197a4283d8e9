package supervisor_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestCleanupRemovesNothingOnTheWordOfACache(t *testing.T) {
	simulate(t, "", func(w *world) {
		t := w.t
		api := w.add(models.Origin{Name: "api"}, slices.Repeat([]models.EventType{models.EventCall}, 200)...)
		testkit.Must(t, api.Log().Refresh())
		cache := filepath.Join(string(api), "fold.cache")
		testkit.Write(t, cache, strings.Replace(testkit.Read(t, cache), `"Activity":"busy"`, `"Activity":"waiting"`, 1))
		w.pull("api", merge)
		w.pass(time.Minute)
		if got := api.Log(); got.Refresh() != nil || got.Worker(time.Now(), time.Hour).AgentState != models.Idle {
			t.Fatalf("want a busy worker that its cache calls idle, got %+v", got)
		}

		w.halt()
		testkit.Must(t, os.Remove(cache))
		w.log(api, models.EventIdle)
		w.pass(time.Minute)
		if _, err := os.Stat(string(api)); err == nil {
			t.Error("it was not removed once it was idle")
		}
	})
}
