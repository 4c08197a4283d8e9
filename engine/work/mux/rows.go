package mux

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// SelfContained makes each row set and reset its own colours, which a
// multiplexer lets run on from one row to the next. It drops every other
// sequence and control character but tab, and changes lines in place.
func SelfContained(lines []string) []string {
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	var pen uv.Style
	for i, line := range lines {
		var row strings.Builder
		var written uv.Style
		for line != "" {
			n := strings.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' })
			if n == 0 {
				var seq string
				seq, _, n, _ = ansi.DecodeSequence(line, ansi.NormalState, parser)
				if ansi.HasCsiPrefix(seq) && parser.Command() == 'm' {
					uv.ReadStyle(parser.Params(), &pen)
				}
				line = line[max(n, 1):]
				continue
			}
			if n < 0 {
				n = len(line)
			}
			row.WriteString(pen.Diff(&written) + line[:n])
			written, line = pen, line[n:]
		}
		if !written.IsZero() {
			row.WriteString(ansi.ResetStyle)
		}
		lines[i] = row.String()
	}
	return lines
}
