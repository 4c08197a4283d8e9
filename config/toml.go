package config

import (
	"bytes"
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlTree builds a tree from go-toml's stream of headers and assignments.
type tomlTree struct {
	builder
	parser unstable.Parser
	// start is where the parser's input begins in the file.
	start       int
	root, table *node
}

func parseTOML(data []byte) document {
	t := tomlTree{builder: builder{data: data}, root: &node{}}
	t.table = t.root
	if offset := runaway(data); offset >= 0 {
		t.fail(offset, tooDeep)
		return document{t.root, t.err}
	}
	// Each error costs a pass, so a file of nothing but errors is given up on.
	for errorsLeft := 20; t.start < len(data) && errorsLeft > 0; errorsLeft-- {
		t.parser.Reset(data[t.start:])
		for t.parser.NextExpression() {
			if e := t.parser.Expression(); e.Kind == unstable.KeyValue {
				t.assign(t.table, e, 0)
			} else {
				t.header(e)
			}
		}
		if t.parser.Error() == nil {
			break
		}
		t.skipError(t.parser.Error())
	}
	return document{t.root, t.err}
}

// runaway finds a pile of open brackets, on which the parser would spend most of
// a gigabyte of stack. It ignores quoting, so its limit is generous.
func runaway(data []byte) (offset int) {
	depth := 0
	for i, c := range data {
		switch c {
		case '[', '{':
			if depth++; depth > maxKeys {
				return i
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return -1
}

// skipError notes a syntax error and moves on to the next header.
func (t *tomlTree) skipError(err error) {
	offset := len(t.data)
	var parseErr *unstable.ParserError
	if errors.As(err, &parseErr) && parseErr.Highlight != nil {
		// Highlight is a slice of the input, so its capacity gives its place.
		offset = max(t.start, min(cap(t.data)-cap(parseErr.Highlight), offset))
	}
	offset = min(offset, len(t.data)-1)
	line := lineAround(t.data, offset)
	t.fail(offset, "is not valid TOML ("+err.Error()+"); "+syntaxFix(line))
	// A bad header ends the table before it, which is then whole.
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("[")) {
		t.table.torn = true
	}
	t.table, t.start = &node{}, len(t.data)
	if next := bytes.Index(t.data[offset:], []byte("\n[")); next >= 0 {
		t.start = offset + next + 1
	}
}

// descend follows a dotted key up to its last word, making tables on the way.
func (t *tomlTree) descend(table *node, e *unstable.Node) (parent *node, key string, offset int) {
	depth := 0
	for words := e.Key(); words.Next(); depth++ {
		word := words.Node()
		key, offset = string(word.Data), t.start+int(word.Raw.Offset)
		if words.IsLast() {
			break
		}
		if depth == maxDepth {
			t.fail(offset, tooDeep)
			return &node{}, key, offset
		}
		next := t.child(table, key, offset)
		if next != nil && next.shape == aList && !next.closed {
			next = next.children[len(next.children)-1]
		}
		if next == nil || next.shape != aTable {
			next = t.add(table, key, offset)
		}
		table = next
	}
	return table, key, offset
}

const tooDeep = "is nested too deeply; compare it with the examples in `jig docs config`"

// maxKeys is far more than any table needs, and keeps searching one cheap.
const maxKeys = 500

func (t *tomlTree) child(table *node, key string, offset int) *node {
	if len(table.children) >= maxKeys {
		t.fail(offset, "has too many keys in one table; remove some")
	}
	for _, n := range table.children[:min(len(table.children), maxKeys)] {
		if n.key == key {
			return n
		}
	}
	return nil
}

// header opens a table. What TOML forbids, defining a name twice, leaves two
// nodes with one key, which the decoder reports as it does for JSON.
func (t *tomlTree) header(e *unstable.Node) {
	parent, key, offset := t.descend(t.root, e)
	want := aTable
	if e.Kind == unstable.ArrayTable {
		want = aList
	}
	n := t.child(parent, key, offset)
	if n == nil || n.closed || n.shape != want {
		n = t.add(parent, key, offset)
		n.shape = want
	}
	if want == aList {
		n = t.add(n, "", offset)
	}
	n.closed = true
	t.table = n
}

func (t *tomlTree) assign(table *node, e *unstable.Node, depth int) {
	parent, key, offset := t.descend(table, e)
	t.fill(t.add(parent, key, offset), e.Value(), offset, depth)
}

func (t *tomlTree) fill(n *node, value *unstable.Node, offset, depth int) {
	n.closed = true
	if depth > maxDepth {
		t.fail(offset, tooDeep)
		return
	}
	switch value.Kind {
	case unstable.InlineTable:
		for items := value.Children(); items.Next(); {
			t.assign(n, items.Node(), depth+1)
		}
	case unstable.Array:
		n.shape = aList
		for items := value.Children(); items.Next(); {
			if raw := items.Node().Raw; raw.Length > 0 {
				offset = t.start + int(raw.Offset)
			}
			t.fill(t.add(n, "", offset), items.Node(), offset, depth+1)
		}
	case unstable.String:
		n.shape, n.text = aText, string(value.Data)
	case unstable.Integer:
		n.shape, n.text = anInteger, string(value.Data)
	case unstable.Bool:
		n.shape, n.text = aBool, string(value.Data)
	case unstable.Float:
		n.shape, n.text = aFraction, string(value.Data)
	default:
		n.shape = aDate
	}
}
