package rig

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

// The sizes of a picture, in pixels, and its colours where the screen sets none.
const (
	cellWidth, cellHeight, padding, between = 8, 17, 12, 10
	paper, ink                              = "#1b1d24", "#d7dae3"
)

// Colours returns what the window shows, with the sequences that colour it.
func (t *Terminal) Colours() string { return t.tmux("capture-pane", "-p", "-e", "-N", "-t", t.pane) }

// Picture draws screens, as Colours gives them, one below the other as SVG.
func Picture(cols int, screens ...string) string {
	var body strings.Builder
	width, top := cols*cellWidth+2*padding, 0
	for _, screen := range screens {
		rows := strings.Count(screen, "\n") + 1
		cells := vt.NewEmulator(cols, rows)
		_, _ = cells.WriteString(strings.ReplaceAll(screen, "\n", "\r\n")) // it keeps all in memory
		height := rows*cellHeight + 2*padding
		fmt.Fprintf(&body, "<rect y=\"%d\" width=\"%d\" height=\"%d\" rx=\"8\" fill=\"%s\"/>\n", top, width, height, paper)
		for y := range rows {
			drawRow(&body, cells, y, top+padding+y*cellHeight)
		}
		top += height + between
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13.3">`+"\n%s</svg>\n",
		width, top-between, body.String())
}

// drawRow places each character itself, so that the columns hold in any font.
func drawRow(out *strings.Builder, cells *vt.Emulator, y, top int) {
	var grounds, words strings.Builder
	for x := 0; x < cells.Width(); {
		style, from := cells.CellAt(x, y).Style, x
		var text string
		var places []string
		for ; x < cells.Width() && cells.CellAt(x, y).Style.Equal(&style); x++ {
			if char := strings.TrimSpace(cells.CellAt(x, y).Content); char != "" {
				text, places = text+char, append(places, fmt.Sprint(padding+x*cellWidth))
			}
		}
		front, back, look := hex(style.Fg, ink), hex(style.Bg, paper), ""
		if style.Attrs&uv.AttrReverse != 0 {
			front, back = back, front
		}
		if style.Attrs&uv.AttrBold != 0 {
			look = ` font-weight="bold"`
		}
		if back != paper {
			fmt.Fprintf(&grounds, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`, padding+from*cellWidth, top, (x-from)*cellWidth, cellHeight, back)
		}
		if text != "" {
			fmt.Fprintf(&words, `<text x="%s" y="%d" fill="%s"%s>%s</text>`, strings.Join(places, " "), top+cellHeight-4, front, look, html.EscapeString(text))
		}
	}
	out.WriteString(grounds.String() + words.String() + "\n")
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
