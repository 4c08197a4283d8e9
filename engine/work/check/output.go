package check

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/sys/store"
)

const (
	// tailSize is how much of the end of the output is kept.
	tailSize = 64 << 10
	// liveEvery is how often that end is saved for other processes while it grows.
	liveEvery = 250 * time.Millisecond
)

// output makes a check's output plain text, passes it on, and keeps its end.
type output struct {
	to io.Writer
	// live, if set, is the file that holds the end until close.
	live string

	mu     sync.Mutex
	end    []byte
	cut    bool
	saving *time.Timer
}

func newOutput(to io.Writer, live string) *output {
	_ = os.Remove(live) // that of a run which was killed
	return &output{to: to, live: live}
}

// tell writes a line of jig's own.
func tell(out io.Writer, format string, args ...any) {
	if out != nil {
		fmt.Fprintf(out, "[jig] "+format+"\n", args...)
	}
}

// Write never fails: a reader that has gone is no reason for a check to.
func (o *output) Write(p []byte) (int, error) {
	text := plain(string(p))
	if o.to != nil {
		_, _ = io.WriteString(o.to, text)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.end = append(o.end, text...); len(o.end) > tailSize {
		o.end, o.cut = o.end[len(o.end)-tailSize:], true
	}
	if o.live != "" && o.saving == nil {
		o.saving = time.AfterFunc(liveEvery, o.save)
	}
	return len(p), nil
}

func (o *output) save() {
	text := o.tail()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.saving = nil; o.live != "" {
		_ = store.WriteUnsynced(o.live, []byte(text))
	}
}

// tail returns the end of the output, from the start of a line if it can.
func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := string(o.end)
	if _, rest, _ := strings.Cut(text, "\n"); o.cut && rest != "" {
		text = rest
	}
	return strings.ToValidUTF8(text, "")
}

func (o *output) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = os.Remove(o.live)
	o.live = ""
}

// plain drops escape sequences and control characters. A sequence that is never closed takes only its own line.
func plain(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(text, "\uFFFD")) {
		line, whole := strings.CutSuffix(line, "\n")
		if strings.ContainsFunc(line, isControl) {
			line = strings.Map(func(r rune) rune {
				switch {
				case r == '\r': // a progress bar's next state
					return '\n'
				case isControl(r):
					return -1
				}
				return r
			}, strings.Trim(ansi.Strip(line), "\r"))
		}
		b.WriteString(line)
		if whole {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
