package supervisor_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"jig/engine"
	"jig/engine/daemon/supervisor"
	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

type noRadar struct{ supervisor.Radar }

func (noRadar) Stale([]models.Worker) bool { return false }

// opened runs a new monitor until every row has a size. It returns the rows, and the ids that it measured, in order.
func opened(t *testing.T, e *engine.Engine) (rows []models.Worker, measured []string) {
	ctx, quit := context.WithTimeout(t.Context(), testkit.Patience)
	defer quit()
	var mu sync.Mutex
	m := supervisor.Monitor{
		Workers: e.Workers.Manager, Radar: noRadar{}, Silence: e.Settings.Silences(), Recipe: e.Settings.Recipes(),
		Measure: func(ctx context.Context, id string, progress *models.Progress) (models.ChangeSet, error) {
			mu.Lock()
			measured = append(measured, id)
			mu.Unlock()
			return e.Reviews.MeasureAfter(ctx, id, progress)
		},
		Publish: func(all []models.Worker, _ string) {
			if !slices.ContainsFunc(all, func(w models.Worker) bool { return w.Change.Tree == "" }) {
				rows = all
				quit()
			}
		},
	}
	if m.Run(ctx, nil); rows == nil {
		t.Fatal("a row never got its size")
	}
	return rows, measured
}

func TestOpeningMeasuresOnlyWhatHasChangedAndTheTopOfTheListFirst(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, "land.check = 'true'")
	var all []models.Worker
	for i := range 6 {
		w := enginetest.AddWorker(t, e, fmt.Sprint("w", 9-i))
		testkit.Write(t, filepath.Join(w.Worktree, "draft"), "one\n")
		testkit.Must(t, worker.FolderOf(e.Dirs, w.ID).Append(models.Event{Type: models.EventLaunched, Pid: 1}))
		all = append(all, w)
	}
	rows, measured := opened(t, e)
	if measured[0] != rows[0].ID && measured[0] != rows[1].ID { // two are looked at together
		t.Errorf("the order was %v", measured)
	}
	// Files that were written a moment ago are not trusted to show their next change.
	testkit.Eventually(t, func() error {
		if _, measured := opened(t, e); measured != nil {
			return fmt.Errorf("it measured %v again", measured)
		}
		return nil
	})

	testkit.Write(t, filepath.Join(all[0].Worktree, "draft"), "one\ntwo\n")
	d, err := e.Reviews.Load(t.Context(), all[1].ID, models.ReviewScope{Kind: models.Unread})
	testkit.Must(t, err)
	_, err = e.Reviews.Mark(t.Context(), d, []models.Spot{{Hunk: models.WholeFile}}, true)
	testkit.Must(t, err)
	testkit.Must(t, worker.FolderOf(e.Dirs, all[2].ID).Append(models.Event{Type: models.EventChecked, Hash: rows[2].Change.Tree, Detail: "another recipe"}))
	rows, measured = opened(t, e)
	testkit.Equal(t, "how many were measured", len(measured), 2)
	testkit.Equal(t, "the unread lines", []int{rows[0].Change.UnreadLines.Added, rows[1].Change.UnreadLines.Added, rows[2].Change.UnreadLines.Added}, []int{2, 0, 1})
	testkit.Equal(t, "a result of other settings", rows[2].CheckState(), models.CheckStale)
}
