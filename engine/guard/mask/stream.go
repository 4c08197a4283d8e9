package mask

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

const (
	// maxLine is how much of one line is redacted at a time.
	maxLine = 1 << 20
	// maxHeld is what stays behind of a longer line: more than any secret takes.
	maxHeld = 128 << 10
	// lookBack is what is remembered of a line's released part, for what it announces.
	lookBack = 4 << 10
)

var errClosed = errors.New("the stream is closed")

// Stream cleans output as it arrives. Whole lines pass at once. After an error
// it writes nothing more. It is not safe for concurrent use.
type Stream struct {
	c   *Cleaner
	out io.Writer
	// lines masks what was redacted, and is nil if nothing is to be masked.
	lines *lineWriter
	// line is the unfinished line, of which sent bytes have been released. state
	// is as it was at the line's start.
	line  []byte
	sent  int
	state state
	err   error
}

// Stream returns a filter in front of w. Closing it does not close w.
func (c *Cleaner) Stream(w io.Writer) *Stream {
	s := &Stream{c: c, out: w}
	if c.personal {
		s.lines = &lineWriter{m: newMasker(c), out: w}
	}
	return s
}

// Write passes on every line that p completes.
func (s *Stream) Write(p []byte) (int, error) {
	if s.err == nil && len(p) > 0 {
		s.err = s.c.refresh()
	}
	return s.write(p)
}

func (s *Stream) write(p []byte) (int, error) {
	done := 0
	for done < len(p) && s.err == nil {
		piece := p[done:min(done+maxHeld, len(p))]
		done += len(piece)
		if end := bytes.LastIndexByte(piece, '\n') + 1; end > 0 {
			s.line, piece = append(s.line, piece[:end]...), piece[end:]
			s.finish()
		}
		if s.line = append(s.line, piece...); len(s.line) > maxLine {
			s.release(len(s.line)-maxHeld, true)
		}
	}
	return done, s.err
}

// Flush releases as much of an unfinished line as no later bytes can make a
// secret. Call it when the output goes quiet, to show a prompt or progress.
func (s *Stream) Flush() error {
	if s.err == nil && len(s.line) > s.sent {
		s.release(s.c.pending(string(s.line), s.state), false)
	}
	if s.err == nil && s.lines != nil {
		s.err = s.lines.flush()
	}
	return s.err
}

// Close releases the last line.
func (s *Stream) Close() error {
	if errors.Is(s.err, errClosed) {
		return nil
	}
	if s.err == nil {
		s.finish()
	}
	if s.err == nil && s.lines != nil {
		s.err = s.lines.close()
	}
	if s.err != nil {
		return s.err
	}
	s.err = errClosed
	return nil
}

// finish releases all that is held.
func (s *Stream) finish() {
	text := string(s.line)
	s.send(text, len(text), s.c.secrets(text, &s.state))
	s.line, s.sent = s.line[:0], 0
}

// release sends the line up to about end. A secret that reaches so far may
// still grow, so it waits, unless there is no room to wait.
func (s *Stream) release(end int, full bool) {
	text, st := string(s.line), s.state
	edits := s.c.secrets(text, &st)
	for _, e := range edits {
		switch {
		case full && e.start < end:
			end = max(end, e.end)
		case e.start < end && (e.end > end || e.end+2 > len(text)):
			end = e.start
		}
	}
	if end <= s.sent {
		return
	}
	s.send(text, end, edits)
	s.sent = end
	if end < 2*lookBack {
		return
	}
	forget := end - lookBack
	// The state moves on at a place that cuts no key's marker in two.
	if marker := strings.LastIndex(text[forget-64:forget+64], "-BEGIN "); marker >= 0 {
		forget += marker - 64
	}
	s.state.key.find(withoutColours(text[:forget]), nil)
	s.line, s.sent = append(s.line[:0], text[forget:]...), end-forget
}

// send passes on text from where the last call stopped to end.
func (s *Stream) send(text string, end int, edits []edit) {
	inside := edits[:0]
	for _, e := range edits {
		if e.end > s.sent && e.start < end {
			inside = append(inside, edit{max(e.start, s.sent) - s.sent, e.end - s.sent, e.text})
		}
	}
	switch clean := s.c.applyAndRescan(text[s.sent:end], inside); {
	case clean == "":
	case s.lines != nil:
		s.err = s.lines.write(clean)
	default:
		_, s.err = io.WriteString(s.out, clean)
	}
}
