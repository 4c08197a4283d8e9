package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// contextStep is how many more lines one key shows on each side of a hunk.
const contextStep = 10

// hasMore is false for a file whose hunks are all of it.
func (f *file) hasMore() bool {
	return !f.Created && !f.Deleted && f.NewMode != "120000" && f.NewMode != "160000"
}

func (p *Pane) moreContext() tea.Cmd {
	d := p.doc
	f, j := d.inFile(), d.here().hunk
	if f.text != nil {
		return d.widen(f, j)
	}
	diff := d.diff
	p.queue.add(func() slowPart {
		return func() finished {
			text, err := p.engine.Text(p.Ctx, diff, f.Path)
			return func() tea.Cmd {
				if err != nil {
					return fail("Could not read "+f.Path, err)
				}
				f.text = text
				return d.widen(f, j)
			}
		}
	})
	return nil
}

// widen adds lines around a hunk, up to its neighbours.
func (d *document) widen(f *file, j int) tea.Cmd {
	h := f.hunks[j]
	end := h.NewStart + h.NewCount
	from, to := max(h.NewStart-contextStep, f.endBefore(j)), min(end+contextStep, len(f.text)+1)
	if j+1 < len(f.hunks) {
		to = min(to, f.hunks[j+1].NewStart)
	}
	if to < end || from > h.NewStart || from == h.NewStart && to == end {
		return say("There are no more lines around this hunk.")
	}
	context := func(from, to int) (lines []string) {
		for _, line := range f.text[from-1 : to-1] {
			lines = append(lines, " "+line)
		}
		return lines
	}
	above, more := h.NewStart-from, h.NewStart-from+to-end
	d.rearrange(func() {
		h.Lines = slices.Concat(context(from, h.NewStart), h.Lines, context(end, to))
		h.OldStart, h.NewStart, h.above = h.OldStart-above, from, h.above+above
		h.OldCount, h.NewCount = h.OldCount+more, h.NewCount+more
		h.view, d.anchor = f.view.Hunk(h.Hunk), nil
		h.rows = h.view.Rows(d.look)
	})
	// Show the lines that came above, as far as the cursor stays in the upper half.
	d.top = d.advance(d.top, -max(0, min(above, d.room/2-d.rowOf(d.cursor))))
	return nil
}

// endBefore is the number of the first line that no earlier hunk shows.
func (f *file) endBefore(j int) int {
	if j == 0 {
		return 1
	}
	return f.hunks[j-1].NewStart + f.hunks[j-1].NewCount
}
