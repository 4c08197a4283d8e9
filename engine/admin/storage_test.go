package admin_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/guard/retention"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

var bulk = strings.Repeat("x", 600<<10)

// quarantine adds a sweep of 600 KiB and its receipt, and returns its folder.
func quarantine(t *testing.T, e *engine.Engine, daysAgo int) string {
	dir := filepath.Join(e.Dirs.Sandbox(), "quarantine", time.Now().UTC().AddDate(0, 0, -daysAgo).Format("20060102-150405.000000")+"-abcdef")
	testkit.Write(t, dir+"/home/.zshrc", bulk)
	testkit.Write(t, dir+".json", `{"v":1,"taken":[{"path":"/home/.zshrc"}]}`)
	return dir
}

// prunedDaily gives an engine a history of prunings, from one day ago to a later one.
func prunedDaily(t *testing.T, e *engine.Engine, from, to int) {
	var readings []time.Time
	for n := from; n >= to; n-- {
		readings = append(readings, time.Now().AddDate(0, 0, -n))
	}
	testkit.Must(t, store.WriteJSON(filepath.Join(e.Dirs.State, "clock.json"), map[string]any{"v": 1, "readings": readings}))
}

func usageOf(t *testing.T, e *engine.Engine, kind retention.Kind) retention.Usage {
	all := retention.Measure(t.Context(), e.Dirs, e.Settings.Of(""))
	return all[slices.IndexFunc(all, func(u retention.Usage) bool { return u.Kind == kind })]
}

func TestTheQuarantineLosesOnlyWhatIsBothOldAndPastItsBound(t *testing.T) {
	for config, want := range map[string][]bool{
		"":                             {true, true, true, true, true},
		"quarantine.total_mb = 2":      {false, true, true, true, true},
		"quarantine.total_mb = 1":      {false, false, true, true, true},
		"quarantine.total_mb = 1\nx=1": {true, true, true, true, true},
	} {
		t.Run(config, func(t *testing.T) {
			e := enginetest.Open(t)
			enginetest.Configure(t, e, config)
			prunedDaily(t, e, 40, 1)
			undated := filepath.Join(e.Dirs.Sandbox(), "quarantine", "mine")
			testkit.Write(t, undated, bulk)
			paths := []string{quarantine(t, e, 400), quarantine(t, e, 33), quarantine(t, e, 29), quarantine(t, e, 0), undated}
			testkit.Must(t, e.Calls.Pruner.Prune(t.Context()))
			var left []bool
			for _, path := range paths {
				left = append(left, fspath.Exists(path))
			}
			testkit.Equal(t, "what is left", left, want)
			testkit.Equal(t, "the oldest receipt", fspath.Exists(paths[0]+".json"), want[0])
		})
	}
}

func TestAPersonIsToldOnceAndThenDeletesTheOldest(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, "rescue.total_mb = 1\nquarantine.total_mb = 1")
	for _, name := range []string{"first", "second"} {
		w := enginetest.AddWorker(t, e, name)
		testkit.Write(t, w.Worktree+"/draft", bulk)
		_, err := e.Workers.Manager.Remove(t.Context(), w.ID, true)
		testkit.Must(t, err)
	}
	older, newer := quarantine(t, e, 2), quarantine(t, e, 1)
	live := worker.FolderOf(e.Dirs, enginetest.AddWorker(t, e, "live").ID)
	noticesAfterPruning := func() int {
		testkit.Must(t, e.Calls.Pruner.Prune(t.Context()))
		events, _ := live.Timeline(100)
		return len(slices.DeleteFunc(events, func(e models.Event) bool { return !strings.Contains(e.Text, "jig prune") }))
	}
	testkit.Equal(t, "the notices on two days", []int{noticesAfterPruning(), noticesAfterPruning()}, []int{2, 2})
	testkit.Equal(t, "the status", usageOf(t, e, retention.Rescue).String(), "rescue: 1.2 MiB of 1.0 MiB; run `jig prune`, or raise rescue.total_mb")

	items, err := e.Admin.Surplus(t.Context())
	testkit.Must(t, err)
	var listed []string
	for _, item := range items {
		listed = append(listed, item.What)
		testkit.Must(t, item.Delete(t.Context()))
	}
	testkit.Equal(t, "what is listed", listed, []string{e.Repos.Here().Name + "/first", "/home/.zshrc"})
	testkit.Equal(t, "the sweeps left", []bool{fspath.Exists(older), fspath.Exists(newer)}, []bool{false, true})
	if left, _ := e.Workers.Manager.Trees.Rescues(); len(left) != 1 || left[0].Name != "second" {
		t.Errorf("the rescues left are %+v", left)
	}

	testkit.Equal(t, "the notices once there is room", noticesAfterPruning(), 2)
	quarantine(t, e, 0)
	testkit.Equal(t, "the notices when it is short again", noticesAfterPruning(), 3)
}

func TestASizeThatWasCutShortSaysSo(t *testing.T) {
	e := enginetest.Open(t)
	quarantine(t, e, 0)
	testkit.Equal(t, "the whole count", usageOf(t, e, retention.Quarantine).String(), "quarantine: 604 KiB of 256.0 MiB")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.Contains(t, retention.Measure(ended, e.Dirs, e.Settings.Of(""))[3].String(), "quarantine: at least")
}

func TestAClockThatStaysAheadExpiresNothingEarly(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, "quarantine.total_mb = 1\nrecords.retention_days = 30")
	sweep, records := quarantine(t, e, 100), filepath.Join(e.Dirs.Records(), time.Now().AddDate(0, 0, -100).Format(time.DateOnly)+".jsonl")
	quarantine(t, e, 0)
	testkit.Write(t, records, "")
	kept := func() []bool {
		testkit.Must(t, e.Calls.Pruner.Prune(t.Context()))
		return []bool{fspath.Exists(sweep), fspath.Exists(records)}
	}
	prunedDaily(t, e, 140, 99)
	testkit.Equal(t, "at a jump of 99 days, and after it", slices.Concat(kept(), kept()), []bool{true, true, true, true})
	prunedDaily(t, e, 33, 1)
	testkit.Equal(t, "a month later", kept(), []bool{false, false})
}

func TestOneThingThatIsTooLargePushesOutNoOther(t *testing.T) {
	e := enginetest.Open(t)
	enginetest.Configure(t, e, "quarantine.total_mb = 1")
	small, large := quarantine(t, e, 2), quarantine(t, e, 1)
	testkit.Write(t, large+"/more", bulk)
	items, err := e.Admin.Surplus(t.Context())
	testkit.Must(t, err)
	for _, item := range items {
		testkit.Must(t, item.Delete(t.Context()))
	}
	testkit.Equal(t, "what is left", []bool{fspath.Exists(small), fspath.Exists(large)}, []bool{true, false})
}
