package mask

import "strings"

// maxElement bounds a tag with its attributes, and the text inside it.
const maxElement = 256

// tagBefore returns the name of the XML tag that opens at the > at i, and its field.
func (m *masker) tagBefore(s string, i int) (string, field) {
	s = s[max(0, i-maxElement):i]
	open := skipBack(s, len(s), func(b byte) bool { return b != '<' && b != '>' })
	if at(s, open-1) != '<' || strings.HasSuffix(s, "/") {
		return "", plain
	}
	name := s[open:skip(s, open, func(b byte) bool { return isDotted(b) || b == ':' })]
	return name, m.meaning(name[strings.LastIndexByte(name, ':')+1:]).inText
}

// element masks the text of an element that opens and closes in the line.
func (sc *scanner) element(i int) int {
	s, start := sc.s, i+1
	name, f := sc.m.tagBefore(s, i)
	if !f.personal() {
		return 0
	}
	end := skip(upTo(s, start+maxElement), start, func(b byte) bool { return b != '<' })
	if !strings.HasPrefix(s[end:], "</"+name+">") || f == bareName { // which in XML is mostly a project's
		return 0
	}
	if masked, ok := sc.m.value(f, s[start:end], inPair); ok {
		return sc.add(start, end, masked)
	}
	return 0
}
