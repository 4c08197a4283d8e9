package workers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
	// qualified is set when the rows span repositories.
	qualified bool
}

func (t *table) show(all []models.Worker, scope Scope) {
	words := strings.Fields(strings.ToLower(t.filter.Value()))
	t.rows, t.qualified = t.rows[:0], false
	for _, w := range all {
		text := strings.ToLower(fmt.Sprint(w.RepoLabel, "/", w.Name, " ", w.State, " ", w.Agent, " ", w.Task))
		missing := func(word string) bool { return !strings.Contains(text, word) }
		if (scope.All || w.Repo.GitDir == scope.Here.GitDir) && !slices.ContainsFunc(words, missing) {
			t.rows = append(t.rows, w)
			t.qualified = t.qualified || w.Repo.GitDir != scope.Here.GitDir
		}
	}
	if t.index(t.wanted) >= 0 {
		t.selected, t.wanted = t.wanted, ""
	}
	if i := t.index(t.selected); i >= 0 {
		t.cursor = i
	}
	t.move(0)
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

const (
	stateWidth   = 12
	commitsWidth = 7
)

func (t *table) view(theme *ui.Theme, now time.Time, size ui.Size, narrow bool) []string {
	nameWidth := len("WORKER")
	for _, w := range t.rows {
		nameWidth = max(nameWidth, ui.Width(t.name(w)))
	}
	nameWidth = min(nameWidth, 40, size.Width-4-(2+stateWidth)-(1+commitsWidth))
	taskWidth := size.Width - 4 - nameWidth - (2 + stateWidth) - (1 + commitsWidth) - 2
	columns := func(name, state, commits, task string) string {
		line := ui.Fit(name, nameWidth) + "  " + ui.Fit(state, stateWidth) + " " + ui.Right(commits, commitsWidth)
		if taskWidth >= 8 {
			line += "  " + task
		}
		return line
	}

	var lines []string
	if !narrow {
		lines = append(lines, theme.Dim.Paint("    "+columns("WORKER", "STATE", "COMMITS", "TASK")))
	}
	from, to := ui.Window(t.top, t.cursor, len(t.rows), size.Height-len(lines))
	t.top = from
	for i, w := range t.rows[from:to] {
		sign, colour := theme.State(w.State)
		state := colour.Paint(stateText(w, now))
		text := ui.Spread(t.name(w), state, size.Width-4)
		if !narrow {
			text = columns(t.name(w), state, commitsText(w.Progress), theme.Dim.Paint(ui.Clean(cmp.Or(w.Task, strings.Join(w.Command, " ")))))
		}
		if text = colour.Paint(sign) + " " + text; from+i == t.cursor {
			lines = append(lines, theme.Selected.Paint(ui.Fit(theme.Accent.Paint("▶ ")+text, size.Width)))
		} else {
			lines = append(lines, "  "+text)
		}
	}
	return lines
}

// stateText adds how long, for the states in which a worker waits.
func stateText(w models.Worker, now time.Time) string {
	switch {
	case w.State == models.Asking, w.State == models.Stalled, w.State == models.Idle:
		return string(w.State) + " " + ui.Age(now.Sub(w.Since))
	case w.Ungoverned:
		return "ungoverned"
	default:
		return string(w.State)
	}
}

func commitsText(p *models.Progress) string {
	switch {
	case p == nil:
		return "- "
	case p.Dirty:
		return fmt.Sprintf("%d*", p.Commits)
	default:
		return fmt.Sprintf("%d ", p.Commits)
	}
}
