package mask

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// scanner finds the personal data in one line. It passes over the line once,
// and each detector looks only a bounded way round the byte that triggered it.
type scanner struct {
	m *masker
	s string
	// label is the line before.
	label string
	edits []edit
	// made takes the older edits of a long document, which would outweigh its
	// text, unless keepsEdits says that they are for another text.
	made       rewriter
	keepsEdits bool
	// parent is the field of the indented block that the line is in.
	parent field
	// floor is where the last escape or placeholder ended; no match reaches back past it.
	floor int
	// Up to these offsets, digits belong to an identifier, and percent escapes were decoded.
	identifierEnd, decoded int
}

func (sc *scanner) add(start, end int, text string) int {
	if text != sc.s[start:end] {
		sc.edits = append(sc.edits, edit{start, end, text})
	}
	sc.floor = end
	return end
}

// maxEdits is how many edits a scanner holds before it makes the older half.
const maxEdits = 512

// settle makes the older edits. It is for the start of a member of a document,
// behind which no later match reaches.
func (sc *scanner) settle() {
	if sc.keepsEdits || len(sc.edits) < maxEdits {
		return
	}
	edits := merged(sc.edits)
	sc.made.apply(sc.s, edits[:len(edits)/2])
	sc.edits = slices.Delete(edits, 0, len(edits)/2)
}

// masked ends the scan, and returns the text with all its edits.
func (sc *scanner) masked() string { return sc.made.finish(sc.s, merged(sc.edits)) }

func (sc *scanner) scanLine(l *layout) {
	i := 0
	switch s := sc.s; {
	case l.json.depth > 0:
		i = sc.walk(&l.json, 0)
	case at(s, 0) == '"' && stringEnd(s, 0) == len(s) && json.Valid([]byte(s)):
		i, _ = sc.jsonString(0, plain)
	default:
		i = sc.block(&l.blocks)
	}
	sc.scan(&l.json, i)
}

// scan reads the line from i. A document that is open at its end is left in st.
func (sc *scanner) scan(st *jsonState, i int) {
	for s := sc.s; i < len(s); {
		b, next := s[i], 0
		switch {
		case isLetter(b):
			next = sc.word(i)
		case isDigit(b):
			next = sc.number(i)
		case b == ' ':
		case b == ':' || b == '=':
			next = sc.pair(i)
		case b == '>':
			next = sc.element(i)
		case b == '@':
			next = sc.email(i)
		case b == '{' || b == '[':
			next = sc.bracket(st, i)
		case b == '%' || b == '\\':
			next = sc.escape(i)
		}
		i = max(i+1, next)
	}
}

func (sc *scanner) word(i int) int {
	s := sc.s
	end := skip(s, i, isAlnum)
	switch after := at(s, end); {
	case after == '#' || after == ' ' && at(s, end+1) == '*':
		if n := placeholderLen(s[i:]); n > 0 {
			sc.floor = i + n
			return i + n
		}
	case after == ':' && (end-i == 3 || end-i == 4) && all(s[i:end], isHex) && i >= sc.identifierEnd:
		return max(end, sc.ipv6(i))
	case after == ':' && (end-i == 3 && hasPrefixFold(s[i:], "sip") || end-i == 4 && hasPrefixFold(s[i:], "sips")):
		stop := skip(upTo(s, end+256), end+1, func(b byte) bool { return isDotted(b) || oneOf(b, "+@:%") })
		if stop = skipBack(s, stop, func(b byte) bool { return !isAlnum(b) }); stop > end && strings.ContainsAny(s[end:stop], "@+0123456789") {
			return sc.add(i, stop, sc.m.hashed("personal", s[i:stop]))
		}
	}
	if isDigit(at(s, i+2)) && isDigit(at(s, i+3)) && i >= sc.identifierEnd {
		return max(end, sc.iban(i))
	}
	return end
}

func (sc *scanner) bracket(st *jsonState, i int) int {
	if n := placeholderLen(sc.s[i:]); n > 0 {
		sc.floor = i + n
		return i + n
	}
	if !opensJSON(sc.s, i) {
		return 0
	}
	st.depth, st.expect, st.field, st.values = 0, aValue, plain, 0
	// As in address={"city":…
	if sep := skipBack(sc.s, i, isBlank) - 1; oneOf(at(sc.s, sep), ":=") {
		if key, ok := sc.keyBefore(sep); ok {
			st.field = key.field
		}
	}
	sc.floor = sc.walk(st, i)
	return sc.floor
}

const maxLayers = 3

// escape steps over \n or %20. The word round a percent escape is also read decoded.
func (sc *scanner) escape(i int) int {
	s, n := sc.s, escapeLen(sc.s, i)
	if n == 0 {
		return 0
	}
	if s[i] == '%' && i >= sc.decoded {
		inURL := func(b byte) bool { return b > ' ' && !oneOf(b, "\"'<>{}[]") }
		start := sc.floor + skipBack(s[sc.floor:], i-sc.floor, inURL)
		sc.decoded = skip(s, i, inURL)
		sc.decode(start, sc.decoded)
	}
	sc.floor = i + n
	return i + n
}

func (sc *scanner) decode(start, end int) {
	if sc.m.layers == maxLayers {
		sc.edits = append(sc.edits, edit{start, end, unparseable})
		return
	}
	raw := sc.s[start:end]
	text := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		b := raw[i]
		if b == '%' && escapeLen(raw, i) > 0 {
			code, _ := strconv.ParseUint(raw[i+1:i+3], 16, 8) // escapeLen saw two hex digits
			b, i = byte(code), i+2
		}
		text = append(text, b)
	}
	inner := scanner{m: sc.m, s: string(text), keepsEdits: true}
	sc.m.layers++
	inner.scan(&jsonState{}, 0)
	sc.m.layers--
	from, to := 0, 0
	rawOffset := func(offset int) int {
		for ; from < offset; from++ {
			if to++; raw[to-1] == '%' && escapeLen(raw, to-1) > 0 {
				to += 2
			}
		}
		return start + to
	}
	for _, e := range merged(inner.edits) {
		sc.edits = append(sc.edits, edit{rawOffset(e.start), rawOffset(e.end), e.text})
	}
}

// nearBytes is how far before a number a word such as "phone" may stand and still describe it.
const nearBytes = 48

// hasWordNear reports whether one of the words stands near s[start:end].
func (sc *scanner) hasWordNear(words string, start, end int) bool {
	from := max(0, start-nearBytes)
	return hasWord(sc.s, from, start, words) || hasWord(sc.s, end, min(len(sc.s), end+nearBytes/3), words) ||
		from == 0 && strings.HasSuffix(strings.TrimSpace(sc.label), ":") && hasWord(sc.label, 0, len(sc.label), words)
}

// hasWord looks among the words that start in s[from:to]. A placeholder is no word.
func hasWord(s string, from, to int, words string) bool {
	if isLetter(at(s, from-1)) {
		from = skip(s[:to], from, isLetter)
	}
	for i := from; i < to; i++ {
		if !isLetter(s[i]) {
			continue
		}
		end := skip(upTo(s, i+16), i+1, isLower)
		if end == i+1 {
			end = skip(upTo(s, i+16), i, isUpper)
		}
		if end-i >= 2 && listed(words, strings.ToLower(s[i:end])) && placeholderLen(s[i:]) == 0 {
			return true
		}
		i = max(i, end-1)
	}
	return false
}

// wordBefore returns in lower case the word that ends just before i.
func (sc *scanner) wordBefore(i int) string {
	s := sc.s[max(0, i-20):i]
	end := skipBack(s, len(s), func(b byte) bool { return oneOf(b, " :=#\"'") })
	return strings.ToLower(s[skipBack(s, end, isLetter):end])
}
