package workers

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Radar is what this pane uses of the engine's part of that name.
type Radar interface {
	Lines(ctx context.Context, w models.Worker) ([]models.ClashLines, error)
}

const (
	// leastColumn is the narrowest column in which code is worth putting beside other code.
	leastColumn = 40
	columnGap   = " │ "
	// mostExcerpt is how many lines of one side of a conflict are drawn.
	mostExcerpt = 200
)

// conflictsKeys act on the selected worker, which is zero if there is none.
func (p *Pane) conflictsKeys(w models.Worker) []ui.Key {
	return []ui.Key{
		ui.Bind(action.Conflicts, "conflicts", func() tea.Cmd { return p.openConflicts(w) }).
			Unless(len(w.Clashes) == 0, "No conflict is foreseen for it."),
		ui.Bind(action.Compare, "compare", func() tea.Cmd { return p.openComparison(w) }).
			Unless(len(p.siblingsIn(w.Group)) < 2, "It has no siblings. To give one task to several agents, name them all in the form for a new worker."),
	}
}

// conflictsDialog shows both sides of each conflict that a worker would have, and follows them as they change.
type conflictsDialog struct {
	ui.Scroll
	pane *Pane
	// worker and state are as they were when the lines were last asked for.
	worker          models.Worker
	state           string
	clashes         []models.ClashLines
	err             error
	loading, loaded bool
	drawnAt         ui.Size
}

func (p *Pane) openConflicts(w models.Worker) tea.Cmd {
	d := &conflictsDialog{pane: p, worker: w}
	p.dialog = d
	return d.tick()
}

// tick asks again once either side has changed.
func (d *conflictsDialog) tick() tea.Cmd {
	p, state := d.pane, ""
	if at := slices.IndexFunc(p.snapshot.Workers, func(w models.Worker) bool { return w.ID == d.worker.ID }); at >= 0 {
		d.worker = p.snapshot.Workers[at]
	}
	w := d.worker
	for _, other := range p.snapshot.Workers {
		if other.ID == w.ID || w.ClashesWith(other) {
			state += fmt.Sprint(other.Change.Tree, other.Clashes)
		}
	}
	if d.loading || d.loaded && state == d.state {
		return nil
	}
	d.state, d.loading = state, true
	return func() tea.Msg {
		clashes, err := p.engine.Radar.Lines(p.Ctx, w)
		return done(func(*Pane) tea.Cmd {
			d.clashes, d.err, d.loading, d.loaded, d.drawnAt = clashes, err, false, true, ui.Size{}
			return nil
		})
	}
}

func (d *conflictsDialog) keys() []ui.Key {
	return append([]ui.Key{
		ui.Do(action.Back, "back", func() { d.pane.dialog = nil }).Or(action.Conflicts),
		ui.Bind(action.Message, "message", func() tea.Cmd { return d.pane.leaveFor(d.worker, action.Message) }),
		ui.Bind(action.ReviewChange, "review", func() tea.Cmd { return ui.Send(ui.ShowChange{Worker: d.worker.ID}) }),
	}, d.Keys()...)
}

// leaveFor closes the dialog, and does to a worker what an action's key does.
func (p *Pane) leaveFor(w models.Worker, id action.ID) tea.Cmd {
	p.dialog = nil
	if !slices.ContainsFunc(p.table.rows, func(row models.Worker) bool { return row.ID == w.ID }) {
		p.clearFilter()
	}
	return ui.Send(ui.Act{Worker: w.ID, Action: id})
}

func (d *conflictsDialog) wide() {}

func (d *conflictsDialog) field() *ui.Field { return nil }

func (d *conflictsDialog) resize(size ui.Size) {
	if size != d.drawnAt {
		d.drawnAt = size
		d.Set(d.lines(d.pane.Theme, size.Width), size.Height)
	}
}

func (d *conflictsDialog) view(ui.Size) (string, []string) {
	return "Conflicts of " + d.worker.Name, d.View(d.pane.Theme)
}

func (d *conflictsDialog) lines(t *ui.Theme, width int) (lines []string) {
	switch {
	case !d.loaded:
		return ui.Prose(t.Dim, "Looking at both sides…", width)
	case d.err != nil:
		lines = ui.Prose(t.Bad, d.err.Error(), width)
	case len(d.clashes) == 0:
		return ui.Prose(t.Good, "It no longer conflicts with anything.", width)
	}
	for _, clash := range d.clashes {
		with := clash.With
		if clash.WithBase {
			with = "its base, " + with
		}
		lines = ui.Paragraphs(lines, ui.Prose(t.Warn, "With "+with+", in "+ui.Count(len(clash.Files), "file"), width))
		for _, file := range clash.Files {
			heading := t.Code(t.Bold, ui.Clean(file.Path), width)
			if file.Why != "" {
				heading = append(heading, ui.Prose(t.Dim, file.Why, width)...)
			}
			var places [][]string
			for _, place := range file.Places {
				places = append(places, d.place(place, clash.With, width))
			}
			lines = append(append(append(lines, ""), heading...), ui.Paragraphs(places...)...)
		}
	}
	return lines
}

// place draws the two sides beside each other, or where there is no room, one below the other.
func (d *conflictsDialog) place(place models.ClashPlace, other string, width int) []string {
	t, each := d.pane.Theme, columnWidth(width, 2)
	if each < leastColumn {
		return append(excerptLines(t, t.Info, d.worker.Name, place.Ours, width), excerptLines(t, t.Accent, other, place.Theirs, width)...)
	}
	return inColumns(t, each, excerptLines(t, t.Info, d.worker.Name, place.Ours, each), excerptLines(t, t.Accent, other, place.Theirs, each))
}

// excerptLines numbers each line, and puts a bar beside those that conflict.
func excerptLines(t *ui.Theme, colour ui.Ink, name string, x models.Excerpt, width int) []string {
	lines := []string{colour.Paint(ui.Cut(ui.Clean(name), width))}
	digits := len(strconv.Itoa(x.First + len(x.Lines) + len(x.After)))
	add := func(first int, run []string, ink ui.Ink, bar string) {
		for i, line := range run {
			number := strconv.Itoa(first + i)
			for _, piece := range t.Code(ink, line, width-digits-3) {
				lines = append(lines, t.Dim.Paint(ui.Right(number, digits))+colour.Paint(bar)+piece)
				number = ""
			}
		}
	}
	remark := func(text string) {
		lines = append(lines, ui.Cut(ui.Fit("", digits)+colour.Paint(" ┃ ")+t.Dim.Paint(text), width))
	}
	add(x.First-len(x.Before), x.Before, t.Dim, "   ")
	add(x.First, x.Lines[:min(len(x.Lines), mostExcerpt)], t.Plain, " ┃ ")
	switch more := len(x.Lines) - mostExcerpt; {
	case more > 0:
		remark("(" + ui.Count(more, "more line") + ")")
	case len(x.Lines) == 0:
		remark("(removes these lines)")
	}
	add(x.First+len(x.Lines), x.After, t.Dim, "   ")
	return lines
}

func columnWidth(width, columns int) int { return (width - (columns-1)*ui.Width(columnGap)) / columns }

// inColumns puts blocks of lines side by side, each in the same width.
func inColumns(t *ui.Theme, width int, blocks ...[]string) []string {
	height := 0
	for _, block := range blocks {
		height = max(height, len(block))
	}
	lines, gap := make([]string, height), ""
	for _, block := range blocks {
		for i, line := range ui.Exactly(block, height) {
			lines[i] += gap + ui.Fit(line, width)
		}
		gap = t.Frame.Paint(columnGap)
	}
	return lines
}
