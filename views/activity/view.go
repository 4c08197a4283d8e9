package activity

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// measure is a column of the table, and a thing to chart.
type measure struct {
	name  string
	value func(models.Tally) int64
	text  func(int64) string
}

func measures() []measure {
	waited := func(ms int64) string { return ui.Age(time.Duration(ms) * time.Millisecond) }
	return []measure{
		{"calls", func(t models.Tally) int64 { return int64(t.Calls) }, ui.Compact},
		{"asks", func(t models.Tally) int64 { return int64(t.Asks) }, ui.Compact},
		{"blocks", func(t models.Tally) int64 { return int64(t.Blocks) }, ui.Compact},
		{"waited", func(t models.Tally) int64 { return t.WaitedMs }, waited},
		{"tokens", func(t models.Tally) int64 { return t.Tokens }, ui.Compact},
	}
}

// View implements ui.Pane.
func (p *Pane) View() []string {
	t := p.Theme
	box := ui.Box{Size: p.size, Bare: p.size.Narrow(), Title: t.Title.Paint("Today")}
	inner := box.Inner()
	width := min(inner.Width, 100)
	loads := p.loadTable(width)
	switch {
	case p.day == nil:
		return t.Draw(box, t.Empty(inner, "Reading the records…", ""))
	case p.day.err != nil:
		return t.Draw(box, ui.Prose(t.Bad, p.day.err.Error(), inner.Width))
	case len(p.day.Workers) == 0 && p.waiting == 0 && loads == nil:
		return t.Draw(box, t.Empty(inner, "No calls yet today.", p.Hint("Press %s, then %s, to give an agent a task.", action.Workers, action.NewWorker)))
	}
	box.Corner = t.Dim.Paint(p.day.Date)
	p.scroll.Set(ui.Paragraphs(p.chart(width, min(max(inner.Height/4, 2), 10)), p.table(width), p.uncounted(width), loads), inner.Height)
	return t.Draw(box, p.scroll.View(t))
}

// uncounted explains why the asks lag behind the header: a record is written when its call ends.
func (p *Pane) uncounted(width int) []string {
	if p.waiting == 0 {
		return nil
	}
	return ui.Prose(p.Theme.Warn, ui.Count(p.waiting, "open request")+", not counted yet.", width)
}

// chart draws a bar per hour, in eighths of a row.
func (p *Pane) chart(width, height int) []string {
	t, m := p.Theme, measures()[p.measure]
	var peak int64
	for _, hour := range p.day.Hours {
		peak = max(peak, m.value(hour))
	}
	step := max(width/24, 1)
	lines := []string{t.Bold.Paint(m.name+" by hour") + t.Dim.Paint(" · peak "+m.text(peak))}
	for row := height - 1; row >= 0; row-- {
		var bars strings.Builder
		for _, hour := range p.day.Hours {
			// Rounded up, so that an hour with anything in it shows.
			eighths := int((m.value(hour)*int64(8*height)+peak-1)/max(peak, 1)) - 8*row
			bars.WriteString(ui.Fit(strings.Repeat(string([]rune(" ▁▂▃▄▅▆▇█")[max(0, min(eighths, 8))]), max(step-1, 1)), step))
		}
		lines = append(lines, t.Accent.Paint(bars.String()))
	}
	var axis strings.Builder
	for hour := 0; hour < 24; hour += 3 {
		axis.WriteString(ui.Fit(fmt.Sprintf("%02d", hour), 3*step))
	}
	return append(lines, t.Frame.Paint(strings.Repeat("▔", 24*step)), t.Dim.Paint(axis.String()))
}

// table has a row per worker. Where not all measures fit beside the names, it
// shows those around the one that is charted.
func (p *Pane) table(width int) []string {
	const column, leastName = 7, 12
	t, all := p.Theme, measures()
	from, to := ui.Window(0, p.measure, len(all), max((width-leastName)/column, 1))
	row := func(name string, cell func(measure) string) string {
		line := ui.Fit(name, min(width-column*(to-from), 32))
		for _, m := range all[from:to] {
			line += ui.Right(cell(m), column)
		}
		return line
	}
	figures := func(name string, tally models.Tally) string {
		return row(name, func(m measure) string { return m.text(m.value(tally)) })
	}
	lines := []string{row("", func(m measure) string { return t.Dim.Paint(strings.ToUpper(m.name)) })}
	lines = append(lines, figures(t.Bold.Paint("all"), p.day.Total))
	several := slices.ContainsFunc(p.day.Workers, func(w models.WorkerTally) bool { return w.Repo != p.day.Workers[0].Repo })
	for _, w := range p.day.Workers {
		name := w.Worker
		if several || name == "" {
			name = w.Label()
		}
		lines = append(lines, figures(ui.Clean(name), w.Tally))
	}
	return lines
}
