package watch

import (
	"errors"
	"maps"
	"reflect"

	"jig/models"
)

// notice reads a watch that has changed, and reports whether to plan again. Most
// changes are a job's own, and its end leads to a new plan anyway.
func (r *Runner) notice(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.watches[id]
	if e == nil {
		r.read(id)
		return true
	}
	before := e.Watch
	r.read(id)
	return e.cancel == nil && !reflect.DeepEqual(before, e.Watch)
}

func (r *Runner) read(id string) {
	switch w, err := r.Store.Get(id); {
	case id == "" || err != nil && !errors.Is(err, ErrUnknown) || r.trouble != "" && (err != nil || r.watches[id] == nil):
		r.readAll() // which also reports damaged files
	case err != nil:
		r.drop(id)
	default:
		r.keep(w)
	}
}

func (r *Runner) readAll() {
	all, err := r.Store.All()
	gone := maps.Clone(r.watches)
	for _, w := range all {
		r.keep(w)
		delete(gone, w.ID)
	}
	for id := range gone {
		r.drop(id)
	}
	trouble := ""
	if err != nil {
		trouble = err.Error()
	}
	if trouble != r.trouble {
		r.trouble = trouble
		if err != nil {
			r.Log.Error("a watch cannot be read", "error", err)
		}
		r.Trouble(trouble)
	}
}

func (r *Runner) keep(w models.Watch) {
	e := r.watches[w.ID]
	if e == nil {
		e = &entry{}
		r.watches[w.ID] = e
	}
	e.Watch = w
	if e.cancel != nil && w.Outcome == models.WatchStopped {
		e.cancel()
	}
}

func (r *Runner) drop(id string) {
	if e := r.watches[id]; e != nil && e.cancel != nil {
		e.cancel()
	}
	delete(r.watches, id)
}
