package setup

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"jig/config"
)

// spot is a header or an assignment, and where it stands in the text.
type spot struct {
	// path is its whole key as written, of which the first depth words name the table that it is in.
	path  []string
	depth int
	// from is where its key starts.
	from int
	// Its value lies from start to end. A header has none, and ends at end.
	start, end int
	kind       unstable.Kind
	// lastItem is where a list's last text ends, or 0.
	lastItem int
}

func spotsIn(text string) (spots []spot, err error) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			spots = append(spots, assignment(text, table, e)...)
		} else {
			var end int
			table, end = keyOf(e)
			spots = append(spots, spot{path: table, depth: len(table), from: keyStart(e), end: end, kind: e.Kind})
		}
	}
	return spots, parser.Error()
}

func keyOf(e *unstable.Node) (words []string, end int) {
	for key := e.Key(); key.Next(); {
		words, end = append(words, string(key.Node().Data)), rawEnd(key.Node())
	}
	return words, end
}

func keyStart(e *unstable.Node) int {
	key := e.Key()
	key.Next()
	return int(key.Node().Raw.Offset)
}

func rawEnd(n *unstable.Node) int { return int(n.Raw.Offset + n.Raw.Length) }

// assignment returns its spot, and then those inside an inline table.
func assignment(text string, table []string, e *unstable.Node) []spot {
	words, end := keyOf(e)
	s := spot{path: slices.Concat(table, words), depth: len(table), from: keyStart(e), kind: e.Value().Kind}
	s.start = len(text) - len(strings.TrimLeft(text[end:], " \t="))
	s.end = s.start + valueLength(text[s.start:])
	var inner []spot
	for items := e.Value().Children(); items.Next(); {
		if s.kind == unstable.InlineTable {
			inner = append(inner, assignment(text, s.path, items.Node())...)
		} else if items.Node().Kind == unstable.String {
			s.lastItem = rawEnd(items.Node())
		}
	}
	return append([]spot{s}, inner...)
}

// valueLength measures the valid value that starts a text. The parser does not say where each kind ends.
func valueLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(",}#\r\n", c) >= 0:
			return len(strings.TrimRight(text[:i], " \t"))
		case c == '"' || c == '\'':
			i += stringLength(text[i:]) - 1
		case c == '#':
			i = lineEnd(text, i) - 1
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return len(strings.TrimRight(text, " \t"))
}

func stringLength(text string) int {
	mark := text[:1]
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(text, triple) {
		mark = triple
	}
	for i := len(mark); i < len(text); i++ {
		if text[i] == '\\' && mark[0] == '"' {
			i++
		} else if strings.HasPrefix(text[i:], mark) {
			return len(text) - len(strings.TrimLeft(text[i:], mark[:1]))
		}
	}
	return len(text)
}

func lineEnd(text string, from int) int {
	if n := strings.IndexAny(text[from:], "\r\n"); n >= 0 {
		return from + n
	}
	return len(text)
}

// setTOML makes one change, and leaves every other byte as it is.
func setTOML(text string, c Change) (string, error) {
	spots, err := spotsIn(text)
	if err != nil {
		return "", errors.New("is not valid TOML")
	}
	newline, path := "\n", slices.Clone(c.Key)
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	// The key joins the innermost table on its way that a header, braces or dotted keys have opened.
	var beside *spot
	best := 0
	for i, s := range spots {
		shared := sharedWords(c.Key, s.path)
		copy(path, s.path[:shared]) // in another spelling it would be another table
		header := s.kind == unstable.Table || s.kind == unstable.ArrayTable
		switch {
		case shared == len(path) && !header:
			return replace(text, s, c), nil
		case s.kind == unstable.InlineTable && shared == len(s.path):
			beside, best = &spots[i], len(path)+shared
		case shared >= max(best, 1) && shared >= s.depth && (shared > s.depth || shared == len(path)-1):
			beside, best = &spots[i], shared
		}
	}
	value := c.value()
	switch {
	case beside == nil:
		if text = strings.TrimRight(text, "\r\n"); text != "" {
			text += newline + newline
		}
		return text + "[" + dotted(path[:len(path)-1]) + "]" + newline + dotted(path[len(path)-1:]) + " = " + value + newline, nil
	case best > len(path):
		inside := strings.TrimSpace(text[beside.start+1 : beside.end-1])
		if inside != "" {
			inside += ", "
		}
		return text[:beside.start] + "{ " + inside + dotted(path[len(beside.path):]) + " = " + value + " }" + text[beside.end:], nil
	}
	at := lineEnd(text, beside.end)
	return text[:at] + newline + dotted(path[beside.depth:]) + " = " + value + text[at:], nil
}

func replace(text string, s spot, c Change) string {
	if c.Add == nil || s.kind != unstable.Array {
		return text[:s.start] + c.value() + text[s.end:]
	}
	if s.lastItem == 0 {
		return text[:s.start+1] + quoteAll(c.Add) + text[s.start+1:]
	}
	return text[:s.lastItem] + ", " + quoteAll(c.Add) + text[s.lastItem:]
}

func dotted(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			words[i] = config.Quote(word)
		}
	}
	return strings.Join(words, ".")
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = config.Quote(text)
	}
	return strings.Join(quoted, ", ")
}
