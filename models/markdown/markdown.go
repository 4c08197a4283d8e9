// Package markdown parses a page for the engine and the screen alike.
package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxDepth is how deeply lists and quotes may nest. The time that goldmark takes grows with its square.
const maxDepth = 24

// Parse returns the tree of a page. It finds code spans, and whatever else the given parser finds within a line.
func Parse(source []byte, inline parser.InlineParser) ast.Node {
	blocks := parser.DefaultBlockParsers()
	for i := range blocks {
		blocks[i].Value = shallow{blocks[i].Value.(parser.BlockParser)}
	}
	inlines := parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(inline, 2))
	return parser.NewParser(parser.WithBlockParsers(blocks...), inlines).Parse(text.NewReader(source))
}

// shallow opens no list or quote below maxDepth, so the rest of such a line is text.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth && s.Trigger() != nil && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}
