package engine

import (
	"cmp"
	"errors"
	"fmt"

	"jig/engine/recall"
	"jig/models"
)

// typedHits is how many hits the pane shows. The configured limits are there to
// spare an agent's context.
const typedHits = 20

// Recall searches earlier tickets as w would, which may be no worker. With auto
// it gives only what would be sent unasked. It also names the pages passed over.
func (e *Engine) Recall(w models.Worker, text string, auto bool) (hits []models.Hit, faults []string, err error) {
	folder, memory := e.tickets(cmp.Or(w.Repo.Checkout, e.Here().Checkout))
	active, _ := e.ActiveTicket(w) // without it, the worker's own ticket is one more hit
	query := recall.Query{Text: text, Active: active, Auto: auto, Config: memory}
	if !memory.Recall.Enabled {
		hits, err = recall.Find(string(folder), query)
		return hits, nil, err
	}
	index, err := recall.Open(string(folder))
	if err != nil {
		return nil, nil, err
	}
	for _, f := range index.Faults() {
		faults = append(faults, fmt.Sprintf("%s/%s was passed over: %s", f.Key, f.File, f.Reason))
	}
	hits, err = index.Search(query)
	return hits, faults, err
}

// TicketQuery returns the notes and evidence of a worker's ticket, to recall by.
func (e *Engine) TicketQuery(w models.Worker) (string, error) {
	key, err := e.ActiveTicket(w)
	if err != nil {
		return "", err
	}
	if key == "" {
		return "", errors.New("no ticket is active here; give the text to search by, or name a worker with --worker")
	}
	t, err := e.openTicket(key)
	if err != nil {
		return "", err
	}
	return t.Query()
}

// Searcher returns a search of the tickets as they are at its first use, so
// that a keystroke reads only its hits.
func (e *Engine) Searcher() models.Searcher {
	var index *recall.Index
	query := recall.Query{Prefix: true}
	return func(text string) (_ []models.Hit, err error) {
		if index == nil {
			folder, memory := e.ticketsHere()
			if !memory.Recall.Enabled {
				return nil, recall.ErrOff
			}
			memory.Recall.Max, memory.Recall.MaxNotes = typedHits, typedHits
			if index, err = recall.Open(string(folder)); err != nil {
				return nil, err
			}
			query.Config = memory
		}
		query.Text = text
		return index.Search(query)
	}
}
