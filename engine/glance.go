package engine

import (
	"time"

	"jig/engine/worker"
	"jig/models"
)

// Glance lists every repository's workers as their logs have them, whoever
// needs a person first. It starts no program, and needs no engine to be running.
// An error comes beside the workers that could be read.
func (e *Engine) Glance() ([]models.Worker, error) {
	logs, err := worker.NewRoster(e.dirs).Refresh()
	silence := e.silences()
	var all []models.Worker
	for _, l := range logs {
		if l.WithdrawDead(); l.Origin != nil {
			all = append(all, l.Worker(time.Now(), silence(l.Origin.Repo)))
		}
	}
	worker.Arrange(all)
	return all, err
}

// Removed lists the workers that can be restored, by name and repository only.
func (e *Engine) Removed() (all []models.Worker) {
	rescues, _ := e.workers.Trees.Rescues()
	seen := map[string]bool{}
	for _, r := range rescues {
		if id := worker.ID(r.Tree.Repo, r.Name); !seen[id] {
			seen[id], all = true, append(all, models.Worker{ID: id, Origin: models.Origin{Name: r.Name, Repo: r.Tree.Repo}})
		}
	}
	worker.Arrange(all)
	return all
}

// Names returns what a person here can call each of the workers: REPO/NAME,
// after the bare name if Find would take that for no other.
func (e *Engine) Names(all []models.Worker, reach Reach) [][]string {
	here, namesakes := e.Here().GitDir, map[string]int{}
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

// PluginNames lists the installed plugins without opening them.
func (e *Engine) PluginNames() []string { return e.plugins().Names() }
