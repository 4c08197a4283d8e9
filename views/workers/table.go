package workers

import (
	"slices"
	"strings"

	"jig/models"
	"jig/views/ui"
)

// table is the list of workers. Its cursor stays on its worker when rows move.
type table struct {
	rows     []models.Worker
	selected string
	// wanted is a worker to select as soon as it is listed.
	wanted      string
	cursor, top int
	filter      *ui.Field
	filtering   bool
	// held is the selected worker while it keeps the place that it had when unread.
	held string
	// qualified is set when the rows span repositories.
	qualified bool
	// marked holds the ids of the workers that the next action applies to.
	marked map[string]bool
}

func (t *table) show(all []models.Worker, scope Scope) {
	t.rows, t.qualified = t.rows[:0], false
	unfiltered := t.filter.Value() == ""
	for _, w := range all {
		if (scope.All || w.Repo.GitDir == scope.Here.GitDir) && (unfiltered || matches(t.filter, searchText(w))) {
			t.rows = append(t.rows, w)
			t.qualified = t.qualified || w.Repo.GitDir != scope.Here.GitDir
		}
	}
	if t.index(t.wanted) >= 0 {
		t.selected, t.wanted = t.wanted, ""
	}
	t.hold()
	if i := t.index(t.selected); i >= 0 {
		t.cursor = i
	}
	t.move(0)
}

// hold keeps the selected worker from dropping down the list for having been
// read, so that the next row is still the next one that needs a person.
func (t *table) hold() {
	i := t.index(t.selected)
	switch {
	case i >= 0 && t.rows[i].Unread:
		t.held = t.selected
	case i < 0 || t.held != t.selected || t.rows[i].Ending == "":
		t.held = ""
	default:
		t.rows[i].Unread = true
		slices.SortStableFunc(t.rows, models.CompareWorkers)
		t.rows[t.index(t.held)].Unread = false
	}
}

func searchText(w models.Worker) string {
	return strings.Join([]string{w.RepoLabel + "/" + w.Name, string(w.State), w.Agent, w.Host, w.Issue, ui.PullOf(w), w.Health(), w.Task, string(w.Ending), w.Spend.Model}, " ")
}

// matches reports whether text has every word of a filter, in any case.
func matches(filter *ui.Field, text string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(filter.Value())) {
		if !strings.Contains(strings.ToLower(text), word) {
			return false
		}
	}
	return true
}

func (t *table) index(id string) int {
	return slices.IndexFunc(t.rows, func(w models.Worker) bool { return w.ID == id })
}

func (t *table) move(by int) {
	t.cursor = max(0, min(t.cursor+by, len(t.rows)-1))
	if w, ok := t.current(); ok {
		t.selected = w.ID
	}
}

func (t *table) current() (models.Worker, bool) {
	if t.cursor >= len(t.rows) {
		return models.Worker{}, false
	}
	return t.rows[t.cursor], true
}

func (t *table) filterRows() int {
	if t.filtering || t.filter.Value() != "" {
		return 1
	}
	return 0
}

func (t *table) name(w models.Worker) string {
	if t.qualified {
		return ui.Clean(w.RepoLabel + "/" + w.Name)
	}
	return ui.Clean(w.Name)
}
