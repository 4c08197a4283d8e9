package panels

import (
	"fmt"
	"slices"
	"strings"

	"jig/views/ui"
)

const (
	gap = 2
	// leastWidth is how narrow a column gets before those to its right are left out.
	leastWidth = 9
)

// table is rows with a cursor, which stays on its row when they change.
type table struct {
	rows
	words []string
	// kept are the rows that pass the filter.
	kept        []row
	cursor, top int
}

func (b *table) set(r rows) {
	b.rows = r
	b.setWords(b.words)
}

func (b *table) setWords(words []string) {
	was, _ := b.chosen()
	b.words = words
	b.kept = slices.DeleteFunc(slices.Clone(b.all), func(r row) bool { return !matches(strings.Join(r.cells, " "), words) })
	for _, same := range []func(row) bool{
		func(r row) bool { return r.id == was.id && slices.Equal(r.cells, was.cells) },
		func(r row) bool { return r.id == was.id },
	} {
		if now, ok := b.chosen(); ok && same(now) {
			break
		}
		if i := slices.IndexFunc(b.kept, same); i >= 0 {
			b.cursor = i
			break
		}
	}
	b.move(0)
}

func (b *table) chosen() (row, bool) {
	if b.cursor >= len(b.kept) {
		return row{}, false
	}
	return b.kept[b.cursor], true
}

func (b *table) move(n int) { b.cursor = max(0, min(b.cursor+n, len(b.kept)-1)) }

func (b *table) count() string {
	switch total := len(b.all) + b.left; {
	case total == 0:
		return ""
	case b.left > 0 && len(b.words) == 0:
		return fmt.Sprintf("first %d of %d", len(b.all), total)
	case len(b.kept) < total:
		return fmt.Sprintf("%d of %d", len(b.kept), total)
	default:
		return ui.Count(total, "row")
	}
}

func (b *table) height(*ui.Theme, int) int { return len(b.kept) + min(len(b.kept), 1) }

// layout returns the widths of the columns that fit. The widest gives way first.
func (b *table) layout(width int) []int {
	var widths []int
	least, total := -gap, -gap
	for i, name := range b.columns {
		natural := max(b.widths[i], ui.Width(ui.Clean(name)))
		if least += gap + min(natural, leastWidth); least > width && i > 0 {
			break
		}
		widths, total = append(widths, natural), total+gap+natural
	}
	for ; total > max(width, 1); total-- {
		// The first column names the row, so it counts for half.
		widest := 0
		for i, w := range widths {
			if w > leastWidth && (widest == 0 && 2*w > widths[0] || widest > 0 && w > widths[widest]) {
				widest = i
			}
		}
		widths[widest]--
	}
	return widths
}

func (b *table) draw(t *ui.Theme, size ui.Size, focused bool) []string {
	widths := b.layout(size.Width - 2)
	line := func(cell func(int) string) string {
		cells := make([]string, len(widths))
		for i, width := range widths {
			cells[i] = ui.Fit(cell(i), width)
		}
		return strings.Join(cells, strings.Repeat(" ", gap))
	}
	header := "  " + t.Dim.Paint(strings.TrimRight(line(func(i int) string { return ui.Clean(strings.ToUpper(b.columns[i])) }), " "))
	if more := len(b.columns) - len(widths); more > 0 {
		header = ui.Spread(header, t.Warn.Paint(fmt.Sprint("+", more)), size.Width)
	}
	room := size.Height - 1
	scrolls := len(b.kept) > room && room > 1
	if scrolls {
		room--
	}
	from, to := ui.Window(b.top, b.cursor, len(b.kept), room)
	b.top = from
	lines := []string{header}
	for i, r := range b.kept[from:to] {
		lines = append(lines, cursorLine(t, line(func(i int) string { return r.cells[i] }), focused && from+i == b.cursor, size.Width))
	}
	switch {
	case to < len(b.kept):
		lines = append(lines, t.Warn.Paint("↓ "+ui.Count(len(b.kept)-to, "more row")))
	case scrolls:
		lines = append(lines, t.Dim.Paint("↑ "+ui.Count(from, "row")+" above"))
	}
	return lines
}
