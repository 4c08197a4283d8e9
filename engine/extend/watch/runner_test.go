package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestPollsKeepTheirIntervalAndEndAtTheDeadline(t *testing.T) {
	onStage(t, func(s *stage) {
		id := s.add(models.NewWatch{TimeoutMinutes: 25, StallMinutes: 10})
		s.until(8)
		s.answers(Report{Next: time.Hour})
		s.until(3000)
		want(s, "polls", &s.polls, []int{2, 7, 12, 612, 1212, 1500})
		want(s, "news", &s.news, []string{"612:watch_stalled", "1500:watch_done"})
		if w := s.get(id); w.Outcome != models.WatchTimedOut || w.Late {
			s.Fatalf("%+v", w)
		}
	})
}

func TestAWatchThatChangesHasNotStalledAndItsLastPollCounts(t *testing.T) {
	onStage(t, func(s *stage) {
		s.answer = func(_ context.Context, p Probe) (Report, error) {
			if p.Last {
				return succeeded("just in time"), nil
			}
			return Report{State: fmt.Appendf(nil, `{"at": %d}`, s.second()), Next: 50 * time.Second}, nil
		}
		id := s.add(models.NewWatch{TimeoutMinutes: 5, StallMinutes: 1})
		s.until(400)
		want(s, "news", &s.news, []string{"300:watch_done"})
		want(s, "outcome", new(s.get(id).Outcome), models.WatchSucceeded)
	})
}

func TestThreeFailuresInARowPauseUntilASessionStarts(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Idle, s.began)
		s.answer = func(context.Context, Probe) (Report, error) {
			if s.second() == 17 {
				return Report{}, nil
			}
			return Report{}, errors.New("it broke")
		}
		id := s.add(models.NewWatch{Worker: "api"})
		s.until(100)
		want(s, "polls", &s.polls, []int{2, 7, 17, 22, 27, 37})
		want(s, "news", &s.news, []string{"37:watch_paused"})
		want(s, "it is awaited", new(s.runner.Awaits("api")), false)
		s.answers(succeeded("mended"))
		s.worker(models.Idle, time.Now())
		s.until(200)
		s.heard([]string{"is paused", "it broke", "mended"}, "38:is paused+it broke", "101:mended")
		want(s, "status", new(s.get(id).Status), models.WatchFinished)
	})
}

func TestAPollThatHangsOrPanicsIsAFailureAndOthersAreBounded(t *testing.T) {
	onStage(t, func(s *stage) {
		s.answer = func(ctx context.Context, p Probe) (Report, error) {
			if p.Watch.Title == "panics" {
				panic("oops")
			}
			<-ctx.Done()
			return Report{}, nil
		}
		ids := []string{s.add(models.NewWatch{Title: "panics"})}
		s.until(0.5)
		for range pollsAtOnce + 2 {
			ids = append(ids, s.add(models.NewWatch{}))
		}
		s.until(61)
		want(s, "polls", &s.polls, slices.Repeat([]int{2}, 1+pollsAtOnce))
		want(s, "the problem", new(s.get(ids[0]).Problem), "internal failure: oops")
		s.until(63)
		late := slices.DeleteFunc(ids, func(id string) bool { return s.get(id).Problem != "the poll took over 1m" })
		want(s, "those that took too long", new(len(late)), pollsAtOnce)
	})
}

func TestStopAndPollNowAreNotUndoneByAPollUnderWay(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Idle, s.began)
		s.answer = func(_ context.Context, p Probe) (Report, error) {
			time.Sleep(3 * time.Second)
			if p.Watch.Title == "stopped" {
				return succeeded("too late"), nil
			}
			return Report{Next: time.Minute}, nil
		}
		stopped, urged := s.add(models.NewWatch{Title: "stopped", Worker: "api"}), s.add(models.NewWatch{})
		s.until(3)
		testkit.Must(s, s.store.Do(s.Context(), stopped, Stop)) // and the runner does not hear of it
		s.do(urged, PollNow)
		s.until(60)
		want(s, "polls", &s.polls, []int{2, 2, 5})
		want(s, "outcome", new(s.get(stopped).Outcome), models.WatchStopped)
		s.heard(nil)
	})
}

func TestAfterSleepOrARestartEachIsPolledOnceAndSaysSo(t *testing.T) {
	onStage(t, func(s *stage) {
		slept := s.add(models.NewWatch{})
		s.until(3)
		s.answers(succeeded("done"))
		s.runner.locked(func() { s.runner.slept = 20 * time.Minute })
		s.until(10)
		s.stop()
		missed := s.add(models.NewWatch{TimeoutMinutes: 1})
		s.until(500)
		s.start()
		s.until(600)
		want(s, "polls", new(len(s.polls)), 3)
		for _, id := range []string{slept, missed} {
			if w := s.get(id); !w.Late || w.Outcome != models.WatchSucceeded {
				s.Fatalf("%+v", w)
			}
		}
	})
}

func TestADenialEndsAWatchUnpolled(t *testing.T) {
	onStage(t, func(s *stage) {
		id := s.add(models.NewWatch{})
		s.until(3)
		s.set(func() { s.denial = fmt.Errorf("%w: a rule", ErrDenied) })
		s.until(60)
		want(s, "polls", &s.polls, []int{2})
		want(s, "outcome", new(s.get(id).Outcome), models.WatchDenied)
	})
}

func TestStoredWatchesOpenAndDamagedOnesAreLeft(t *testing.T) {
	onStage(t, func(s *stage) {
		s.stop()
		testkit.Must(s, os.CopyFS(s.store.dir(), os.DirFS("testdata/v1")))
		for id, text := range map[string]string{"11111111": "{", "22222222": `{"v":2}`, "33333333": "null"} {
			testkit.Write(s, s.store.file(id), text)
		}
		s.answers(succeeded("done"))
		s.start()
		done := s.add(models.NewWatch{})
		s.until(10)
		all, err := s.store.List(Kinds{s})
		if w := all[0]; len(all) != 2 || w.Status != models.WatchWaiting || w.Consent.Session != "s-1" || !w.Polled.Equal(time.Date(2000, 1, 1, 0, 0, 2, 0, time.UTC)) {
			s.Fatalf("%+v", all)
		}
		want(s, "trouble", &s.trouble, err.Error())
		want(s, "the damaged", new(strings.Count(err.Error(), ".json")), 3)

		s.until(25 * 3600)
		all, _ = s.store.List(Kinds{s})
		want(s, "those listed after a day", new(len(all)), 1)
		s.stop()
		s.until(8 * 24 * 3600)
		s.start()
		s.until(8*24*3600 + 1)
		if _, err := s.store.Get(done); !errors.Is(err, ErrUnknown) {
			s.Fatalf("a week on, it is still there: %v", err)
		}
		want(s, "a damaged file", new(testkit.Read(s, s.store.file("11111111"))), "{")
		want(s, "polls", &s.polls, []int{2})
	})
}

func TestFollowNoticesChangesEvenAfterItsFolderIsDeleted(t *testing.T) {
	store := &Store{State: t.TempDir()}
	changes := store.Follow(t.Context())
	await := func(want string) {
		for timeout := time.After(time.Minute); ; {
			select {
			case id := <-changes:
				if id == want {
					return
				}
			case <-timeout:
				t.Fatalf("no notice of %q", want)
			}
		}
	}
	w, err := store.Add(models.Watch{})
	testkit.Must(t, err)
	await(w.ID)
	testkit.Must(t, os.RemoveAll(store.dir()))
	await("")
}
