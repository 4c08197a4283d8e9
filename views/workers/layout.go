package workers

import (
	"fmt"

	"jig/models/action"
	"jig/views/ui"
)

const (
	// besideFrom is the width from which the detail stands beside the table.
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
	case len(p.table.rows) == 0, whole.Bare, p.size.Width < besideFrom && p.size.Height < belowFrom:
		return whole, ui.Box{}
	}
	list, detail = whole, whole
	if p.size.Width >= besideFrom {
		// The table gets room for its columns as soon as the detail can still hold a terminal.
		list.Width = min(max(p.size.Width/2, min(p.size.Width-64, 66)), 110)
		detail.Width -= list.Width
	} else {
		list.Height = min(2*len(p.table.rows)+3+p.table.filterRows(), p.size.Height*9/20)
		detail.Height -= list.Height
	}
	return list, detail
}

// dialogBox is the detail's place where that is beside the table, and
// otherwise the whole pane.
func (p *Pane) dialogBox() ui.Box {
	box := ui.Box{Size: p.size, Bare: p.size.Narrow(), Title: " "}
	_, log := p.dialog.(*logView) // its lines are long
	_, wide := p.dialog.(interface{ wide() })
	if _, detail := p.boxes(); detail.Height == p.size.Height && !log && !wide {
		box.Size = detail.Size
	}
	return box
}

func (p *Pane) layOut() {
	p.table.filter.Resize(min(p.size.Width-4, 44), 1)
	p.detail.drawnAt = ui.Size{} // the theme may have changed too
}

// View implements ui.Pane.
func (p *Pane) View() []string {
	list, detail := p.boxes()
	var side []string
	switch {
	case p.dialog != nil:
		detail = p.dialogBox()
		title, lines := p.dialog.view(detail.Inner())
		detail.Title = p.Theme.Title.Paint(ui.Clean(title))
		side = p.Theme.Draw(detail, lines)
	case detail.Width > 0:
		side = p.detailView(detail)
	}
	switch {
	case detail.Size == p.size:
		return side
	case detail.Height == p.size.Height:
		return ui.Beside(p.listView(list), side)
	default:
		return append(p.listView(list), side...)
	}
}

func (p *Pane) listView(box ui.Box) []string {
	t := p.Theme
	if !box.Bare {
		box.Title = t.Title.Paint("Workers")
		if len(p.table.rows) > 0 {
			box.Corner = t.Dim.Paint(fmt.Sprintf("%d of %d", p.table.cursor+1, len(p.table.rows)))
		}
	}
	inner := box.Inner()
	var lines []string
	if p.table.filterRows() > 0 {
		lines = p.table.filter.View(t)
		inner.Height--
	}
	switch {
	case p.snapshot == nil:
		lines = t.Empty(inner, "Looking for workers…", "")
	case len(p.table.rows) > 0:
		lines = append(lines, p.table.view(t, p.Now(), inner, box.Bare)...)
	case p.table.filter.Value() != "":
		lines = append(lines, t.Empty(inner, "No worker matches.", p.Hint("Press %s to clear the filter.", ui.WayOut(p)))...)
	case len(p.snapshot.Workers) > 0:
		lines = t.Empty(inner, "No workers in this repository.", p.Hint("Press %s to give an agent a task, or %s to see the other repositories.", action.NewWorker, action.AllRepositories))
	default:
		lines = t.Empty(inner, "No workers yet.", p.Hint("Press %s to give an agent a task. It gets a worktree and a branch of its own.", action.NewWorker))
	}
	return t.Draw(box, lines)
}
