package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/extend"
	"jig/models"
)

type fakeWatchPart struct{ *fakeEngine }

func (f fakeWatchPart) List() ([]models.Watch, error) { return slices.Clone(f.watches), nil }
func (f fakeWatchPart) Describe() []models.WatchKind  { return extend.BuiltInWatches() }

func (f fakeWatchPart) Stop(_ context.Context, id string) error   { return f.did("stop " + id) }
func (f fakeWatchPart) Resume(_ context.Context, id string) error { return f.did("resume " + id) }
func (f fakeWatchPart) Poll(_ context.Context, id string) error   { return f.did("poll " + id) }

func (f fakeWatchPart) Add(_ context.Context, n models.NewWatch) (string, error) {
	return "9tq4m2xa", f.did(strings.Join([]string{n.Kind, string(n.Spec), n.Worker, time.Duration(n.TimeoutMinutes * float64(time.Minute)).String()}, " "))
}

func someWatches() []models.Watch {
	made := func(id, kind, title, spec, worker string, age time.Duration, status models.WatchStatus, result models.WatchResult) models.Watch {
		w := models.Watch{
			ID: id, Kind: kind, Title: title, Spec: []byte(spec), Worker: worker, Status: status, WatchResult: result, StallMinutes: 30,
			Created: noon.Add(-age), Deadline: noon.Add(time.Hour - age), Polled: noon.Add(-8 * time.Second), Next: noon.Add(22 * time.Second),
		}
		if status != models.WatchOpen {
			w.Halted = noon.Add(-age / 2)
		}
		return w
	}
	all := []models.Watch{
		made("b3k0x7fd", "command", "the migration has run", `{"command":"./migrated.sh"}`, "migrate", 3*time.Minute, models.WatchPaused, models.WatchResult{}),
		made("9tq4m2xa", "port", "port 8080", `{"port":"localhost:8080"}`, "", 40*time.Second, models.WatchOpen,
			models.WatchResult{Summary: "localhost:8080 takes no connection: connection refused."}),
		made("h5w1c8zr", "checks", "checks of #43", `{"of":"#43"}`, "error-pages", 20*time.Minute, models.WatchFinished, models.WatchResult{
			Outcome: models.WatchFailed, Summary: "The checks of 9be77d1 failed.", Details: []string{"running: e2e", "failed: lint"},
			Links: []string{"https://github.com/acme/shop/pull/43", "https://github.com/acme/shop/runs/7"},
		}),
		made("2nv6p9ge", "file", "file dist/app.js", `{"path":"/src/shop/dist/app.js"}`, "", 50*time.Minute, models.WatchFinished,
			models.WatchResult{Outcome: models.WatchSucceeded, Summary: "/src/shop/dist/app.js exists (812 bytes)."}),
	}
	all[0].Problem, all[2].Told = "the command could not be run (exit code 127): ./migrated.sh: No such file or directory", noon.Add(-9*time.Minute)
	return all
}

func corruptWatches(all []models.Watch, evil string) {
	for i := range all {
		w := &all[i]
		w.Kind, w.Title, w.Worker, w.Problem, w.Summary = evil, evil, evil, evil, evil
		w.Details, w.Links, w.Facts = []string{evil}, []string{evil}, []models.Fact{{Label: evil, Value: evil}}
	}
}

func TestWatchKeysActOnTheSelectedWatchThoughRowsMove(t *testing.T) {
	s := open(t, 120, 35)
	s.press("4", "p", "r", "down", "r", "p", "x")
	slices.Reverse(s.engine.watches)
	s.wait(time.Second)
	s.press("y", "p", "up", "x", "tab", "o")
	want := []string{"resume b3k0x7fd", "poll 9tq4m2xa", "stop 9tq4m2xa", "poll 9tq4m2xa", "visit https://github.com/acme/shop/runs/7"}
	if !slices.Equal(s.engine.actions, want) {
		t.Fatalf("got %q, want %q", s.engine.actions, want)
	}
}

func TestARefusedWatchKeepsWhatWasTyped(t *testing.T) {
	s := open(t, 120, 35)
	s.press("4", "n", "down", "enter")
	s.typeText("8080")
	s.press("tab", "tab", "a", "p", "i", "tab", "9", "0")
	s.engine.fail = errors.New("there is no worker api")
	s.press("enter")
	if !strings.Contains(s.text(), "there is no worker api") {
		t.Fatalf("the refusal is not shown:\n%s", s.text())
	}
	s.engine.fail = nil
	s.press("enter")
	if want := slices.Repeat([]string{`port {"port":"8080"} api 1h30m0s`}, 2); !slices.Equal(s.engine.actions, want) {
		t.Fatalf("got %q, want %q", s.engine.actions, want)
	}
	if !strings.Contains(s.text(), "▶ ● port 8080") {
		t.Fatalf("the new watch is not selected:\n%s", s.text())
	}
}
