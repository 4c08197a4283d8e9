package panels

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/models"
	"jig/views/ui"
)

// maxText bounds what is laid out on the screen's own goroutine.
const maxText = 64 << 10

// text is Markdown, or verbatim text. It is laid out once for each look.
type text struct {
	source   string
	verbatim bool
	words    []string
	lines    []string
	drawn    look
	scroll   ui.Scroll
}

// textOf returns what to show of a result: its text, or else its JSON.
func textOf(result models.ToolResult, verbatim bool) string {
	if result.JSON == nil {
		return ansi.Strip(shortened(result.Text)) // many programs colour what they print
	}
	o := objectOf(result.JSON)
	for _, field := range []string{"markdown", "text", "value"} {
		if value := o.get(field); bytes.HasPrefix(value, []byte(`"`)) && (!verbatim || len(o.keys) == 1) {
			return shortened(plain(value))
		}
	}
	if verbatim {
		return indented(result.JSON)
	}
	return "```\n" + indented(result.JSON) + "\n```"
}

func indented(data json.RawMessage) string {
	var out bytes.Buffer
	if len(data) > maxText || deep(data) || json.Indent(&out, data, "", "  ") != nil {
		return shortened(string(data))
	}
	return shortened(out.String())
}

// deep reports JSON so nested that indenting would multiply its size.
func deep(data json.RawMessage) bool {
	in := json.NewDecoder(bytes.NewReader(data))
	in.UseNumber()
	for depth := 0; depth <= 20; {
		switch token, err := in.Token(); {
		case err != nil:
			return false
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return true
}

func shortened(text string) string {
	if len(text) <= maxText {
		return text
	}
	return head(text, maxText) + "\n\n(The rest is not shown: `jig panel call` prints all of it.)"
}

func (b *text) set(source string) {
	if source = strings.TrimRight(strings.ReplaceAll(source, "\r\n", "\n"), "\n"); source != b.source {
		b.source, b.drawn = source, look{}
	}
}

func (b *text) setWords(words []string) { b.words, b.drawn = words, look{} }
func (b *text) move(n int)              { b.scroll.By(n) }

func (b *text) height(t *ui.Theme, width int) int {
	if now := (look{width, *t}); now != b.drawn {
		switch b.drawn = now; {
		case b.source == "":
			b.lines = nil
		case b.verbatim:
			b.lines = t.Code(t.Plain, b.source, width)
		default:
			b.lines = t.Markdown(b.source, width)
		}
		if len(b.words) > 0 {
			b.lines = slices.DeleteFunc(b.lines, func(line string) bool { return !matches(ansi.Strip(line), b.words) })
		}
	}
	return len(b.lines)
}

func (b *text) draw(t *ui.Theme, size ui.Size, _ bool) []string {
	b.scroll.Set(b.lines, size.Height)
	return b.scroll.View(t)
}
