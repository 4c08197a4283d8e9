package mask

import (
	"cmp"
	"slices"
	"strings"
)

// edit replaces the bytes from start up to end.
type edit struct {
	start, end int
	text       string
}

// apply makes edits that are in order and do not overlap.
func apply(s string, edits []edit) string {
	var r rewriter
	return r.finish(s, edits)
}

// rewriter makes a text's edits a few at a time. It copies nothing until the first.
type rewriter struct {
	out  strings.Builder
	done int
}

// apply takes edits in order. One that overlaps the last is joined to it, as in merged.
func (r *rewriter) apply(s string, edits []edit) {
	if len(edits) > 0 && r.out.Cap() == 0 {
		r.out.Grow(withRoom(len(s)))
	}
	for _, e := range edits {
		if e.start >= r.done {
			r.out.WriteString(s[r.done:e.start])
			r.out.WriteString(e.text)
		}
		r.done = max(r.done, e.end)
	}
}

// finish makes the last edits, and returns the text.
func (r *rewriter) finish(s string, edits []edit) string {
	r.apply(s, edits)
	if r.out.Cap() == 0 {
		return s
	}
	r.out.WriteString(s[r.done:])
	return r.out.String()
}

// withRoom allows for placeholders that are longer than what they replace, so
// that a few bytes too many do not have a large text copied.
func withRoom(size int) int { return size + size/8 }

// merged orders edits, and joins those that overlap under the first one's text.
func merged(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	out := edits[:0]
	for _, e := range edits {
		if last := len(out) - 1; last >= 0 && e.start < out[last].end {
			out[last].end = max(out[last].end, e.end)
		} else {
			out = append(out, e)
		}
	}
	return out
}

const esc = 0x1b

// colours finds the terminal's colour and erase codes, as edits that drop them.
func colours(s string) (codes []edit) {
	for i := 0; ; {
		next := strings.IndexByte(s[i:], esc)
		if next < 0 {
			return codes
		}
		start := i + next
		i = start + 1
		if codes == nil { // growing the list would take twice as much
			codes = make([]edit, 0, strings.Count(s[start:], "\x1b"))
		}
		if strings.HasPrefix(s[i:], "(B") {
			codes = append(codes, edit{start: start, end: i + 2})
		} else if at(s, i) == '[' {
			if end := skip(s, i+1, isParameter); oneOf(at(s, end), "mK") {
				codes = append(codes, edit{start: start, end: end + 1})
			}
		}
	}
}

func withoutColours(s string) string { return apply(s, colours(s)) }

// colouredOffset turns an offset in withoutColours(s) into one in s.
func colouredOffset(s string, offset int) int { return codedOffset(offset, colours(s)) }

// codedOffset turns an offset in a text without its codes into one in the text with them.
func codedOffset(offset int, codes []edit) int {
	return recolour([]edit{{start: offset, end: offset + 1}}, codes)[0].start
}

func isParameter(b byte) bool { return b >= '0' && b <= ';' }

// recolour moves ordered edits of a text whose codes were dropped or decoded onto the text with them.
func recolour(edits, codes []edit) []edit {
	shift := 0
	// move returns the bytes that the one at i came from.
	move := func(i int) (start, end int) {
		for ; len(codes) > 0 && codes[0].start <= i+shift; codes = codes[1:] {
			code := codes[0]
			if code.text != "" && code.start == i+shift {
				return code.start, code.end
			}
			shift += code.end - code.start - len(code.text)
		}
		return i + shift, i + shift + 1
	}
	for i, e := range edits {
		edits[i].start, _ = move(e.start)
		_, edits[i].end = move(e.end - 1)
	}
	return edits
}

// shifted moves the edits of a part onto the text in which it starts at from.
func shifted(edits []edit, from int) []edit {
	for i := range edits {
		edits[i].start += from
		edits[i].end += from
	}
	return edits
}

// linesAround widens a part of s to whole lines.
func linesAround(s string, start, end int) (from, to int) {
	if to = indexFrom(s, "\n", min(end, len(s))); to < 0 {
		to = len(s)
	}
	return strings.LastIndexByte(s[:start], '\n') + 1, to
}
