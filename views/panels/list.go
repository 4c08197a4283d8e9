package panels

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// listings merges the daemon's panels with those in folders. Whatever needs a
// person comes first.
func (p *Pane) listings() []models.PanelListing {
	all := slices.Clone(p.live)
	for _, found := range p.found {
		if i := slices.IndexFunc(all, func(l models.PanelListing) bool { return l.PanelPlace == found.PanelPlace }); i < 0 {
			all = append(all, found)
		} else {
			all[i].From, all[i].Problem = cmp.Or(all[i].From, found.From), found.Problem
		}
	}
	order := []models.PanelState{models.PanelWaiting, models.PanelOffered, models.PanelOpen, models.PanelClosed}
	slices.SortStableFunc(all, func(a, b models.PanelListing) int {
		return cmp.Or(slices.Index(order, a.State)-slices.Index(order, b.State), strings.Compare(a.Title, b.Title))
	})
	return all
}

// chosen returns the cursor's place in the list, and keeps the cursor on that panel.
func (p *Pane) chosen(all []models.PanelListing) int {
	i := slices.IndexFunc(all, func(l models.PanelListing) bool { return l.PanelPlace == p.cursor })
	if i < 0 && len(all) > 0 {
		p.cursor = all[0].PanelPlace
	}
	return max(i, 0)
}

func (p *Pane) move(by int) {
	if all := p.listings(); len(all) > 0 {
		p.cursor = all[max(0, min(p.chosen(all)+by, len(all)-1))].PanelPlace
	}
}

func (p *Pane) listKeys() []ui.Key {
	var l models.PanelListing
	all := p.listings()
	if len(all) > 0 {
		l = all[p.chosen(all)]
	}
	const none = "There is no panel yet."
	closing := "close"
	if l.State == models.PanelOffered {
		closing = "dismiss"
	} else if n := running(l.Jobs); n > 0 {
		closing = "close, ending " + ui.Count(n, "job")
	}
	return []ui.Key{
		ui.Bind(action.Open, "open", func() tea.Cmd { return p.open(l.PanelPlace) }).Unless(len(all) == 0, none),
		ui.Bind(action.ClosePanel, closing, func() tea.Cmd {
			return attempt(func() error { return p.engine.Close(p.Ctx, l.PanelPlace) })
		}).Unless(len(all) == 0, none).Unless(l.State == models.PanelClosed && l.Jobs == nil, "It is not open."),
		ui.Bind(action.Refresh, "look again", p.find),
		ui.Bind(action.Back, "back", func() tea.Cmd {
			p.leave()
			return ui.Send(ui.Back{})
		}),
		ui.Do(action.Down, "next panel", func() { p.move(1) }).HelpOnly(),
		ui.Do(action.Up, "previous panel", func() { p.move(-1) }).HelpOnly(),
	}
}

func running(jobs []models.Job) (n int) {
	for _, job := range jobs {
		if job.Code == nil {
			n++
		}
	}
	return n
}

func (p *Pane) drawList() []string {
	t, all := p.Theme, p.listings()
	box := ui.Box{Size: p.size, Bare: p.size.Narrow(), Title: t.Title.Paint("Panels")}
	inner := box.Inner()
	if len(all) == 0 {
		return t.Draw(box, t.Empty(inner, "No panels yet.", "A panel is a screen of live data from your own tools. "+
			p.Hint("Run `jig panel new .jig/panels/branches` for an example, then press %s.", action.Refresh)))
	}
	at, titles := p.chosen(all), 0
	for _, l := range all {
		titles = max(titles, ui.Width(ui.Clean(l.Title)))
	}
	about := p.about(all[at], inner.Width)
	about = about[:min(len(about), inner.Height/2)]
	from, to := ui.Window(p.top, at, len(all), inner.Height-len(about)-1)
	p.top = from
	var lines []string
	for i, l := range all[from:to] {
		sign, state, colour := p.state(l)
		line := colour.Paint(sign) + " " + ui.Fit(ui.Clean(l.Title), min(titles, 40, inner.Width-15)) + "  " + colour.Paint(ui.Fit(state, 9))
		if !box.Bare {
			line += "  " + t.Dim.Paint(ui.Clean(l.From))
		}
		lines = append(lines, cursorLine(t, line, from+i == at, inner.Width))
	}
	if to-from < len(all) {
		box.Corner = t.Dim.Paint(ui.Count(len(all), "panel"))
	}
	return t.Draw(box, ui.Paragraphs(lines, about))
}

func (p *Pane) state(l models.PanelListing) (sign, word string, colour ui.Ink) {
	t := p.Theme
	switch n := running(l.Jobs); {
	case l.PanelPlace == p.opening:
		return "◌", "opening…", t.Dim
	case l.Problem != "":
		return "✗", "broken", t.Bad
	case l.State == models.PanelWaiting, l.State == models.PanelOffered:
		return "◆", string(l.State), t.Warn
	case n > 0:
		return "●", ui.Count(n, "job"), t.Good
	case l.State == models.PanelOpen:
		return "●", "open", t.Good
	}
	return "○", "closed", t.Dim
}

func (p *Pane) about(l models.PanelListing, width int) []string {
	t := p.Theme
	if l.Problem != "" {
		return ui.Prose(t.Bad, l.Problem, width)
	}
	where := t.Code(t.Dim, ui.Clean(p.Path(l.Folder))+"\nruns in "+ui.Clean(p.Path(l.Dir)), width)
	if l.State != models.PanelClosed {
		return where
	}
	return ui.Paragraphs(where, ui.Prose(t.Plain, p.Hint("Press %s to open it. It runs nothing that you have not approved.", action.Open), width))
}

func cursorLine(t *ui.Theme, line string, chosen bool, width int) string {
	if !chosen {
		return "  " + line
	}
	return t.Selected.Paint(ui.Fit(t.Accent.Paint("▶ ")+line, width))
}
