package mask

import "strings"

// blocks holds the keys that the line at hand is indented under, as in YAML.
type blocks struct {
	stack [16]block
	depth int
}

type block struct {
	indent uint8
	field  field
}

func (b *blocks) personal() bool { return b.depth > 0 && b.stack[b.depth-1].field.personal() }

// block places the line under its key. If the whole line is a part of that
// key's value, it masks it. It returns where scanning goes on.
func (sc *scanner) block(b *blocks) int {
	s := sc.s
	indent := skip(s, 0, isBlank)
	if indent == len(s) {
		return indent
	}
	// A list's items may stand level with its key.
	if strings.HasPrefix(s[indent:], "- ") {
		indent = skip(s, indent+1, isBlank)
	}
	for b.depth > 0 && int(b.stack[b.depth-1].indent) >= indent {
		b.depth--
	}
	if b.depth > 0 {
		sc.parent = b.stack[b.depth-1].field
	}
	colon := skip(s, indent, func(b byte) bool { return isDotted(b) || isQuote(b) })
	if at(s, colon) == ':' && (colon+1 == len(s) || isBlank(s[colon+1])) {
		opens := strings.Trim(s[colon+1:], " |>-+{[") == ""
		if k, ok := sc.keyBefore(colon); ok && opens && b.depth < len(b.stack) && indent < 256 {
			b.stack[b.depth] = block{uint8(indent), k.field}
			b.depth++
		}
		return indent
	}
	if !sc.parent.personal() || sc.parent == bareName || oneOf(at(s, indent), "{[") && placeholderLen(s[indent:]) == 0 {
		return indent
	}
	value := strings.TrimRight(s[indent:], " ,\"'")
	start := indent + skip(value, 0, isQuote)
	value = value[start-indent:]
	where := inPair
	if sc.parent >= nameField && !isNoValue(value+" ") {
		where = inData
	}
	if masked, ok := sc.m.value(sc.parent, value, where); ok {
		return sc.add(start, start+len(value), masked)
	}
	return indent
}
