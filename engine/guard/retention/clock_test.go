package retention

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/checkpoint"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const day = 24 * time.Hour

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestWorkLastsItsDaysHoweverFarAndLongTheClockIsAhead(t *testing.T) {
	for seed := range uint64(12) {
		random, dirs := rand.New(rand.NewPCG(seed, 0)), store.Dirs{State: t.TempDir()}
		between := func(least, most time.Duration) time.Duration {
			return least + time.Duration(random.Int64N(int64(most-least)))
		}
		jumps, ahead := start.Add(between(day, 50*day)), between(time.Hour, []time.Duration{5 * day, 4000 * day}[seed%2])
		mended := jumps.Add(between(day, 80*day))
		saved := map[time.Time]time.Time{} // what the clock said, by the true time
		for now := start; now.Before(start.Add(120 * day)); now = now.Add(between(6*time.Hour, 3*day)) {
			said := now
			if now.After(jumps) && now.Before(mended) {
				said = now.Add(ahead)
			}
			_, then := readClock(dirs, said)
			saved[now] = said
			for at, stamp := range saved {
				if then.Sub(stamp) > checkpoint.Retention {
					delete(saved, at)
					if now.Sub(at) < checkpoint.Retention {
						t.Fatalf("seed %d: work expired after %s", seed, now.Sub(at))
					}
				}
			}
		}
		if _, kept := saved[start]; kept {
			t.Errorf("seed %d: nothing ever expired", seed)
		}
	}
}

func TestASteadyClockIsBelievedAndADamagedRecordIsNot(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	file := filepath.Join(dirs.State, "clock.json")
	testkit.Write(t, file, `{"v":1,"readings":["2026-01-01T00:00:00Z"]}`) // as it was released
	for n := 1; n <= 33; n++ {
		now := start.AddDate(0, 0, n)
		believed, forWork := readClock(dirs, now)
		if !believed.Equal(now) || forWork.IsZero() != (n < 32) || n >= 32 && now.Sub(forWork) != 2*day {
			t.Fatalf("on day %d it is %s, and for work %s", n, believed, forWork)
		}
	}
	testkit.Write(t, file, "{")
	_, forWork := readClock(dirs, start.AddDate(0, 0, 34))
	testkit.Equal(t, "whether nothing expires", forWork.IsZero(), true)
}
