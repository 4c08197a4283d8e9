package hosts

import (
	"context"
	"errors"
	"slices"

	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// List looks once at the workers here, or at all. An error comes beside those that could be read.
func (ws *Workers) List(ctx context.Context, all bool) ([]models.Worker, error) {
	surveyed := make(chan []seen, 1)
	go func() { surveyed <- ws.Hosts.survey(ctx, false) }()
	workers, err := ws.Workers.List(ctx, all)
	here := ws.Repos.Here().GitDir
	for _, host := range <-surveyed {
		rows := slices.DeleteFunc(host.rows(), func(w models.Worker) bool { return !all && here != "" && w.Repo.GitDir != here })
		if workers = append(workers, rows...); host.Problem != "" && len(rows) > 0 {
			err = errors.Join(err, errors.New(host.Problem))
		}
	}
	worker.Arrange(workers)
	return workers, err
}

// Glance lists every worker as it was last logged or seen. It starts no program.
func (ws *Workers) Glance() ([]models.Worker, error) {
	workers, err := ws.Workers.Glance()
	workers = append(workers, ws.Hosts.Known()...)
	worker.Arrange(workers)
	return workers, err
}

// Where lists the workers that are wanted, of this repository or of all, and counts those that it leaves out.
func (ws *Workers) Where(all bool, wanted func(models.Worker) bool) (found []models.Worker, elsewhere int, err error) {
	found, elsewhere, err = ws.Workers.Where(all, wanted)
	here := ws.Repos.Here().GitDir
	for _, host := range ws.Hosts.survey(context.Background(), false) {
		for _, w := range host.rows() {
			switch {
			case !wanted(w):
			case all || here == "" || w.Repo.GitDir == here:
				found = append(found, w)
			default:
				elsewhere++
			}
		}
	}
	worker.Arrange(found)
	return found, elsewhere, err
}

// Find returns the worker that NAME, REPO/NAME or HOST:NAME means. It asks the hosts only for a name that it does not know.
func (ws *Workers) Find(text string, reach work.Reach) (models.Worker, error) {
	w, err := ws.Workers.Find(text, reach)
	if !errors.As(err, new(work.NoWorkerError)) {
		return w, err
	}
	var fresh []models.Worker
	for _, host := range ws.Hosts.survey(context.Background(), true) {
		fresh = append(fresh, host.rows()...)
	}
	return ws.FindAmong(fresh, text, reach)
}

// FindSaved is Find for a worker that may have been removed here.
func (ws *Workers) FindSaved(text string, reach work.Reach) (models.Worker, error) {
	if w, err := ws.Workers.FindSaved(text, reach); err == nil {
		return w, nil
	}
	return ws.Find(text, reach)
}

// Siblings returns the workers that were spawned together with one, itself included, the oldest first.
func (ws *Workers) Siblings(w models.Worker) ([]models.Worker, error) {
	if w.Host == "" || w.Group == "" {
		return ws.Workers.Siblings(w)
	}
	ctx, cancel := context.WithTimeout(context.Background(), callPatience)
	defer cancel()
	host, err := ws.Hosts.look(ctx, w.Host)
	all := slices.DeleteFunc(host.Rows, func(other models.Worker) bool { return other.Group != w.Group })
	slices.SortFunc(all, func(a, b models.Worker) int { return a.Created.Compare(b.Created) })
	return all, err
}
