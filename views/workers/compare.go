package workers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// leastSibling is the narrowest column of a comparison. Three fit in 120.
const leastSibling = 34

// comparison shows siblings side by side, and follows them while they work.
type comparison struct {
	ui.Scroll
	pane *Pane
	// chosen is the one that the keys act on. first is the index of the leftmost in sight.
	chosen models.Worker
	first  int
	diffs  map[string]*siblingDiff
	// heading stays in place above what scrolls.
	heading []string
	// columns is the diffs in sight, and drawn stands for all that they were drawn from.
	columns []string
	drawn   string
}

// siblingDiff is one sibling's change, as last loaded.
type siblingDiff struct {
	// tree is the one for which it was last asked, and loads counts the answers.
	tree    string
	loading bool
	loads   int
	preview models.Preview
	err     error
}

// siblingsIn returns the workers of a group, in the order in which they were named.
func (p *Pane) siblingsIn(group string) (siblings []models.Worker) {
	if group == "" {
		return nil
	}
	for _, w := range p.snapshot.Workers {
		if w.Group == group {
			siblings = append(siblings, w)
		}
	}
	slices.SortFunc(siblings, func(a, b models.Worker) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name)) })
	return siblings
}

func (p *Pane) openComparison(w models.Worker) tea.Cmd {
	c := &comparison{pane: p, chosen: w, diffs: map[string]*siblingDiff{}}
	p.dialog = c
	return c.tick()
}

// siblings also returns the index of the chosen one, which is -1 once that has been removed.
func (c *comparison) siblings() ([]models.Worker, int) {
	all := c.pane.siblingsIn(c.chosen.Group)
	return all, slices.IndexFunc(all, func(w models.Worker) bool { return w.ID == c.chosen.ID })
}

// tick loads the diff of each sibling whose files have changed.
func (c *comparison) tick() tea.Cmd {
	var loads []tea.Cmd
	all, _ := c.siblings()
	for _, w := range all {
		d := cmp.Or(c.diffs[w.ID], &siblingDiff{})
		c.diffs[w.ID] = d
		if d.loading || d.loads > 0 && d.tree == w.Change.Tree {
			continue
		}
		d.loading, d.tree = true, w.Change.Tree
		loads = append(loads, func() tea.Msg {
			preview, err := c.pane.engine.Changes.Preview(c.pane.Ctx, w.ID)
			return done(func(*Pane) tea.Cmd {
				d.preview, d.err, d.loading, d.loads = preview, err, false, d.loads+1
				return nil
			})
		})
	}
	return tea.Batch(loads...)
}

func (c *comparison) keys() []ui.Key {
	all, at := c.siblings()
	const gone = "It has been removed."
	return append([]ui.Key{
		ui.Do(action.NextView, "next", func() { c.chosen = all[(at+1)%len(all)] }).Unless(len(all) == 0, gone),
		ui.Bind(action.ReviewChange, "review", func() tea.Cmd { return ui.Send(ui.ShowChange{Worker: c.chosen.ID}) }).Unless(at < 0, gone),
		ui.Bind(action.Land, "land", func() tea.Cmd { return c.pane.leaveFor(c.chosen, action.Land) }).Unless(at < 0, gone),
		ui.Do(action.Back, "back", func() { c.pane.dialog = nil }).Or(action.Compare),
		ui.Bind(action.Check, "check", func() tea.Cmd { return c.pane.leaveFor(c.chosen, action.Check) }).Unless(at < 0, gone),
	}, c.Keys()...)
}

func (c *comparison) wide() {}

func (c *comparison) field() *ui.Field { return nil }

func (c *comparison) resize(size ui.Size) {
	t := c.pane.Theme
	all, at := c.siblings()
	if len(all) == 0 {
		c.heading = nil
		c.Set(ui.Prose(t.Dim, "All of them have been removed.", size.Width), size.Height)
		return
	}
	fit := max(1, min(len(all), (size.Width+ui.Width(columnGap))/(leastSibling+ui.Width(columnGap))))
	from, to := ui.Window(c.first, max(at, 0), len(all), fit)
	shown, width := all[from:to], columnWidth(size.Width, fit)
	var names, facts [][]string
	drawn := fmt.Sprint(size, *t)
	for i, w := range shown {
		name, place := "  "+t.Bold.Paint(ui.Clean(w.Name)), ""
		if from+i == at {
			name = t.Accent.Paint("▶ ") + t.Title.Paint(ui.Clean(w.Name))
		}
		if fit < len(all) {
			place = t.Dim.Paint(fmt.Sprintf("%d of %d", from+i+1, len(all)))
		}
		names, facts = append(names, []string{ui.Spread(name, place, width)}), append(facts, c.facts(w, width))
		drawn += fmt.Sprint(w.ID, cmp.Or(c.diffs[w.ID], &siblingDiff{}).loads)
	}
	c.first, c.heading = from, inColumns(t, width, names...)
	if drawn != c.drawn {
		var diffs [][]string
		for _, w := range shown {
			diffs = append(diffs, append([]string{t.Frame.Paint(strings.Repeat("─", width))}, c.diff(w, width)...))
		}
		c.drawn, c.columns = drawn, inColumns(t, width, diffs...)
	}
	c.Set(slices.Concat(inColumns(t, width, facts...), c.columns), size.Height-len(c.heading))
}

// facts has the same rows for each sibling, so that they line up.
func (c *comparison) facts(w models.Worker, width int) []string {
	const label, saidLines = 7, 3
	t := c.pane.Theme
	row := func(name, value string) string { return t.Dim.Paint(ui.Fit(name, label)) + ui.Cut(value, width-label) }
	sign, word, colour := t.Standing(w)
	said := ui.Prose(t.Plain, ui.Tail(ui.Clean(cmp.Or(w.Said, w.Doing, "-")), (saidLines-1)*(width-label)), width-label)
	return append([]string{
		row("State", colour.Paint(sign+" "+word)),
		row("Agent", ui.Clean(strings.TrimSpace(w.Agent+" "+ui.ModelOf(w)))),
		row("Size", t.Lines(w.Change.Lines)+" in "+ui.Count(w.Change.Files, "file")),
		row("Check", cmp.Or(checkText(t, w), "not run")),
		row("Cost", costOf(w.Spend)),
		row("Time", c.timeOf(w)),
	}, ui.Hang(row("Said", ""), said[:min(len(said), saidLines)])...)
}

// costOf always gives tokens, since not every agent's price is known.
func costOf(s models.Spend) string {
	tokens := s.Input + s.Output + s.CacheRead + s.CacheWrite
	switch text := ui.Compact(tokens) + " tokens"; {
	case tokens == 0:
		return "-"
	case s.Cost > 0:
		return fmt.Sprintf("$%.2f, %s", max(s.Cost, 0.01), text)
	default:
		return text
	}
}

// timeOf is the time from a worker's start until it last stopped.
func (c *comparison) timeOf(w models.Worker) string {
	if w.AgentState == models.Idle || w.AgentState.Ended() {
		return ui.Age(w.Since.Sub(w.Created)) + ", " + ui.Count(w.Turns, "turn")
	}
	return ui.Age(c.pane.Now().Sub(w.Created)) + " so far"
}

func (c *comparison) diff(w models.Worker, width int) []string {
	t, d := c.pane.Theme, c.diffs[w.ID]
	switch {
	case d == nil || d.loads == 0:
		return ui.Prose(t.Dim, "Reading its change…", width)
	case d.err != nil:
		return ui.Prose(t.Bad, d.err.Error(), width)
	case d.preview.Diff == "":
		return ui.Paragraphs(t.Warnings(d.preview.Warnings, width), ui.Prose(t.Dim, "It has changed nothing.", width))
	default:
		return ui.Paragraphs(t.Warnings(d.preview.Warnings, width), t.Diff(d.preview.Diff, width))
	}
}

func (c *comparison) view(ui.Size) (string, []string) {
	return "Compare " + c.chosen.GroupName(), slices.Concat(c.heading, c.View(c.pane.Theme))
}
