package mask

import (
	"io"
	"strings"
)

// lineWriter masks redacted text a line at a time. A carriage return ends a line too.
type lineWriter struct {
	m      *masker
	out    io.Writer
	layout layout
	// line is the unfinished line, of which sent bytes have been released unchanged.
	line    strings.Builder
	sent    int
	afterCR bool
	ready   []byte
}

func (w *lineWriter) write(text string) error {
	for text != "" && w.m.err == nil {
		end := skip(text, 0, func(b byte) bool { return b != '\n' && b != '\r' })
		switch {
		case w.line.Len()+end > maxBytes:
			w.m.fail(errTooLarge)
		case end == len(text):
			w.line.WriteString(text)
			text = ""
		default:
			w.finish(text[:end], text[end:end+1])
			text = text[end+1:]
		}
	}
	return w.send()
}

// finish masks the line that rest completes.
func (w *lineWriter) finish(rest, ending string) {
	if w.line.Len() > 0 {
		w.line.WriteString(rest)
		rest = w.line.String()
		w.line.Reset()
	}
	masked := ""
	if rest != "" || !w.afterCR {
		masked = w.m.line(rest, &w.layout)
	}
	if w.m.err != nil {
		return
	}
	same := 0
	for same < w.sent && at(masked, same) == rest[same] {
		same++
	}
	w.put(masked[same:])
	w.put(ending)
	w.sent, w.afterCR = 0, ending == "\r"
}

// put adds to what is ready, and sends a long line in pieces to spare a copy of it.
func (w *lineWriter) put(text string) {
	for ; len(text) > maxLine && w.m.err == nil; text = text[maxLine:] {
		w.ready = append(w.ready, text[:maxLine]...)
		_ = w.send() // the masker keeps the error
	}
	if w.m.err == nil {
		w.ready = append(w.ready, text...)
	}
}

// send writes the lines that were cleaned, also when a later one failed.
func (w *lineWriter) send() error {
	if len(w.ready) > 0 {
		_, err := w.out.Write(w.ready)
		w.ready = w.ready[:0]
		w.m.fail(err)
	}
	return w.m.err
}

func (w *lineWriter) close() error {
	w.finish("", "")
	return w.send()
}

// flush releases the start of an unfinished line, if it has nothing to mask and
// no ending could change that.
func (w *lineWriter) flush() error {
	l := w.layout
	if w.line.Len() == w.sent || w.line.Len() > lookBack || l.json.depth > 0 || l.table.columns != nil || l.table.records || l.blocks.personal() {
		return nil
	}
	line := withoutOpenCode(w.line.String())
	line = line[:colouredOffset(line, w.m.settled(withoutColours(line), l.last))]
	if len(line) > w.sent && w.m.line(line, &l) == line {
		w.ready, w.sent = append(w.ready, line[w.sent:]...), len(line)
	}
	return w.send()
}

func isHexGroup(word string) bool { return len(word)-1-skipBack(word, len(word)-1, isHex) >= 3 }

// settled returns how much of an unfinished line cannot become personal data.
func (m *masker) settled(s, label string) int {
	end := len(s)
	// The last word can go on, unless it ends as a prompt or a progress bar does.
	word := skipBack(s, end, func(b byte) bool { return !isBlank(b) })
	last := s[word:]
	done := oneOf(at(s, end-1), "]?>#") || strings.HasSuffix(last, "..") || strings.HasSuffix(last, "%") && isDigit(at(s, end-2)) && len(last) <= 6 ||
		strings.HasSuffix(last, ":") && count(last, isDigit) == 0 && !mentions(last, "sip") && !isHexGroup(last)
	if !done || strings.ContainsAny(last[:max(0, len(last)-1)], "%@") {
		end = word
	}
	// A number can get more groups, or a word such as "phone" after it.
	recent := skipBack(s, max(0, len(s)-nearBytes), func(b byte) bool { return inNumber(b) || oneOf(b, " ()") })
	for i := recent; i < end; i++ {
		rest := s[i:]
		if isDigit(s[i]) && (count(rest, isDigit) >= 7 || all(rest, func(b byte) bool { return isDigit(b) || oneOf(b, " -.()") }) ||
			isLetter(at(s, i-1)) && isLetter(at(s, i-2)) && !isAlnum(at(s, i-3))) {
			end = skipBack(s, i, func(b byte) bool { return !isBlank(b) })
		}
	}
	for i := 0; i < end; i++ {
		switch s[i] {
		case '{', '"':
			end = i
		case '>':
			if _, f := m.tagBefore(s, i); f.personal() {
				end = i + 1
			}
		case ':', '=':
			sc := scanner{m: m, s: s, label: label}
			if key, ok := sc.keyBefore(i); ok && key.field.personal() {
				end = min(end, skip(s, i+1, isBlank))
			}
		}
	}
	return end
}
