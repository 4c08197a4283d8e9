package watches

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

const (
	// besideFrom is the width from which the detail stands beside the list.
	besideFrom = 110
	// belowFrom is the height from which it stands below, in a narrower pane.
	belowFrom = 16
)

// boxes divides the pane. A box that is not shown has no size.
func (p *Pane) boxes() (list, detail ui.Box) {
	whole := ui.Box{Size: p.size, Bare: p.size.Narrow()}
	switch {
	case p.zoomed:
		return ui.Box{}, whole
	case len(p.rows()) == 0, whole.Bare, p.size.Width < besideFrom && p.size.Height < belowFrom:
		return whole, ui.Box{}
	}
	list, detail = whole, whole
	if p.size.Width >= besideFrom {
		list.Width = min(p.size.Width*11/20, 110)
		detail.Width -= list.Width
	} else {
		list.Height = min(len(p.rows())+3, p.size.Height*9/20)
		detail.Height -= list.Height
	}
	return list, detail
}

// dialogBox is the detail's place where that is beside the list, and otherwise the whole pane.
func (p *Pane) dialogBox() ui.Box {
	box := ui.Box{Size: p.size, Bare: p.size.Narrow(), Title: " "}
	if _, detail := p.boxes(); detail.Height == p.size.Height {
		box.Size = detail.Size
	}
	return box
}

// View implements ui.Pane.
func (p *Pane) View() []string {
	t := p.Theme
	list, detail := p.boxes()
	var title string
	var side []string
	switch w, _ := p.current(); {
	case p.adding:
		detail = p.dialogBox()
		title, side = p.form.view(detail.Inner())
	case p.stopping != nil:
		detail, title = p.dialogBox(), "Stop this watch?"
		side = ui.Prose(t.Bold, p.stopping.Title, detail.Inner().Width)
		if p.stopping.Worker != "" {
			side = append(side, ui.Prose(t.Plain, p.stopping.Worker+" is waiting for it, and will not be told.", detail.Inner().Width)...)
		}
	case detail.Width > 0:
		title, detail.Title, detail.Corner = w.Kind+" watch", " ", t.Dim.Paint(ui.Clean(w.ID))
		p.scroll.Set(p.detail(w, detail.Inner().Width), detail.Inner().Height)
		side = p.scroll.View(t)
	default:
		return p.listView(list)
	}
	detail.Title = t.Title.Paint(ui.Clean(title))
	switch side = t.Draw(detail, side); {
	case detail.Size == p.size:
		return side
	case detail.Height == p.size.Height:
		return ui.Beside(p.listView(list), side)
	default:
		return append(p.listView(list), side...)
	}
}

func (p *Pane) listView(box ui.Box) []string {
	t, rows := p.Theme, p.rows()
	if box.Title = t.Title.Paint("Watches"); len(rows) > 0 {
		box.Corner = t.Dim.Paint(fmt.Sprintf("%d of %d", p.cursor+1, len(rows)))
	}
	inner := box.Inner()
	switch {
	case p.list == nil:
		return t.Draw(box, t.Empty(inner, "Reading the watches…", ""))
	case len(rows) == 0 && p.list.err != nil: // beside others, the app's own notice says so
		return t.Draw(box, ui.Prose(t.Bad, p.list.err.Error(), inner.Width))
	case len(rows) == 0:
		return t.Draw(box, t.Empty(inner, "Nothing is being watched.", p.Hint("Press %s to be told when checks pass, a port opens or a file appears. Agents start their own.", action.NewWatch)))
	}
	var lines []string
	if !box.Bare {
		lines = []string{t.Dim.Paint("  " + columns(inner.Width-2, "  WATCH", "STATUS", "FOR", "AGE", "NEXT"))}
	}
	from, to := ui.Window(p.top, p.cursor, len(rows), inner.Height-len(lines))
	p.top = from
	for i, w := range rows[from:to] {
		sign, colour := style(t, w)
		name, next := colour.Paint(sign)+" "+ui.Clean(w.Title), p.nextPoll(w)
		row := columns(inner.Width-2, name, colour.Paint(standing(w)), ui.Clean(w.Owner()), ui.Age(p.Now().Sub(w.Created)), t.Dim.Paint(next))
		if box.Bare && standing(w) == string(models.WatchOpen) {
			row = ui.Spread(name, t.Dim.Paint(ui.Age(p.Now().Sub(w.Created))), inner.Width-2)
		} else if box.Bare {
			row = ui.Spread(name, colour.Paint(standing(w)), inner.Width-2)
		}
		lines = append(lines, cursorRow(t, row, from+i == p.cursor, inner.Width))
	}
	return t.Draw(box, lines)
}

func columns(width int, title, status, owner, age, next string) string {
	room := min(max(width/6, 8), 20)
	return ui.Fit(title, width-room-21) + " " + ui.Fit(status, 10) + ui.Fit(owner, room) + ui.Right(age, 5) + ui.Right(next, 5)
}

func cursorRow(t *ui.Theme, row string, selected bool, width int) string {
	if selected {
		return t.Selected.Paint(ui.Fit(t.Accent.Paint("▶ ")+row, width))
	}
	return "  " + row
}

func stalled(w models.Watch) bool {
	return w.Status == models.WatchOpen && w.Stalled && w.Polled.Sub(w.Changed).Minutes() >= w.StallMinutes
}

func standing(w models.Watch) string {
	if !w.Stale.IsZero() {
		return "stale"
	}
	if stalled(w) {
		return "stalled"
	}
	return ui.Clean(w.Label())
}

func style(t *ui.Theme, w models.Watch) (sign string, colour ui.Ink) {
	switch {
	case w.Status == models.WatchPaused, stalled(w):
		return "▲", t.Warn
	case w.Status == models.WatchWaiting, !w.Stale.IsZero():
		return "◌", t.Warn
	case w.Status == models.WatchOpen:
		return "●", t.Info
	case w.Outcome == models.WatchSucceeded:
		return "✓", t.Good
	case w.Outcome == models.WatchStopped:
		return "■", t.Dim
	default:
		return "✗", t.Bad
	}
}

func (p *Pane) nextPoll(w models.Watch) string {
	switch wait := min(w.Next.Sub(p.Now()), w.Deadline.Sub(p.Now())); {
	case w.Status != models.WatchOpen, !w.Stale.IsZero():
		return "-"
	case wait < time.Second:
		return "now"
	default:
		return ui.Age(wait)
	}
}

func (p *Pane) detail(w models.Watch, width int) []string {
	t := p.Theme
	sign, colour := style(t, w)
	found := ui.Hang(colour.Paint(sign+" "), ui.Prose(colour, standing(w), width-2))
	if w.Problem != "" {
		found = append(found, ui.Prose(t.Bad, w.Problem, width)...)
	}
	if w.Summary != "" {
		found = append(found, ui.Prose(t.Plain, w.Summary, width)...)
	}
	var links, details []string
	for i, link := range w.Links {
		mark := map[bool]string{true: "▸ ", false: "  "}[i == p.link]
		links = append(links, ui.Hang(t.Accent.Paint(mark), t.Code(t.Info, link, width-2))...)
	}
	for _, line := range w.Details {
		details = append(details, t.Code(t.Dim, line, width)...)
	}
	return ui.Paragraphs(append(ui.Prose(t.Bold, w.Title, width), found...), links, t.Facts(slices.Concat(w.Facts, p.facts(w)), width), details)
}

func (p *Pane) facts(w models.Watch) (facts []models.Fact) {
	add := func(label, value string) { facts = append(facts, models.Fact{Label: label, Value: value}) }
	ago := func(at time.Time) string { return ui.Age(p.Now().Sub(at)) + " ago" }
	var spec map[string]string
	_ = json.Unmarshal(w.Spec, &spec) // a plugin's values need not be text, and then show as empty
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		add(name, spec[name])
	}
	if !w.Stale.IsZero() {
		add("host", w.Host()+", last heard from "+ago(w.Stale))
	} else if w.Host() != "" {
		add("host", w.Host())
	}
	switch {
	case w.Untold != nil:
		add("for", w.Owner()+", who is told when idle")
	case !w.Told.IsZero():
		add("for", w.Owner()+", told "+ago(w.Told))
	default:
		add("for", w.Owner())
	}
	add("started", ago(w.Created)+map[bool]string{true: ", by the agent"}[w.Consent != nil])
	if w.Status == models.WatchFinished {
		add("ended", ago(w.Halted)+map[bool]string{true: ", found after downtime"}[w.Late])
		return facts
	}
	if !w.Polled.IsZero() {
		add("polled", ago(w.Polled))
	}
	if w.Status == models.WatchOpen {
		add("next poll", p.nextPoll(w))
	}
	add("time left", ui.Age(w.Deadline.Sub(p.Now())))
	return facts
}
