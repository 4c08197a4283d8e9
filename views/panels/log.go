package panels

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/models"
	"jig/views/ui"
)

// A log keeps maxLines lines of at most maxLine bytes, whatever its job prints.
const (
	maxLines = 2000
	maxLine  = 2000
)

// log is the end of a job's output. It follows the job unless it is scrolled back.
type log struct {
	job string
	// after is the number of the last event seen.
	after int
	exit  *models.JobEvent
	lines []logLine
	// open is set while the last line has no end.
	open  bool
	words []string
	// back counts the lines below the window.
	back int
}

// logLine is from a stream, or with no stream, from jig. It is not yet clean.
type logLine struct{ stream, text string }

func (b *log) add(events []models.JobEvent) {
	for _, event := range events {
		if event.Seq > b.after+1 {
			b.say("… output skipped …")
		}
		if b.after = event.Seq; event.Type == models.JobExit {
			if b.exit = &event; event.Error != "" {
				b.say(event.Error)
			}
		}
		for piece := range strings.Lines(event.Data) {
			b.write(event.Type, piece)
		}
	}
}

func (b *log) say(text string) {
	b.open = false
	b.write("", text+"\n")
}

func (b *log) write(stream, piece string) {
	if n := len(b.lines); !b.open || b.lines[n-1].stream != stream {
		if b.lines = append(b.lines, logLine{stream: stream}); n == maxLines {
			b.lines = b.lines[1:]
		}
		if b.back > 0 && matches(piece, b.words) {
			b.back++
		}
	}
	line := &b.lines[len(b.lines)-1]
	text, ended := strings.CutSuffix(piece, "\n")
	text = line.text + text
	// A progress bar draws over its line.
	text = text[strings.LastIndexByte(strings.TrimRight(text, "\r"), '\r')+1:]
	line.text, b.open = head(text, maxLine), !ended
}

func (b *log) kept() []logLine {
	if len(b.words) == 0 {
		return b.lines
	}
	return slices.DeleteFunc(slices.Clone(b.lines), func(line logLine) bool { return !matches(line.text, b.words) })
}

func (b *log) setWords(words []string) { b.words, b.back = words, 0 }
func (b *log) move(n int)              { b.back = max(0, min(b.back-n, len(b.lines))) }

// height asks for all the room there is: lines may wrap, and more may come.
func (b *log) height(*ui.Theme, int) int { return min(len(b.kept()), 1) * maxLines }

func (line logLine) draw(t *ui.Theme, width int) []string {
	text := ansi.Strip(strings.TrimRight(line.text, "\r"))
	switch line.stream {
	case models.JobStdout:
		return t.Code(t.Plain, text, width)
	case models.JobStderr:
		return ui.Hang(t.Warn.Paint("! "), t.Code(t.Plain, text, width-2))
	}
	return ui.Prose(t.Warn, text, width)
}

// draw lays out only the lines in sight, from the bottom up.
func (b *log) draw(t *ui.Theme, size ui.Size, _ bool) []string {
	kept := b.kept()
	// The window goes back no further than the lines that fill it.
	first := 0
	for rows := 0; b.back > 0 && first < len(kept); first++ {
		if rows += len(kept[first].draw(t, size.Width)); rows >= size.Height {
			break
		}
	}
	b.back = max(0, min(b.back, len(kept)-max(first, 1)))
	var lines []string
	if b.back > 0 {
		lines = []string{t.Warn.Paint("↓ " + ui.Count(b.back, "more line"))}
	}
	for i := len(kept) - b.back - 1; i >= 0 && len(lines) < size.Height; i-- {
		lines = append(kept[i].draw(t, size.Width), lines...)
	}
	return lines[max(0, len(lines)-size.Height):]
}
