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
		{cell: func(w models.Worker) string { return signs(theme, w) }},
		{title: "STATE", cell: func(w models.Worker) string { return stateText(theme, w, now) }, width: len("running 59m")},
		{title: "HOST", cell: func(w models.Worker) string { return cmp.Or(w.Host, "-") }},
		{title: "AGENT", cell: func(w models.Worker) string { return ui.Clean(cmp.Or(w.Agent, "-")) }},
		{title: "CHANGES", cell: func(w models.Worker) string { return cmp.Or(linesText(theme, w), "-") }},
		{title: "CHECK", cell: func(w models.Worker) string { return cmp.Or(checkText(theme, w), "-") }},
		{title: "COMMITS", cell: ui.CommitsOf, right: true},
		{title: "PR", cell: ui.PullOf},
		{title: "HEALTH", cell: func(w models.Worker) string { return healthText(theme, w) }},
		{title: "ISSUE", cell: func(w models.Worker) string { return ui.Cut(ui.Clean(cmp.Or(w.Issue, "-")), 14) }},
	}
	used, sample := 0, t.sample()
	for i := range all {
		c, said := &all[i], false
		c.width = max(c.width, len(c.title))
		for _, w := range sample {
			cell := c.cell(w)
			c.width, said = min(max(c.width, ui.Width(cell)), 40), said || cell != "-" && cell != ""
		}
		if !said {
			c.width = -len(gap)
		}
		used += c.width + len(gap)
	}
	// These give way in turn, and only then the names.
	for _, title := range []string{"ISSUE", "COMMITS", "PR", "AGENT", "HEALTH", "HOST", "CHECK", "CHANGES"} {
		c := &all[slices.IndexFunc(all, func(c column) bool { return c.title == title })]
		if spare := max(all[0].width-20, 0); used-len(gap)-spare > room {
			used, c.width = used-c.width-len(gap), -len(gap)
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

// sample returns the rows that set the widths: those that can be in sight with the cursor.
func (t *table) sample() []models.Worker {
	const reach = 80
	return t.rows[max(t.cursor-reach, 0):min(t.cursor+reach, len(t.rows))]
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

// margin is the room for the cursor and the state's sign.
const margin = 4

func (t *table) view(theme *ui.Theme, now time.Time, size ui.Size, narrow bool) []string {
	var lines []string
	width := size.Width - margin
	var first func(models.Worker) string
	if narrow {
		first = t.narrowRow(theme, now, width)
	} else {
		columns := t.columns(theme, now, width)
		first = func(w models.Worker) string { return line(columns, func(c column) string { return c.cell(w) }) }
		lines = append(lines, theme.Dim.Paint("    "+line(columns, func(c column) string { return c.title })))
	}
	tall := t.tallRows(size.Height - len(lines))
	from, to := ui.Window(t.top, t.cursor, len(t.rows), size.Height-len(lines)-len(tall))
	t.top = from
	for i := from; i < to; i++ {
		w := t.rows[i]
		sign, _, colour := theme.Standing(w)
		cursor, mark, paint := " ", " ", theme.Plain
		if i == t.cursor {
			cursor, paint = theme.Accent.Paint("▶"), theme.Selected
		}
		if t.marked[w.ID] {
			mark = theme.Title.Paint("*")
		}
		lines = append(lines, paint.Paint(ui.Fit(cursor+mark+colour.Paint(sign)+" "+first(w), size.Width)))
		if tall[i] {
			lines = append(lines, paint.Paint(ui.Fit("    "+gist(theme, w, width), size.Width)))
		}
	}
	return lines
}

// tallRows picks the rows that get a second line: all if there is room, and else
// the selected one and those at the top. Workers that need a person have theirs
// even if the list must scroll for it.
func (t *table) tallRows(height int) map[int]bool {
	needy := 0
	for needy < len(t.rows) && t.rows[needy].Urgency() < models.NeedsNobody {
		needy++
	}
	tall := map[int]bool{}
	spare := min(max(height-len(t.rows), needy+1), height/2)
	if spare > 0 {
		tall[t.cursor] = true
	}
	for i := min(t.top, t.cursor); i < len(t.rows) && len(tall) < spare; i++ {
		if i < needy || height > len(t.rows)+len(tall) {
			tall[i] = true
		}
	}
	return tall
}

// narrowRow returns what draws a row's first line in a side pane. That always has the state's word.
// Where it is too short for all, the state loses its age, and then the facts give way.
func (t *table) narrowRow(theme *ui.Theme, now time.Time, width int) func(models.Worker) string {
	// shortName is how much of a name comes before any fact.
	const shortName = 12
	left := func(w models.Worker, name string) string { return strings.TrimSpace(name + " " + signs(theme, w)) }
	aged := !slices.ContainsFunc(t.sample(), func(w models.Worker) bool {
		return ui.Width(left(w, t.name(w))+" "+narrowFacts(theme, w)[0]+" "+stateText(theme, w, now)) > width
	})
	right := func(w models.Worker) string {
		switch health, _, _ := strings.Cut(w.Health(), " "); {
		case w.Pull != nil && health != "ok" && health != "-":
			return stateText(theme, w, now) + " " + theme.Bad.Paint(health)
		case !w.Stale.IsZero() || w.RefLost || w.Unconfined != "" || w.Ungoverned:
			return stateText(theme, w, now)
		}
		state := stateText(theme, w, time.Time{})
		if aged {
			state = stateText(theme, w, now)
		}
		for _, facts := range narrowFacts(theme, w) {
			if text := strings.TrimSpace(facts + " " + state); ui.Width(left(w, ui.Cut(t.name(w), shortName))+" "+text) <= width {
				return text
			}
		}
		return state
	}
	return func(w models.Worker) string {
		text, sign := right(w), signs(theme, w)
		return ui.Spread(left(w, ui.Cut(t.name(w), width-ui.Width(text+sign)-min(len(sign), 1)-1)), text, width)
	}
}

// narrowFacts lists what a narrow row may say beside the state, the longest first.
func narrowFacts(theme *ui.Theme, w models.Worker) []string {
	lines, unread := linesText(theme, w), ""
	if w.Change.UnreadFiles > 0 && w.State != models.Merged {
		unread = theme.Accent.Paint("new")
	}
	if check := checkText(theme, w); check != "" {
		return []string{strings.TrimSpace(lines + " " + check), strings.TrimSpace(unread + " " + check), check}
	}
	return []string{strings.TrimSpace(theme.Dim.Paint(ui.Clean(cmp.Or(w.Host, w.Agent))) + " " + lines), lines, unread}
}

// signs marks a turn that is unread, and a conflict that is foreseen.
func signs(theme *ui.Theme, w models.Worker) (text string) {
	if w.Unread {
		text = theme.Accent.Paint(ui.UnreadSign)
	}
	if len(w.Clashes) > 0 {
		text += theme.Warn.Paint(clashSign)
	}
	return text
}

// linesText is the size of a worker's change, and how much of that is unread.
func linesText(theme *ui.Theme, w models.Worker) string {
	c := w.Change
	if c.Lines == (models.Lines{}) && c.Files == 0 {
		return ""
	}
	switch unread := c.UnreadLines.Added + c.UnreadLines.Removed; {
	case c.UnreadFiles == 0 || w.State == models.Merged:
		return theme.Lines(c.Lines)
	case c.UnreadLines == c.Lines || unread == 0:
		return theme.Lines(c.Lines) + theme.Accent.Paint(" new")
	default:
		return theme.Lines(c.Lines) + theme.Accent.Paint(" "+ui.Compact(int64(unread))+" new")
	}
}

func checkText(theme *ui.Theme, w models.Worker) string {
	state := w.CheckState()
	colour := map[models.CheckState]ui.Ink{
		models.CheckPassed: theme.Good, models.CheckFailed: theme.Bad, models.CheckRunning: theme.Info, models.CheckStale: theme.Dim,
	}[state]
	return colour.Paint(string(state))
}

const clashSign = "⚠"

// gist is a row's second line. It starts with whom the worker would conflict.
func gist(theme *ui.Theme, w models.Worker, width int) string {
	if len(w.Clashes) == 0 || w.State == models.Asking {
		return theme.Gist(w, width)
	}
	with := ui.Clean(cmp.Or(w.Clashes[0].With, w.Base))
	if more := len(w.Clashes) - 1; more > 0 {
		with += fmt.Sprintf(" +%d", more)
	}
	warning := theme.Warn.Paint(ui.Cut("conflicts with "+with, width))
	if rest := width - ui.Width(warning) - 3; rest >= 12 {
		warning += theme.Dim.Paint(" · ") + theme.Gist(w, rest)
	}
	return warning
}

// stateText adds how long, for the states in which a worker waits, unless now is zero.
func stateText(theme *ui.Theme, w models.Worker, now time.Time) string {
	_, text, colour := theme.Standing(w)
	switch {
	case !w.Stale.IsZero() && now.IsZero():
		return theme.Warn.Paint("stale")
	case !w.Stale.IsZero(): // its sign still says how it stood
		return theme.Warn.Paint("stale " + ui.Age(now.Sub(w.Stale)))
	case !now.IsZero() && (w.State == models.Asking || w.State == models.Stalled || w.State == models.Idle):
		text += " " + ui.Age(now.Sub(w.Since))
	case w.State == models.Merged:
	case w.Ungoverned && w.Pull == nil && w.Agent != "": // of a command, it is no news
		text, colour = "ungoverned", theme.Warn
	case w.Ungoverned && w.Pull == nil:
		text = "ungoverned"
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
