package tickets

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	whole := ui.Box{Size: p.size, Bare: p.size.Narrow(), Title: " "}
	list, detail = whole, whole
	switch {
	case len(p.list.rows) == 0 && p.dialog == nil:
		return whole, ui.Box{}
	case p.size.Width >= besideFrom:
		list.Width = min(max(p.size.Width*9/20, 48), 110)
		detail.Width -= list.Width
	case p.focused || p.dialog != nil:
		return ui.Box{}, whole
	case whole.Bare || p.size.Height < belowFrom:
		return whole, ui.Box{}
	default:
		if list.Height = p.size.Height * 9 / 20; p.search == nil {
			list.Height = min(len(p.list.rows)+2, list.Height)
		}
		detail.Height -= list.Height
	}
	return list, detail
}

func (p *Pane) layOut() {
	p.focused = p.focused && len(p.list.rows) > 0
	list, detail := p.boxes()
	if p.search != nil && list.Width > 0 {
		p.search.field.Resize(list.Inner().Width, 1)
	}
	room := detail.Inner()
	switch {
	case p.dialog != nil && p.dialog.field != nil:
		p.dialog.field.Resize(min(room.Width, 100), min(room.Height/2, 4))
	case detail.Width > 0:
		room.Height = max(room.Height-len(p.heading(room)), 1)
		p.draw(room)
	}
}

// View implements ui.Pane.
func (p *Pane) View() []string {
	list, detail := p.boxes()
	switch {
	case detail.Width == 0:
		return p.listView(list)
	case list.Width == 0:
		return p.detailView(detail)
	case detail.Height == p.size.Height:
		return ui.Beside(p.listView(list), p.detailView(detail))
	}
	return append(p.listView(list), p.detailView(detail)...)
}

func (p *Pane) listView(box ui.Box) []string {
	t, inner := p.Theme, box.Inner()
	if box.Title = t.Title.Paint("Tickets"); len(p.list.rows) > 0 {
		box.Corner = t.Dim.Paint(fmt.Sprintf("%d of %d", p.list.cursor+1, len(p.list.rows)))
	}
	var lines []string
	if s := p.search; s != nil {
		box.Title, lines = t.Title.Paint("Recall"), s.field.View(t)
		if s.running && s.answered == "" {
			box.Corner = t.Dim.Paint("searching…")
		}
		if s.err != nil {
			lines = append(lines, ui.Prose(t.Bad, s.err.Error(), inner.Width)...)
		}
		inner.Height -= len(lines)
	}
	switch {
	case !p.loaded:
		lines = append(lines, t.Empty(inner, "Reading the tickets…", "")...)
	case p.trouble != nil:
		lines = append(lines, ui.Prose(t.Bad, p.trouble.Error(), inner.Width)...)
	case len(p.list.rows) > 0:
		lines = append(lines, p.list.view(t, p.Now(), inner, p.search)...)
	case len(p.list.all) > 0:
		lines = append(lines, t.Empty(inner, "No ticket matches.", p.Hint("Try an error line or a name from the code, or press %s.", ui.WayOut(p)))...)
	default:
		lines = append(lines, t.Empty(inner, "No tickets yet.", p.Hint("Press %s to make one, or start a worker's task with a key such as ENG-42.", action.NewTicket))...)
	}
	return t.Draw(box, lines)
}

func (p *Pane) detailView(box ui.Box) []string {
	t, inner := p.Theme, box.Inner()
	if d := p.dialog; d != nil {
		box.Title = t.Title.Paint(ui.Clean(d.title))
		return t.Draw(box, d.view(t, inner.Width))
	}
	r := p.list.current()
	if box.Title = t.Bold.Paint(ui.Clean(r.Key)); p.focused {
		box.Title = t.Title.Paint(ui.Clean(r.Key))
	}
	about := slices.Clone(r.Workers)
	for _, path := range p.ticket().Repositories {
		about = append(about, filepath.Base(path))
	}
	box.Corner = t.Dim.Paint(ui.Cut(ui.Clean(strings.Join(about, " · ")), inner.Width/2))
	return t.Draw(box, append(p.heading(inner), p.detail.scroll.View(t)...))
}

// heading is the tabs, and what is wrong with the ticket's files.
func (p *Pane) heading(room ui.Size) []string {
	t := p.Theme
	var problems []string
	for _, problem := range p.ticket().Problems {
		problems = append(problems, ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, problem, room.Width-2))...)
	}
	if most := max(room.Height/3, 1); len(problems) > most {
		problems = problems[:most]
		problems[most-1] = ui.Cut(problems[most-1], room.Width-2) + " …"
	}
	lines := append([]string{p.tabBar(room.Width)}, problems...)
	if room.Height >= 10 {
		lines = append(lines, "")
	}
	return lines
}

// tabBar closes the tabs up where they do not fit, and then drops them from the
// left until the chosen one is in sight.
func (p *Pane) tabBar(width int) string {
	t, tabs := p.Theme, p.tabs()
	chosen := slices.Index(tabs, p.tab())
	labels := func(pad string) (all []string) {
		for i, name := range tabs {
			label := string(name)
			if open := openChecks(p.ticket()); name == checksTab && open > 0 {
				label += fmt.Sprintf(" %d", open)
			}
			if all = append(all, t.Dim.Paint(pad+label+pad)); i == chosen {
				all[i] = t.Title.Paint("[" + label + "]")
			}
		}
		return all
	}
	if bar := strings.Join(labels(" "), ""); ui.Width(bar) <= width {
		return bar
	}
	tight, more := labels(""), ""
	for last := chosen; last > 0 && ui.Width(more+strings.Join(tight[:last+1], " ")) > width; last-- {
		tight, more = tight[1:], t.Dim.Paint("… ")
	}
	return more + strings.Join(tight, " ")
}
