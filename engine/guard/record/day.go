package record

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

// Each calls each with the records of the day that holds t, on t's clock.
// Calls that are still under way come last, with no outcome.
func Each(dirs store.Dirs, t time.Time, each func(models.Record)) error {
	start := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
	end := start.AddDate(0, 0, 1)
	// A hook that is killed while it counts turns leaves them to be counted again.
	turns := map[string]bool{}
	within := func(r models.Record) {
		if r.V != models.RecordVersion || r.Time.Before(start) || !r.Time.Before(end) || turns[r.ID] {
			return
		}
		if r.Kind == models.KindTurn && r.ID != "" {
			turns[r.ID] = true
		}
		each(r)
	}
	// A local day lies in up to two UTC days.
	for _, file := range slices.Compact([]string{dayFile(dirs, start), dayFile(dirs, end.Add(-1))}) {
		if _, err := store.Scan(file, 0, within); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	sessions, _ := os.ReadDir(dirs.Sessions())
	for _, entry := range sessions {
		if info, err := entry.Info(); err == nil && !info.ModTime().Before(start) {
			for _, r := range (Session{dirs, filepath.Join(dirs.Sessions(), entry.Name())}).open() {
				within(r)
			}
		}
	}
	return nil
}

// Sum adds up the day that holds t: in all, by worker and by hour.
func Sum(dirs store.Dirs, t time.Time) (models.Day, error) {
	day := models.Day{Date: t.Format(time.DateOnly), Workers: []models.WorkerTally{}}
	rows := map[[2]string]int{}
	err := Each(dirs, t, func(r models.Record) {
		who := [2]string{r.Repo, r.Worker}
		if _, ok := rows[who]; !ok {
			rows[who], day.Workers = len(day.Workers), append(day.Workers, models.WorkerTally{Worker: r.Worker, Repo: r.Repo})
		}
		count(&day.Total, r)
		count(&day.Workers[rows[who]].Tally, r)
		count(&day.Hours[r.Time.In(t.Location()).Hour()], r)
	})
	slices.SortFunc(day.Workers, func(a, b models.WorkerTally) int {
		return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Worker, b.Worker), strings.Compare(a.Repo, b.Repo))
	})
	return day, err
}

func count(t *models.Tally, r models.Record) {
	if r.Usage != nil {
		t.Turns++
		t.Tokens += r.Input + r.Output + r.CacheRead + r.CacheWrite
	}
	if r.CallRecord == nil {
		return
	}
	t.Calls++
	t.WaitedMs += r.WaitedMs
	if r.Approval != "" {
		t.Asks++
	}
	switch r.Outcome {
	case models.OutcomeError:
		t.Errors++
	case models.OutcomeBlocked:
		t.Blocks++
	}
}
