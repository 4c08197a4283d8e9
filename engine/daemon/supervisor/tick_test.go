package supervisor_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/forge"
	"jig/engine/work/worker"
	"jig/models"
)

func merge(pr *models.PullRequest) { pr.State = models.PullMerged }

func TestAFailedLookupIsNeverTakenForAnAnswer(t *testing.T) {
	simulate(t, "", func(w *world) {
		none, merged := w.idle("none"), w.add(models.Origin{Name: "merged"}, models.EventCall)
		w.pull("merged", merge)
		w.pass(time.Minute)
		w.set(func() { w.faults["github shop"] = errors.New("rate limit") })
		w.log(merged, models.EventIdle)
		w.pass(59 * time.Minute)
		w.expect("0 pr_merged merged")
		if a, b := w.worker(none), w.worker(merged); a.Health() != "?" || b.Health() != "?" || b.Pull == nil {
			t.Errorf("got %+v and %+v", a, b)
		}

		w.set(func() { w.faults = nil })
		w.pass(time.Minute)
		slices.Sort(w.done)
		w.expect("60.5 nudge none idle", "60.5 remove merged, force false")
	})
}

func TestCleanupWaitsForWhateverHoldsItBack(t *testing.T) {
	simulate(t, "", func(w *world) {
		api := w.add(models.Origin{Name: "api"}, models.EventCall)
		w.idle("closed")
		w.pull("api", merge)
		w.pull("closed", func(pr *models.PullRequest) { pr.State = models.PullClosed })
		note := func(want string) {
			t.Helper()
			if got := w.worker(api); got.State != models.Merged || !strings.Contains(got.Note, want) {
				t.Fatalf("want %q, got %s: %q", want, got.State, got.Note)
			}
		}
		w.pass(time.Minute)
		note("its agent is busy")

		w.set(func() { w.faults = map[string]error{"in use": errors.New("yes")} })
		w.log(api, models.EventIdle)
		w.pass(time.Minute)
		note("someone is using")

		w.set(func() { w.faults = map[string]error{"remove": &models.UnsavedError{Work: []string{"a later commit"}}} })
		w.pass(10 * time.Minute)
		note("a later commit")
		w.expect("0 pr_merged api", "0 pr_closed closed", "3.5 remove api, force false", "7.5 remove api, force false")
	})
}

func TestAWorkerThatAPersonRestoredIsLeftAlone(t *testing.T) {
	simulate(t, "[github]\nauto_cleanup_closed = true\n", func(w *world) {
		w.add(models.Origin{Name: "restored"}, models.EventRestored)
		w.idle("z")
		w.pull("restored", merge)
		w.pull("z", func(pr *models.PullRequest) { pr.State = models.PullClosed })
		w.pass(time.Hour)
		w.expect("0 pr_merged restored", "0 pr_closed z", "0 remove z, force false")
	})
}

func TestWhatHangsIsFlaggedAndStopsNothingElse(t *testing.T) {
	simulate(t, "[health]\nmax = 1\n", func(w *world) {
		w.idle("api")
		w.add(models.Origin{Name: "stuck", Repo: w.repo("blog")})
		w.add(models.Origin{Name: "any", Repo: w.repo("wiki")}, models.EventIdle)
		w.faults = map[string]error{"fetch shop": errHang, "github blog": errHang, "github wiki": errors.New("panic")}
		w.pass(9 * time.Minute)
		slices.Sort(w.done)
		w.expect("5 nudge api idle", "5 nudge stuck stuck")
		if status := w.Status(w.began); !status.Healthy() {
			t.Errorf("after 9 minutes: %+v", status)
		}
		w.pass(2 * time.Minute)
		status := w.Status(w.began)
		sync, github := status.Actors[1], status.Actors[2]
		if status.State != models.DaemonRunning || status.Healthy() || !sync.Hung || sync.BusyWith != "shop" ||
			!slices.Equal(github.Errors, []string{"wiki: internal failure: boom"}) {
			t.Errorf("after 11 minutes: %+v", status)
		}
		w.halt()
		time.Sleep(2 * time.Minute)
		if got := w.Status(w.began).State; got != models.DaemonStalled {
			t.Errorf("with no ticks: %s", got)
		}
	})
}

func TestAFailureIsToldOnce(t *testing.T) {
	simulate(t, "", func(w *world) {
		w.add(models.Origin{Name: "a"}, models.EventFailed)
		testkit.Must(t, w.idle("b").Append(models.Event{Type: models.EventExited, Code: 1}))
		testkit.Must(t, w.idle("c").Append(models.Event{Type: models.EventExited, Code: 129, Text: "stopped"}))
		w.pass(time.Minute)
		w.halt()
		w.pass(time.Minute)
		w.expect("0 worker_failed a", "0 worker_failed b")
	})
}

const autoSpawn = "[issues]\nauto_spawn_labels = []\n[spawn]\nmax_concurrent_workers = 2\n"

func TestReadyIssuesSpawnByPriorityUpToTheLimitAndEachOnce(t *testing.T) {
	simulate(t, autoSpawn, func(w *world) {
		w.issues = []models.Issue{
			{Key: "none", Planned: true}, {Key: "low", Planned: true, Priority: 4}, {Key: "urgent", Planned: true, Priority: 1},
			{Key: "blocked", Planned: true, Priority: 1, Blocked: true}, {Key: "idea", Priority: 1},
		}
		w.pass(time.Minute)
		w.halt()
		w.pass(time.Minute)
		w.expect("0 spawn urgent", "0 spawn low")

		w.halt()
		for _, name := range []string{"urgent", "low"} {
			_, err := w.Remove(t.Context(), worker.ID(w.shop, name), false)
			testkit.Must(t, err)
		}
		w.pass(time.Hour)
		w.expect("2 remove urgent, force false", "2 remove low, force false", "2 spawn none")
	})
}

func TestASpawnThatFailsIsToldOnceAndTriedAgainLater(t *testing.T) {
	simulate(t, autoSpawn, func(w *world) {
		w.issues = []models.Issue{{Key: "a", Planned: true}, {Key: "b", Planned: true}, {Key: "c", Planned: true}}
		w.faults["spawn"] = errors.New("no agent")
		w.pass(6 * time.Minute)
		w.set(func() { w.faults = nil })
		w.pass(time.Hour)
		w.expect("0 spawn a", "0 worker_failed ", "5 spawn b", "15 spawn a", "15 spawn c")
	})
}

func TestNothingSpawnsFromAListThatMayNotBeWhole(t *testing.T) {
	simulate(t, autoSpawn, func(w *world) {
		w.issues, w.faults["list"] = []models.Issue{{Key: "a", Planned: true}}, errors.New("partial")
		w.pass(time.Hour)
		w.expect()
	})
}

func TestARepositoryStartsAgentsByItselfOnlyOnceTrustedAndWhileItsConfigIsSound(t *testing.T) {
	simulate(t, "", func(w *world) {
		file := filepath.Join(w.shop.Checkout, config.RepoFile)
		testkit.Write(t, file, autoSpawn)
		w.issues = []models.Issue{{Key: "a", Planned: true}}
		w.pass(time.Minute)
		w.expect()
		if errs := w.Status(w.began).Actors[3].Errors; len(errs) != 1 || !strings.Contains(errs[0], "jig trust") {
			t.Errorf("got %q", errs)
		}
		testkit.Must(t, w.dirs.Trust(w.shop, w.config(w.shop.Checkout).Programs[0]))
		testkit.Write(t, file, autoSpawn+"[helth]\n")
		w.pass(time.Minute)
		testkit.Write(t, file, autoSpawn)
		w.pass(time.Minute)
		w.expect("2.5 spawn a")
	})
}

func TestAnIssueThatTwoRepositoriesListIsNotSpawnedTwice(t *testing.T) {
	for provider, want := range map[string][]string{"github": {"0 spawn a"}, "linear": nil} {
		simulate(t, "[issues]\nauto_spawn_labels = []\nprovider = '"+provider+"'\n", func(w *world) {
			testkit.Must(t, w.dirs.Track(w.repo("clone")))
			w.issues = []models.Issue{{Key: "a", URL: "https://example.com/a", Planned: true}}
			w.pass(time.Hour)
			w.expect(want...)
		})
	}
}

func TestAnotherForgeIsNeitherADoubtNorProofOfNoPullRequest(t *testing.T) {
	simulate(t, "", func(w *world) {
		none, known := w.idle("none"), w.idle("known")
		w.pull("known", func(pr *models.PullRequest) { pr.State = models.PullClosed })
		w.pass(time.Minute)
		w.set(func() { w.faults["github shop"] = forge.ErrNotGitHub })
		w.pass(time.Hour)
		w.expect("0 pr_closed known")
		if a, b := w.worker(none), w.worker(known); a.Health() != "-" || b.Health() != "?" || b.State != models.Closed {
			t.Errorf("got %+v and %+v", a, b)
		}
	})
}

func TestVersion1RepositoriesAndIssuesAreRemembered(t *testing.T) {
	dirs, shop := store.Dirs{State: "testdata/v1"}, models.Repo{GitDir: "/src/shop/.git", Checkout: "/src/shop", Name: "shop"}
	repos, _ := dirs.Tracked()
	if keys, err := dirs.Spawned(shop); err != nil || !slices.Equal(repos, []models.Repo{shop}) || !slices.Equal(keys, []string{"#42"}) {
		t.Errorf("got %v, %q, %v", repos, keys, err)
	}
}
