package ui

import (
	"strings"
	"unicode/utf8"
)

// shape is a line of a diff as it is shown.
type shape struct {
	// text is clean. Its first code bytes are the line, and the rest remarks on its ending.
	text string
	code int
	// marks has for each byte of text its token, and the flags below.
	marks []byte
	// ends has the end of each row, when wrapped to width.
	ends  []int
	width int
	// found is the search whose matches are flagged.
	found           string
	lexed, compared bool
}

const (
	tokenBits   = 0x0f
	changedFlag = 0x10
	foundFlag   = 0x20
)

const tabWidth = 4

func (h *DiffHunk) shape(i int) *shape {
	l := &h.Lines[i]
	if l.shape != nil {
		return l.shape
	}
	raw, crlf := l.content()
	usual, blanks := crlf == h.crlf, false
	if l.partner != NoLine {
		other, otherCRLF := h.Lines[l.partner].content()
		usual = usual && crlf == otherCRLF || h.Lines[l.partner].unended
		blanks = raw != other && sameButForBlanks(raw, other)
	}
	s := spell(raw, blanks)
	ending := ""
	switch {
	case l.unended && h.file.link:
	case l.unended:
		ending = " ‹no newline›"
	case usual || !l.Changed():
	case crlf:
		ending = " ‹CRLF›"
	default:
		ending = " ‹LF›"
	}
	s.code, s.text = len(s.text), s.text+ending
	for range len(ending) {
		s.marks = append(s.marks, remark)
	}
	l.shape = s
	return s
}

// content returns the line without its sign and its ending.
func (l DiffLine) content() (text string, crlf bool) {
	if l.unended {
		return l.Text[1:], false
	}
	return strings.CutSuffix(l.Text[1:], "\r")
}

func sameButForBlanks(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, " \t"), strings.TrimLeft(b, " \t")
		shared := 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if a, b = a[shared:], b[shared:]; shared == 0 {
			return a == b
		}
	}
}

// spell is Clean with tab stops, and with a mark on what it spells out. With
// blanks, it also shows tabs and the spaces at the end, for a line in which only those changed.
func spell(raw string, blanks bool) *shape {
	var text strings.Builder
	text.Grow(len(raw) + 2*tabWidth)
	marks := make([]byte, 0, text.Cap())
	column, trailing := 0, len(strings.TrimRight(raw, " \t"))
	for at := 0; at < len(raw); {
		r, size := utf8.DecodeRuneInString(raw[at:])
		piece, kind := raw[at:at+size], ordinary
		switch {
		case isASCII(r) && !blanks:
			size = len(raw[at:]) - len(strings.TrimLeftFunc(raw[at:], isASCII))
			piece = raw[at : at+size]
		case r == '\t' && blanks:
			piece = "→" + spaces(tabWidth-1-column%tabWidth)
		case r == '\t':
			piece = spaces(tabWidth - column%tabWidth)
		case blanks && at >= trailing:
			piece = "·"
		case r == utf8.RuneError && size == 1, unseen(r):
			piece, kind = Clean(piece), spelled
		}
		text.WriteString(piece)
		for range len(piece) {
			marks = append(marks, kind)
		}
		column, at = column+utf8.RuneCountInString(piece), at+size
	}
	return &shape{text: text.String(), marks: marks}
}

// isASCII matches the printable ones, which take one byte and one cell.
func isASCII(r rune) bool { return r >= ' ' && r <= '~' }

// wrap returns the end of each row.
func (s *shape) wrap(width int) []int {
	if s.ends == nil || s.width != width {
		s.ends, s.width = nil, width
		if len(s.text) <= width {
			s.ends = []int{len(s.text)}
			return s.ends
		}
		end := 0
		for _, piece := range breakLine(s.text, width) {
			end += len(piece)
			s.ends = append(s.ends, end)
		}
	}
	return s.ends
}

func (s *shape) flag(flag byte, spans ...span) {
	for _, part := range spans {
		for part.from > 0 && part.from < len(s.text) && !utf8.RuneStart(s.text[part.from]) {
			part.from--
		}
		for i := part.from; i < part.to; i++ {
			s.marks[i] |= flag
		}
	}
}

func (s *shape) find(search string) {
	if s.found == search {
		return
	}
	s.found = search
	for i := range s.marks {
		s.marks[i] &^= foundFlag
	}
	for at := 0; search != ""; at += len(search) {
		next := Index(s.text[at:s.code], search)
		if next < 0 {
			return
		}
		at += next
		s.flag(foundFlag, span{at, at + len(search)})
	}
}

// colour returns a line's shape with all its marks.
func (h *DiffHunk) colour(i int, search string) *shape {
	s := h.shape(i)
	if partner := h.Lines[i].partner; partner != NoLine && !s.compared && !h.file.painter.plain {
		before, after := h.shape(min(i, partner)), h.shape(max(i, partner))
		removed, added := changedWords(before.text[:before.code], after.text[:after.code])
		if a, b := before.text[before.code:], after.text[after.code:]; a != b {
			removed, added = append(removed, span{before.code, len(before.text)}), append(added, span{after.code, len(after.text)})
		}
		before.flag(changedFlag, removed...)
		after.flag(changedFlag, added...)
		before.compared, after.compared = true, true
	}
	if !s.lexed && !h.file.painter.plain {
		h.lexAround(i)
	}
	s.find(search)
	return s
}

// lexAround gives syntax colours to a block of lines on one side. The lexer starts
// at a paragraph above, and may look below, so that it sees most comments and strings whole.
func (h *DiffHunk) lexAround(i int) {
	const block, margin = 32, 48
	otherSide := byte('-')
	if h.Lines[i].Text[0] == '-' {
		otherSide = '+'
	}
	from := i - i%block
	start, to := from, min(from+block, len(h.Lines))
	for start > max(from-margin, 0) && !h.startsParagraph(start) {
		start--
	}
	var text strings.Builder
	starts, needed := map[int]int{}, 0
	for j := start; j < min(to+margin, len(h.Lines)); j++ {
		if l := h.Lines[j].Text; l[0] != otherSide && len(l) <= longestCompared {
			s := h.shape(j)
			if from <= j && j < to && !s.lexed {
				starts[j], needed = text.Len(), text.Len()+s.code
			}
			text.WriteString(s.text[:s.code] + "\n")
		}
	}
	tokens := make([]token, needed)
	if h.shape(i).lexed = true; needed > 0 {
		h.file.lex(text.String(), tokens)
	}
	for j, at := range starts {
		s := h.Lines[j].shape
		s.lexed = true
		for k, kind := range tokens[at : at+s.code] {
			if s.marks[k]&tokenBits == ordinary {
				s.marks[k] |= kind
			}
		}
	}
}

func (h *DiffHunk) startsParagraph(i int) bool {
	text, above := h.Lines[i].Text, h.Lines[i-1].Text
	return len(above) <= 2 && strings.TrimSpace(above[1:]) == "" && len(text) > 1 && text[1] > ' '
}
