package supervisor_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"jig/config"
	"jig/engine/daemon/supervisor"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/forge"
	"jig/engine/work/issues"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

// world stands in for GitHub, git and terminals, on synctest's clock. Workers'
// logs, locks and config are real.
type world struct {
	issues.Provider
	t    *testing.T
	dirs store.Dirs
	shop models.Repo
	*supervisor.Supervisor
	stop func()

	mu sync.Mutex
	// done holds what was done, as "minute what".
	done   []string
	began  time.Time
	pulls  map[string]models.PullRequest
	issues []models.Issue
	// faults holds the error that each kind of action gets; errHang makes it hang.
	faults map[string]error
	// owed is the ticket that every worker owes a card for.
	owed    string
	writing bool
}

var errHang = fmt.Errorf("hang")

func simulate(t *testing.T, settings string, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, dirs: store.Dirs{State: t.TempDir(), Config: t.TempDir()}, began: time.Now(), pulls: map[string]models.PullRequest{}, faults: map[string]error{}}
		w.shop = w.repo("shop")
		testkit.Write(t, filepath.Join(w.dirs.Config, config.UserTOML), settings)
		testkit.Must(t, w.dirs.Track(w.shop))
		defer w.halt()
		test(w)
	})
}

func (w *world) repo(name string) models.Repo {
	dir := filepath.Join(testkit.Dir(w.t), name)
	testkit.Must(w.t, store.MakeDir(dir))
	return store.RepoAt(dir, dir)
}

// pass lets time go by with the supervisor running.
func (w *world) pass(d time.Duration) {
	if w.stop == nil {
		w.Supervisor = &supervisor.Supervisor{
			Dirs: w.dirs, Log: slog.New(slog.DiscardHandler), Workers: w, Remotes: w, Tickets: w,
			Config: w.config, Issues: w.provider, Prune: func(context.Context) error { return nil }, Notify: w.notify,
		}
		ctx, cancel := context.WithCancel(w.t.Context())
		var running sync.WaitGroup
		running.Go(func() { w.Run(ctx) })
		w.stop = func() { cancel(); running.Wait() }
	}
	time.Sleep(d)
	synctest.Wait()
}

// halt ends the supervisor, and with it all that it has in memory.
func (w *world) halt() {
	if w.stop != nil {
		w.stop()
	}
	w.stop = nil
}

func (w *world) expect(want ...string) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.done, want) {
		w.t.Fatalf("got\n  %s\nwant\n  %s", strings.Join(w.done, "\n  "), strings.Join(want, "\n  "))
	}
	w.done = nil
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) did(format string, args ...any) {
	w.set(func() {
		w.done = append(w.done, fmt.Sprintf("%g ", time.Since(w.began).Minutes())+fmt.Sprintf(format, args...))
	})
}

func (w *world) fault(ctx context.Context, action string) (err error) {
	if w.set(func() { err = w.faults[action] }); err == errHang { //nolint:errorlint // it is never wrapped
		<-ctx.Done()
	}
	return err
}

// add makes a live worker that has had its prompt, and then these events.
func (w *world) add(origin models.Origin, events ...models.EventType) worker.Folder {
	origin.Branch, origin.Agent = origin.Name, "some"
	if origin.Repo.Name == "" {
		origin.Repo = w.shop
	}
	folder := worker.FolderOf(w.dirs, worker.ID(origin.Repo, origin.Name))
	testkit.Must(w.t, store.MakeDir(string(folder)))
	unlock, err := store.Lock(w.t.Context(), filepath.Join(string(folder), "alive.lock"))
	testkit.Must(w.t, err)
	w.t.Cleanup(unlock)
	testkit.Must(w.t, folder.Append(models.Event{Type: models.EventSpawned, Origin: &origin}))
	w.log(folder, append([]models.EventType{models.EventLaunched, models.EventPrompt}, events...)...)
	return folder
}

func (w *world) idle(name string) worker.Folder {
	return w.add(models.Origin{Name: name}, models.EventIdle)
}

func (w *world) log(folder worker.Folder, events ...models.EventType) {
	for _, kind := range events {
		testkit.Must(w.t, folder.Append(models.Event{Type: kind}))
	}
}

func (w *world) worker(folder worker.Folder) models.Worker {
	log := worker.Log{Folder: folder}
	testkit.Must(w.t, log.Refresh())
	return log.Worker(time.Now(), 5*time.Minute)
}

// pull changes a worker's pull request, which starts as a healthy draft.
func (w *world) pull(name string, change func(*models.PullRequest)) {
	w.set(func() {
		pr, ok := w.pulls[name]
		if !ok {
			pr = models.PullRequest{Number: len(w.pulls) + 1, State: models.PullDraft, Checks: models.Healthy, Merges: models.Healthy}
		}
		change(&pr)
		w.pulls[name] = pr
	})
}

func (w *world) config(checkout string) config.Config {
	return config.Load(config.Sources{UserDir: w.dirs.Config, Checkout: checkout})
}

func (w *world) notify(n models.Notification) {
	if n.Event != models.NotifyOpened {
		w.did("%s %s", n.Event, n.Worker)
	}
}

func (w *world) Progress(context.Context, models.Worker) *models.Progress         { return nil }
func (w *world) FetchPull(context.Context, models.Repo, models.PullRequest) error { return nil }
func (w *world) provider(context.Context, models.Repo) (issues.Provider, error)   { return w, nil }
func (w *world) InUse(ctx context.Context, _ string) bool                         { return w.fault(ctx, "in use") != nil }

func (w *world) Fetch(ctx context.Context, repo models.Repo) error {
	return w.fault(ctx, "fetch "+repo.Name)
}

func (w *world) List(ctx context.Context, _ []string) (all []models.Issue, err error) {
	w.set(func() { all = w.issues })
	return all, w.fault(ctx, "list")
}

func (w *world) PullRequests(ctx context.Context, repo models.Repo, branches []forge.Branch) (found []forge.Lookup) {
	err := w.fault(ctx, "github "+repo.Name)
	if err != nil && err.Error() == "panic" {
		panic("boom")
	}
	w.set(func() {
		for _, branch := range branches {
			lookup := forge.Lookup{Err: err}
			if pr, ok := w.pulls[branch.Name]; ok && err == nil {
				lookup.PR = &pr
			}
			found = append(found, lookup)
		}
	})
	return found
}

// Nudge has an idle agent answer at once, and a stalled one only queue it.
func (w *world) Nudge(ctx context.Context, id string, due nudge.Due) error {
	if err := w.fault(ctx, "typing"); err != nil {
		return err
	}
	folder := worker.FolderOf(w.dirs, id)
	testkit.Must(w.t, folder.Append(models.Event{Type: models.EventNudging, Nudge: due.Type, Comments: due.Comments}))
	w.did("nudge %s %s", folder.Origin().Name, strings.Join(append([]string{string(due.Type)}, due.Comments...), " "))
	if err := w.fault(ctx, "enter"); err != nil {
		testkit.Must(w.t, folder.Append(models.Event{Type: models.EventUnheard, Nudge: due.Type}))
		return err
	}
	if w.log(folder, models.EventPrompt); due.Type != models.NudgeStuck {
		w.log(folder, models.EventIdle)
	}
	return folder.Append(models.Event{Type: models.EventNudged, Nudge: due.Type})
}

func (w *world) Remove(ctx context.Context, id string, force bool) (models.Removal, error) {
	folder := worker.FolderOf(w.dirs, id)
	origin := folder.Origin()
	if w.did("remove %s, force %t", origin.Name, force); w.fault(ctx, "remove") != nil {
		return models.Removal{}, w.fault(ctx, "remove")
	}
	testkit.Must(w.t, w.dirs.MarkSpawned(*origin))
	return models.Removal{}, os.RemoveAll(string(folder))
}

func (w *world) Spawn(ctx context.Context, s models.Spawn) (models.Worker, error) {
	if w.did("spawn %s", s.Name); w.fault(ctx, "spawn") != nil {
		return models.Worker{}, w.fault(ctx, "spawn")
	}
	return w.worker(w.add(models.Origin{Name: s.Name, Issue: s.Issue.Key, IssueURL: s.Issue.URL}, models.EventCall)), nil
}
