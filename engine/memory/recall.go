package memory

import (
	"cmp"
	"errors"
	"fmt"

	"jig/engine/memory/recall"
	"jig/models"
)

// typedHits is how many hits the pane shows. The configured limits are there to
// spare an agent's context.
const typedHits = 20

// Recall searches earlier tickets as w would, which may be no worker. With auto
// it gives only what would be sent unasked. It also names the pages passed over.
func (ts *Tickets) Recall(w models.Worker, text string, auto bool) (hits []models.Hit, faults []string, err error) {
	if host, _ := models.SplitHost(w.Repo.Checkout); host != "" { // a repository that only its host has
		w.Repo = models.Repo{}
	}
	tickets := ts.in(cmp.Or(w.Repo.Checkout, ts.Repos.Here().Checkout))
	active, _ := ts.Active(w) // without it, the worker's own ticket is one more hit
	hits, passed, err := recall.Find(tickets.Folder, tickets.Redact, recall.Query{Text: text, Active: active, Auto: auto, Config: tickets.Memory})
	for _, f := range passed {
		faults = append(faults, fmt.Sprintf("%s/%s was passed over: %s", f.Key, f.File, f.Reason))
	}
	return hits, faults, err
}

// Query returns the notes and evidence of a worker's ticket, to recall by.
func (ts *Tickets) Query(w models.Worker) (string, error) {
	key, err := ts.Active(w)
	if err != nil {
		return "", err
	}
	if key == "" {
		return "", errors.New("no ticket is active here; give the text to search by, or name a worker with --worker")
	}
	t, err := ts.open(key)
	if err != nil {
		return "", err
	}
	return t.Query()
}

// Searcher returns a search of the tickets as they are at its first use, so
// that a keystroke reads only its hits.
func (ts *Tickets) Searcher() models.Searcher {
	var index *recall.Index
	query := recall.Query{Prefix: true}
	return func(text string) (_ []models.Hit, err error) {
		if index == nil {
			tickets := ts.here()
			if query.Config = tickets.Memory; !query.Config.Recall.Enabled {
				return nil, recall.ErrOff
			}
			query.Config.Recall.Max, query.Config.Recall.MaxNotes = typedHits, typedHits
			if index, err = recall.Open(tickets.Folder, tickets.Redact); err != nil {
				return nil, err
			}
		}
		query.Text = text
		return index.Search(query)
	}
}
