package mask

import (
	"hash"
	"strings"
	"unicode/utf8"
)

const (
	// maxNesting counts texts inside strings inside texts.
	maxNesting = 8
	maxRounds  = 8
)

// masker takes personal data out of one result or stream, once its secrets are gone.
type masker struct {
	c       *Cleaner
	company map[string]bool
	names   map[string]meaning
	mac     hash.Hash
	scratch []byte
	// nesting and layers count the strings and percent encodings round the text at hand.
	nesting, layers int
	err             error
}

// layout is what earlier lines say about the next. A copy of it is a snapshot.
type layout struct {
	json   jsonState
	blocks blocks
	table  table
	// last is the line before, if it is short enough to be a label.
	last string
}

func newMasker(c *Cleaner) *masker {
	m := &masker{c: c, company: map[string]bool{}, names: map[string]meaning{}}
	for _, name := range c.fields {
		if name = normalName(name); name != "" {
			m.company[name] = true
		}
	}
	return m
}

func (m *masker) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// text redacts and masks a whole text, which no earlier one bears on.
func (m *masker) text(text string) string {
	var out strings.Builder
	out.Grow(withRoom(len(text)))
	s := Stream{c: m.c, lines: &lineWriter{m: m, out: &out}}
	if len(text) > maxLine && !strings.Contains(text[:maxLine], "\n") {
		s.lines.line.Grow(withRoom(len(text)))
	}
	// In pieces, since bytes are a copy.
	for ; text != ""; text = text[min(len(text), maxHeld):] {
		_, _ = s.write([]byte(upTo(text, maxHeld))) // Close repeats its error
	}
	m.fail(s.Close())
	return out.String()
}

// document masks valid JSON until nothing more changes.
func (m *masker) document(text string) string {
	for range maxRounds {
		sc := scanner{m: m, s: text}
		sc.walk(&jsonState{}, 0)
		masked := sc.masked()
		if masked == text || m.err != nil {
			return masked
		}
		text = masked
	}
	return quote(unparseable)
}

// line masks a line, which has no line break, until nothing more changes. So a
// second cleaning finds nothing, and goes through the same states.
func (m *masker) line(text string, l *layout) string {
	if !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return unparseable
	}
	start, original := *l, text
	for range maxRounds {
		plain := withoutColours(text)
		masked := m.once(plain, l)
		switch {
		case masked == plain:
			return text
		case masked == unparseable && text == original || m.err != nil:
			return masked
		}
		text, *l = masked, start
	}
	return unparseable
}

// once makes one pass over a line.
func (m *masker) once(text string, l *layout) string {
	if text == unparseable {
		return text
	}
	sc := scanner{m: m, s: text, label: l.last}
	if l.json.depth > 0 || !sc.row(&l.table) {
		sc.scanLine(l)
	}
	l.last = ""
	if len(text) <= maxName {
		l.last = text
	}
	return sc.masked()
}

// inner masks the text of a string or a cell, which can have lines and JSON of its own.
func (m *masker) inner(text string, f field) string {
	if f == person && strings.Contains(text, " ") {
		f = bareName
	}
	if f.personal() {
		if masked, ok := m.value(f, text, inData); ok {
			return masked
		}
	}
	if isInert(text) {
		return text
	}
	if m.nesting >= maxNesting || !utf8.ValidString(text) {
		return unparseable
	}
	m.nesting++
	defer func() { m.nesting-- }()
	if strings.IndexByte(text, '\n') < 0 {
		plain := withoutColours(text)
		sc := scanner{m: m, s: plain}
		if f == identifier {
			sc.identifierEnd = len(plain)
		}
		sc.scan(&jsonState{}, 0)
		if masked := sc.masked(); masked != plain {
			return masked
		}
		return text
	}
	var l layout
	var out strings.Builder
	out.Grow(withRoom(len(text)))
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		plain := withoutColours(body)
		if masked := m.once(plain, &l); masked != plain {
			line = masked + line[len(body):]
		}
		out.WriteString(line)
	}
	return out.String()
}

// isInert reports that text is only words, as most keys and many values are.
func isInert(text string) bool {
	return all(text, func(b byte) bool { return isLetter(b) || b == '_' || b == ' ' || b == '-' || b == '.' || b == '/' })
}
