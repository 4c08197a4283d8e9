package ui

import (
	"bytes"
	"fmt"
	"strings"

	"jig/models/markdown"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Markdown cleans and draws a page. It keeps the author's line breaks, and hides
// no text: comments and the targets of links are shown.
func (t *Theme) Markdown(page string, width int) (lines []string) {
	page = CleanLines(strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(page), "\n"))
	if rest, ok := strings.CutPrefix(page, "---\n"); ok && strings.Contains(rest, "\n---") { // front matter
		page = "~~~~~~\n" + strings.Replace(rest, "\n---", "\n~~~~~~\n", 1)
	}
	d := drawing{t, []byte(page)}
	return d.children(markdown.Parse(d.source, boldOnly{parser.NewEmphasisParser()}), t.Plain, width)
}

// boldOnly leaves a single * or _ alone, and ** beside a slash, since notes are full of globs and names.
type boldOnly struct{ parser.InlineParser }

func (b boldOnly) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if before := block.PrecendingCharacter(); !bytes.HasPrefix(line, []byte("**")) || bytes.HasPrefix(line, []byte("**/")) || before == '/' {
		return nil
	}
	return b.InlineParser.Parse(parent, block, pc)
}

// drawing is one page being drawn.
type drawing struct {
	*Theme
	source []byte
}

func (d drawing) children(parent ast.Node, colour Ink, width int) (lines []string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if lines != nil && d.followsGap(n) {
			lines = append(lines, "")
		}
		lines = append(lines, d.block(n, colour, width)...)
	}
	return lines
}

// followsGap reports whether the line above a block is empty.
func (d drawing) followsGap(n ast.Node) bool {
	above := d.source[:max(bytes.LastIndexByte(d.source[:max(n.Pos(), 0)], '\n'), 0)]
	return len(bytes.Trim(above[bytes.LastIndexByte(above, '\n')+1:], " >")) == 0
}

func (d drawing) block(n ast.Node, colour Ink, width int) []string {
	raw := strings.TrimSuffix(string(n.Lines().Value(d.source)), "\n")
	switch n := n.(type) {
	case *ast.Heading:
		if colour = d.Title; n.Level > 2 {
			colour = d.Bold
		}
	case *ast.ThematicBreak:
		return []string{d.Frame.Paint(strings.Repeat("─", max(width, 1)))}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return margin(d.Frame.Paint("│ "), d.Code(d.Info, raw, width-2))
	case *ast.HTMLBlock:
		if n.HasClosure() {
			raw += "\n" + strings.TrimSuffix(string(n.ClosureLine.Value(d.source)), "\n")
		}
		return Prose(d.Dim, raw, width)
	case *ast.List:
		return d.children(n, colour, width)
	case *ast.Blockquote:
		if width < narrowest {
			return d.children(n, d.Dim, width)
		}
		return margin(d.Frame.Paint("▎ "), d.children(n, d.Dim, width-2))
	case *ast.ListItem:
		return d.item(n, colour, width)
	}
	if strings.HasPrefix(raw, "|") { // a table
		return d.Code(colour, raw, width)
	}
	var lines []string
	for _, line := range d.inline([]runs{nil}, n, colour) {
		lines = append(lines, line.wrap(width)...)
	}
	return lines
}

// narrowest is the width below which nested blocks are indented no further.
const narrowest = 10

func (d drawing) item(n *ast.ListItem, colour Ink, width int) []string {
	sign := d.Accent.Paint("• ")
	if number, _, _ := bytes.Cut(d.source[n.Pos():], []byte{n.Parent().(*ast.List).Marker}); n.Parent().(*ast.List).IsOrdered() {
		sign = d.Accent.Paint(fmt.Sprintf("%.4s. ", bytes.TrimSpace(number)))
	}
	if n.HasChildren() {
		if first, ok := n.FirstChild().FirstChild().(*ast.Text); ok && first.Segment.Len() > 4 {
			switch strings.ToLower(string(first.Value(d.source)[:4])) {
			case "[ ] ":
				sign, first.Segment.Start = d.Warn.Paint("☐ "), first.Segment.Start+4
			case "[x] ":
				sign, colour, first.Segment.Start = d.Good.Paint("✓ "), d.Dim, first.Segment.Start+4
			}
		}
	}
	if width < narrowest {
		sign = ""
	}
	lines := d.children(n, colour, width-Width(sign))
	if lines == nil {
		return []string{sign}
	}
	return Hang(sign, lines)
}

// inline adds a node's text to the last of lines, and starts a new one at each line break.
func (d drawing) inline(lines []runs, parent ast.Node, colour Ink) []runs {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			value, broken := strings.CutSuffix(string(n.Value(d.source)), "\n")
			lines[len(lines)-1] = append(lines[len(lines)-1], run{colour, value})
			if broken || n.SoftLineBreak() || n.HardLineBreak() {
				lines = append(lines, nil)
			}
		case *ast.CodeSpan:
			lines = d.inline(lines, n, d.Info)
		default:
			lines = d.inline(lines, n, d.Bold)
		}
	}
	return lines
}

func margin(sign string, lines []string) []string {
	for i := range lines {
		lines[i] = sign + lines[i]
	}
	return lines
}
