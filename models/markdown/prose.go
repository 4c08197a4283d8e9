package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
)

// Prose returns a page with its code blocks and HTML comments turned into
// spaces, so that an example is not taken for a heading or a field. Every offset
// still holds. With forgiving, a block that is never closed counts as prose.
func Prose(page string, forgiving bool) string {
	source := []byte(page)
	for i, c := range source {
		if c == '\r' && !strings.HasPrefix(page[i:], "\r\n") {
			source[i] = '\n'
		}
	}
	out := []byte(page)
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			if out[i] != '\n' && out[i] != '\r' {
				out[i] = ' '
			}
		}
	}
	_ = ast.Walk(Parse(source, parser.NewRawHTMLParser()), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if start, end, closed := extent(n, source); entering && (closed || !forgiving) {
			blank(start, end)
		}
		return ast.WalkContinue, nil
	})
	return string(out)
}

// extent returns where a code block or comment lies, and zeros for any other node.
func extent(n ast.Node, source []byte) (start, end int, closed bool) {
	start = max(n.Pos(), 0)
	switch n.Kind() {
	case ast.KindCodeBlock:
		return n.Lines().At(0).Start, n.Lines().At(n.Lines().Len() - 1).Stop, true
	case ast.KindFencedCodeBlock:
		end = endOfLine(source, start)
		if lines := n.Lines(); lines.Len() > 0 {
			end = lines.At(lines.Len() - 1).Stop
		}
		next := endOfLine(source, end)
		if last := bytes.Trim(source[end:next], "> \t\r\n"); len(last) >= 3 && len(bytes.Trim(last, "`~")) == 0 {
			return start, next, true
		}
		return start, end, false
	case ast.KindHTMLBlock, ast.KindRawHTML:
		if comment := bytes.TrimLeft(source[start:], " "); bytes.HasPrefix(comment, []byte("<!--")) {
			_, after, closed := bytes.Cut(comment, []byte("-->"))
			return start, len(source) - len(after), closed
		}
	}
	return 0, 0, false
}

func endOfLine(source []byte, from int) int {
	_, after, _ := bytes.Cut(source[from:], []byte("\n"))
	return len(source) - len(after)
}
