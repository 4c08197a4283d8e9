package workers

import (
	"cmp"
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
	if i := t.index(t.selected); i >= 0 {
		t.cursor = i
	}
	t.move(0)
}

func searchText(w models.Worker) string {
	return strings.Join([]string{w.RepoLabel + "/" + w.Name, string(w.State), w.Agent, w.Issue, ui.PullOf(w), w.Health(), w.Task}, " ")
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

// column is a column of the table, as wide as its widest cell.
type column struct {
	title string
	cell  func(models.Worker) string
	width int
	right bool
}

// columns returns those that fit, in their order on screen. One in which no row
// has anything to say is left out, and the task takes what room is left.
func (t *table) columns(theme *ui.Theme, now time.Time, room int) []column {
	all := []column{
		{title: "WORKER", cell: t.name},
		{title: "STATE", cell: func(w models.Worker) string { return stateText(theme, w, now) }, width: len("running 59m")},
		{title: "COMMITS", cell: ui.CommitsOf, right: true},
		{title: "PR", cell: ui.PullOf},
		{title: "HEALTH", cell: func(w models.Worker) string { return healthText(theme, w) }},
		{title: "ISSUE", cell: func(w models.Worker) string { return ui.Cut(ui.Clean(cmp.Or(w.Issue, "-")), 14) }},
	}
	used := 0
	for i := range all {
		c, said := &all[i], i < 3
		c.width = max(c.width, len(c.title))
		for _, w := range t.rows {
			cell := c.cell(w)
			c.width, said = min(max(c.width, ui.Width(cell)), 40), said || cell != "-"
		}
		if !said {
			c.width = -len(gap)
		}
		used += c.width + len(gap)
	}
	// ISSUE gives way first, then COMMITS and PR, and only then the names.
	for _, i := range []int{5, 2, 3} {
		if spare := max(all[0].width-20, 0); used-len(gap)-spare > room {
			used, all[i].width = used-all[i].width-len(gap), -len(gap)
		}
	}
	all[0].width = max(all[0].width-max(used-len(gap)-room, 0), 8)
	if task := func(w models.Worker) string {
		return theme.Dim.Paint(ui.Clean(cmp.Or(w.Task, strings.Join(w.Command, " "))))
	}; room-used >= 10 {
		all = append(all, column{title: "TASK", cell: task, width: room - used})
	}
	return slices.DeleteFunc(all, func(c column) bool { return c.width < 0 })
}

const gap = "  "

func line(columns []column, cell func(column) string) string {
	cells := make([]string, len(columns))
	for i, c := range columns {
		if cells[i] = ui.Fit(cell(c), c.width); c.right {
			cells[i] = ui.Right(cell(c), c.width)
		}
	}
	return strings.TrimRight(strings.Join(cells, gap), " ")
}

func (t *table) view(theme *ui.Theme, now time.Time, size ui.Size, narrow bool) []string {
	const margin = 4 // the cursor and the state's sign
	var lines []string
	var columns []column
	if !narrow {
		columns = t.columns(theme, now, size.Width-margin)
		lines = append(lines, theme.Dim.Paint("    "+line(columns, func(c column) string { return c.title })))
	}
	from, to := ui.Window(t.top, t.cursor, len(t.rows), size.Height-len(lines))
	t.top = from
	for i, w := range t.rows[from:to] {
		text := line(columns, func(c column) string { return c.cell(w) })
		if narrow {
			state := stateText(theme, w, now)
			if health := w.Health(); w.Pull != nil && health != "ok" && health != "-" {
				first, _, _ := strings.Cut(health, " ")
				state += " " + theme.Bad.Paint(first)
			}
			text = ui.Spread(t.name(w), state, size.Width-margin)
		}
		sign, colour := theme.State(w.State)
		if text = colour.Paint(sign) + " " + text; from+i == t.cursor {
			lines = append(lines, theme.Selected.Paint(ui.Fit(theme.Accent.Paint("▶ ")+text, size.Width)))
		} else {
			lines = append(lines, "  "+text)
		}
	}
	return lines
}

// stateText adds how long, for the states in which a worker waits.
func stateText(theme *ui.Theme, w models.Worker, now time.Time) string {
	text := string(w.State)
	switch {
	case w.State == models.Asking, w.State == models.Stalled, w.State == models.Idle:
		text += " " + ui.Age(now.Sub(w.Since))
	case w.Ungoverned && w.Pull == nil:
		text = "ungoverned"
	}
	_, colour := theme.State(w.State)
	if text == "ungoverned" && w.Agent != "" { // of a command, it is no news
		colour = theme.Warn
	}
	if w.RefLost {
		return colour.Paint(text) + " " + theme.Bad.Paint("lost a ref")
	}
	if w.Unconfined != "" {
		return colour.Paint(text) + " " + theme.Warn.Paint("no sandbox")
	}
	return colour.Paint(text)
}

func healthText(theme *ui.Theme, w models.Worker) string {
	switch health := w.Health(); health {
	case "-":
		return health
	case "ok":
		return theme.Good.Paint(health)
	case "?":
		return theme.Warn.Paint(health)
	default:
		return theme.Bad.Paint(health)
	}
}
