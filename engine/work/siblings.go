package work

import (
	"slices"

	"jig/models"
)

// Siblings returns the workers that were spawned together with one, itself
// included, the oldest first. An error comes beside those that could be read.
func (ws *Workers) Siblings(w models.Worker) ([]models.Worker, error) {
	if w.Group == "" {
		return []models.Worker{w}, nil
	}
	all, _, err := ws.Where(true, func(other models.Worker) bool { return other.Group == w.Group })
	slices.SortFunc(all, func(a, b models.Worker) int { return a.Created.Compare(b.Created) })
	return all, err
}
