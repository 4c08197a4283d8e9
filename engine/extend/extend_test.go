package extend_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/extend"
	"jig/engine/extend/watch"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestAnAgentSeesAndStopsOnlyItsOwnWatches(t *testing.T) {
	e := enginetest.Open(t)
	api, controller := enginetest.AddWorker(t, e, "api"), e.Calls.Admission
	controller.Cwd, controller.Getenv = api.Worktree, func(name string) string { return map[string]string{worker.EnvID: api.ID}[name] }
	agent := controller.Observe(models.Call{Tool: models.ToolWatch})
	start := extend.WatchRequest{Action: extend.StartWatch, Dir: api.Worktree, NewWatch: models.NewWatch{Kind: "file", Spec: json.RawMessage(`{"path":"done"}`)}}
	persons, err := e.Watches.Change(t.Context(), nil, start)
	testkit.Must(t, err)
	own, err := e.Watches.Change(t.Context(), agent, start)
	testkit.Must(t, err)
	if seen, err := e.Watches.Of(agent); err != nil || len(seen) != 1 || seen[0].ID != own || seen[0].Worker != "api" {
		t.Errorf("got %+v, %v", seen, err)
	}
	_, err = e.Watches.Change(t.Context(), agent, extend.WatchRequest{Action: string(watch.Stop), ID: persons})
	testkit.Refused(t, err, "no such watch")
}

func TestWithoutADaemonAPanelIsListedAndRunsNothingUnapproved(t *testing.T) {
	e := enginetest.Open(t)
	testkit.Must(t, e.Panels.WriteExample(filepath.Join(e.Repos.Cwd, ".jig/panels/branches")))
	all, err := e.Panels.List(t.Context())
	if err != nil || len(all) != 1 {
		t.Fatalf("got %+v, %v", all, err)
	}
	if _, err := e.Panels.Show(t.Context(), all[0].PanelPlace); !errors.Is(err, extend.ErrNoScreen) {
		t.Errorf("got %v", err)
	}
	_, err = e.Panels.Call(t.Context(), models.ToolCall{PanelPlace: all[0].PanelPlace, Tool: "branches"})
	testkit.Refused(t, err, "not approved")
}
