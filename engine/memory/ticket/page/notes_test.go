package page

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"jig/engine/sys/testkit"
)

const bom = "\ufeff"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	testkit.Main(m)
}

func TestKeysStayInTheFolder(t *testing.T) {
	for _, key := range []string{"ENG-123", "7", "a.b_c", strings.Repeat("k", 64)} {
		if !ValidKey(key) || CheckKey(key) != nil {
			t.Errorf("%q is refused", key)
		}
	}
	for _, key := range []string{"", ".", "..", "../x", "a/b", `a\b`, "-f", ".cards.json", "a b", "a\n", "é", "off", "close", "recall", strings.Repeat("k", 65)} {
		if ValidKey(key) || CheckKey(key) == nil {
			t.Errorf("%q is accepted", key)
		}
	}
}

// savedAs returns text as various editors would save it.
func savedAs(text string) map[string]string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{
		"plain": text, "BOM": bom + text, "UTF-16": string(wide),
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"blank lines around": "\n\n" + text + "\n\n", "no last newline": strings.TrimSuffix(text, "\n"),
	}
}

func TestNotesReadAsIntended(t *testing.T) {
	for name, c := range map[string]struct{ text, now, decisions string }{
		"usual":            {"# T\n## Now\ncafé\nb\n\n## Decisions\nc\n## Links\nd\n", "café\nb", "c"},
		"decorated":        {"## now:\na\n##DECISIONS (old) ##\nc\n", "a", "c"},
		"other levels":     {"### **Now**\na\n### Decisions\nc\n", "a", "c"},
		"underlined":       {"Now\n---\na\n\nDecisions\n=====\nc\n", "a", "c"},
		"reordered":        {"## Decisions\nc\n# Now\na\n", "a", "c"},
		"subheading":       {"## Now\n### Next\na\n# End\nb\n## Decisions\nc", "### Next\na", "c"},
		"fenced heading":   {"## Now\n````\n```\n## Decisions\n````\n## Decisions\nc", "````\n```\n## Decisions\n````", "c"},
		"fenced Now":       {"~~~\n## Now\nx\n~~~\n## Now\na\n", "a", ""},
		"unclosed fence":   {"## Now\n```sh\na\n## Decisions\nc\n", "```sh\na", "c"},
		"issue number":     {"## Now\n#12 is next\n## Decisions\n# a comment\nc", "#12 is next", "# a comment\nc"},
		"no Now":           {"a\n## Decisions\nc\n", "a", "c"},
		"no Decisions":     {"## Now\na\n## Log\nc\n", "a", "## Log\nc"},
		"no heading":       {"a\nb\nc\n", "a", "b\nc"},
		"hints left there": {strings.Replace(NotesTemplate, "-->", "-->\na", 1) + "c\n", "a", "c"},
	} {
		for saved, text := range savedAs(c.text) {
			n := ReadNotes([]byte(text))
			if now, decisions := n.Prose(); now != c.now || decisions != c.decisions || n.Untouched() {
				t.Errorf("%s, %s: %q and %q, untouched %v", name, saved, now, decisions, n.Untouched())
			}
		}
	}
}

func TestASectionCanBeRewrittenInPlace(t *testing.T) {
	n := ReadNotes([]byte(bom + "# T\r\n## Now\r\n- old\r\n## Decisions\r\nkept\r\n"))
	if got := n.Text[:n.Now.Body.Start] + "new\r\n" + n.Text[n.Now.Body.End:]; got != "# T\r\n## Now\r\nnew\r\n## Decisions\r\nkept\r\n" {
		t.Errorf("got %q", got)
	}
	if n.Title() != "old" {
		t.Errorf("the title is %q", n.Title())
	}
}

func TestTheTemplateIsUntouchedHoweverItIsSaved(t *testing.T) {
	for _, template := range []string{NotesTemplate, "", "## Now\n", "## Decisions\n", "## Decisions\n## Now\n"} {
		for saved, text := range savedAs(template) {
			if n := ReadNotes([]byte(text)); !n.Untouched() || n.Title() != "" {
				t.Errorf("%s: %q counts as written in", saved, text)
			}
		}
	}
}

func TestAnyTextIsNotes(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"## Now", "Now", "Decisions", "# decisions", "---", "```", "\n", "\r", " ", "x", "\xff\xfe", bom})
	rapid.Check(t, func(t *rapid.T) {
		n := ReadNotes([]byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")))
		if n.Untouched() && n.Title() != "" {
			t.Fatalf("untouched notes have the title %q", n.Title())
		}
	})
}
