package work

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// Reach says how far a bare name is looked for.
type Reach bool

// Commands that end or delete stay in this repository. Otherwise one that was
// repeated would go on to a namesake elsewhere.
const (
	ThisRepository Reach = false
	AnyRepository  Reach = true
)

// Find returns the worker that NAME or REPO/NAME means.
func (ws *Workers) Find(text string, reach Reach) (models.Worker, error) {
	return ws.FindAmong(ws.Elsewhere(), text, reach)
}

// FindAmong is Find, given the workers on other hosts.
func (ws *Workers) FindAmong(elsewhere []models.Worker, text string, reach Reach) (models.Worker, error) {
	here := ws.Repos.Here() // first, since that finds a repository which has moved here
	all, name := append(worker.Origins(ws.Dirs), elsewhere...), text
	if host, own := models.SplitHost(text); host != "" {
		all, name = slices.DeleteFunc(all, func(w models.Worker) bool { return w.Host != host }), own
	}
	w, found, err := pick(all, name, here, reach)
	if err == nil && !found {
		err = NoWorkerError(text)
	}
	return w, err
}

// NoWorkerError is a name that no worker has.
type NoWorkerError string

func (e NoWorkerError) Error() string {
	return "there is no worker " + string(e) + "; `jig ps -g` lists them"
}

// Restore brings back the worker of that name that was removed last, or with
// older, the one that many removals before it.
func (ws *Workers) Restore(ctx context.Context, text string, older int) (models.Worker, error) {
	removed, byWorker, err := ws.removals()
	w, found, ambiguous := pick(removed, text, ws.Repos.Here(), AnyRepository)
	switch {
	case ambiguous != nil:
		return w, ambiguous
	case !found && err != nil:
		return w, err
	case !found:
		return w, fmt.Errorf("no worker %s was removed in the last 30 days; check the name", text)
	case older >= len(byWorker[w.ID]):
		return w, fmt.Errorf("no removal of %s is that old; --older can be at most %d", text, len(byWorker[w.ID])-1)
	}
	log, err := ws.Manager.Restore(ctx, byWorker[w.ID][older])
	if err != nil {
		return w, err
	}
	return log.Worker(time.Now(), ws.Settings.Silence(w.Repo)), nil
}

// Removed lists the workers that can be restored, by name and repository only.
func (ws *Workers) Removed() []models.Worker {
	removed, _, _ := ws.removals()
	worker.Arrange(removed)
	return removed
}

// removals lists each removed worker once, and by its id what each removal saved, the last first.
func (ws *Workers) removals() (removed []models.Worker, byWorker map[string][]worktree.Rescue, err error) {
	rescues, err := ws.Manager.Trees.Rescues()
	byWorker = map[string][]worktree.Rescue{}
	for _, r := range rescues {
		id := worker.ID(r.Tree.Repo, r.Name)
		if byWorker[id] = append(byWorker[id], r); len(byWorker[id]) == 1 {
			removed = append(removed, models.Worker{ID: id, Origin: models.Origin{Name: r.Name, Repo: r.Tree.Repo}})
		}
	}
	return removed, byWorker, err
}

// pick prefers a whole name here, since a name may hold a slash, then REPO/NAME.
func pick(all []models.Worker, text string, here models.Repo, reach Reach) (w models.Worker, found bool, err error) {
	worker.Arrange(all)
	matching := func(match func(models.Worker) bool) []models.Worker {
		return slices.DeleteFunc(slices.Clone(all), func(w models.Worker) bool { return !match(w) })
	}
	matches := matching(func(w models.Worker) bool { return w.Name == text && w.Repo.GitDir == here.GitDir })
	if len(matches) == 0 {
		matches = matching(func(w models.Worker) bool { return worker.Named(text, w.Repo, w.Name) })
	}
	// No host can take a name over from a worker on this machine.
	if own := slices.DeleteFunc(slices.Clone(matches), func(w models.Worker) bool { return w.Host != "" }); len(own) > 0 {
		matches = own
	}
	inReach := true
	if len(matches) == 0 {
		matches, inReach = matching(func(w models.Worker) bool { return w.Name == text }), reach == AnyRepository || here.GitDir == ""
	}
	var names []string
	for _, w := range matches {
		names = append(names, proc.Quote(models.OnHost(w.Host, w.RepoLabel+"/"+w.Name)))
	}
	switch {
	case len(matches) == 0:
		return w, false, nil
	case !inReach:
		return w, false, fmt.Errorf("%s has no worker %s; for the one elsewhere, say %s", here.Name, text, strings.Join(names, " or "))
	case len(matches) > 1:
		return w, false, fmt.Errorf("%s could mean several workers; say %s", text, strings.Join(names, " or "))
	}
	return matches[0], true, nil
}

// Names returns what a person here can call each of the workers: REPO/NAME,
// after the bare name if Find would take that for no other.
func (ws *Workers) Names(all []models.Worker, reach Reach) [][]string {
	here, namesakes := ws.Repos.Here().GitDir, map[string]int{}
	for _, w := range all {
		namesakes[w.Name]++
	}
	names := make([][]string, len(all))
	for i, w := range all {
		if w.Repo.GitDir == here || namesakes[w.Name] == 1 && (reach == AnyRepository || here == "") {
			names[i] = []string{w.Name}
		}
		names[i] = append(names[i], w.RepoLabel+"/"+w.Name)
	}
	return names
}

// FindOrHere returns the worker of that name or, with no name, Repos.WorkerHere.
// A worker can name only itself.
func (ws *Workers) FindOrHere(name string) (models.Worker, error) {
	if name == "" {
		return ws.Repos.WorkerHere(), nil
	}
	w, err := ws.Find(name, AnyRepository)
	if err == nil && w.ID != os.Getenv(worker.EnvID) {
		err = person.Only(ws.Dirs)
	}
	return w, err
}
