package ui

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/alecthomas/chroma/v3"
	"github.com/charmbracelet/x/ansi"

	"jig/models"
)

func plainDiff(patch string, width int) string {
	theme := NewTheme("dark")
	var text strings.Builder
	for _, line := range theme.Diff(patch, width) {
		text.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
	}
	return text.String()
}

func TestWhatCannotBeSeenIsShown(t *testing.T) {
	for name, c := range map[string]struct{ patch, want string }{
		"a change of endings": {"@@ -1,2 +1,2 @@\n a\n-b\n+b\r\n", " 1  a\n 2 -b ‹LF›\n 2 +b ‹CRLF›\n"},
		"a CRLF file":         {"@@ -1,2 +1,3 @@\n a\r\n-b\r\n+c\r\n+d\n", " 1  a\n 2 -b\n 2 +c\n 3 +d ‹LF›\n"},
		"a new CRLF file":     {"--- /dev/null\n+++ b/x\n@@ -0,0 +1,2 @@\n+a\r\n+b\r\n", "x  new file · CRLF\n 1 +a\n 2 +b\n"},
		"no last line feed":   {"@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", " 1 -a ‹no newline›\n 1 +a\n"},
		"blanks alone":        {"@@ -1 +1 @@\n-\ta\n+    a  \n", " 1 -→   a\n 1 +    a··\n"},
		"tab stops":           {"@@ -0,0 +1 @@\n+ab\tc\n", " 1 +ab  c\n"},
		"controls":            {"@@ -0,0 +1 @@\n+\x1b[2J\xff\u202ea\rb\n", ` 1 +\x1b[2J\xff\u202ea\x0db` + "\n"},
		"a link":              {"diff --git a/x b/x\nnew file mode 120000\n@@ -0,0 +1 @@\n+/etc\n\\ No newline at end of file\n", "x  new symbolic link\n 1 +/etc\n"},
		"a submodule":         {"diff --git a/x b/x\nindex 1..2 160000\n", "x  submodule\n"},
		"a mode and a name":   {"diff --git \"a/x\\ny\" \"b/x\\ny\"\nold mode 100755\nnew mode 100644\n", "x↵y  no longer executable\n"},
		"no numbers":          {"*** Update File: x\n@@ f\n-a\n+b\n", "x\n@@ f\n -a\n +b\n"},
	} {
		if got := plainDiff(c.patch, 40); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", name, got, c.want)
		}
	}
}

func TestAWideDiffPutsSimilarLinesSideBySide(t *testing.T) {
	rows := strings.Split(plainDiff("@@ -8 +8,2 @@\n-return err\n+// Why.\n+return wrap(err)\n", SplitFrom), "\n")
	for i, want := range []string{"│ 8 + // Why.", "8 - return err │ 9 + return wrap(err)"} {
		if got := strings.Join(strings.Fields(rows[i]), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheWordsThatChangedAreMarked(t *testing.T) {
	long := strings.Repeat("x ", longestCompared)
	for _, c := range []struct{ before, after, removed, added string }{
		{"get(c context.Context, id)", "get(ctx context.Context, key)", "c|id", "ctx|key"},
		{"say(héllo wörld, 1)", "say(grüß dich, 1)", "héllo wörld", "grüß dich"},
		{"return nil", "log.Println(listing)", "", ""},
		{long + "old" + long, long + "new" + long, "old", "new"},
	} {
		parts := func(text string, spans []span) string {
			var all []string
			for _, s := range spans {
				all = append(all, text[s.from:s.to])
			}
			return strings.Join(all, "|")
		}
		removed, added := changedWords(c.before, c.after)
		if a, b := parts(c.before, removed), parts(c.after, added); a != c.removed || b != c.added {
			t.Errorf("%.40q: got %q and %q, want %q and %q", c.before, a, b, c.removed, c.added)
		}
	}
}

func TestColoursComeFromTheTheme(t *testing.T) {
	const patch = "--- a/x.go\n+++ b/x.go\n@@ -1,4 +1,4 @@\n /*\n if\n */ if\n-return a\n+return b\n"
	for _, name := range []string{"dark", "light", "other"} {
		theme := NewTheme(name)
		rows, added := theme.Diff(patch, 80), theme.code.added
		keyword := Ink{added.line.on + theme.Accent.on}.Paint("return")
		if added.solid {
			keyword = theme.Good.Paint("return")
		}
		for row, want := range map[int]string{2: theme.Dim.Paint("if"), 3: theme.Accent.Paint("if"), 5: keyword, -5: added.word.on + "b"} {
			if got := rows[max(row, -row)]; !strings.Contains(got, want) {
				t.Errorf("%s: %q lacks %q", name, got, want)
			}
		}
	}
}

func TestASearchMatchesEitherCaseUnlessItHasACapital(t *testing.T) {
	for search, want := range map[string]int{"get": 0, "GET": 4, "Get": -1, "рост": 8, "_": -1, "get get рост and more": -1} {
		if got := Index("gEt GET Рост\x7f", search); got != want {
			t.Errorf("%q: got %d, want %d", search, got, want)
		}
	}
}

func hunkOf(path string, lines []string) *DiffHunk {
	hunk := models.Hunk{OldStart: 1, NewStart: 1, NewCount: len(lines), Lines: lines}
	return new(DiffPainter).File(models.FileDiff{Path: path, Hunks: []models.Hunk{hunk}}).Hunk(hunk)
}

func TestDrawingARowLeavesDistantLinesAlone(t *testing.T) {
	theme, h := NewTheme("dark"), hunkOf("x.go", slices.Repeat([]string{"+\treturn nil"}, 10_000))
	h.Draw(&theme, DiffRow{5000, 5000}, DiffLook{Width: 80}, 0, 1)
	if worked := len(slices.DeleteFunc(h.Lines, func(l DiffLine) bool { return l.shape == nil })); worked > 200 {
		t.Errorf("it worked on %d lines", worked)
	}
}

func TestALexerThatRunsAwayIsDropped(t *testing.T) {
	theme, h := NewTheme("dark"), hunkOf("x", []string{"+" + strings.Repeat("a", 60)})
	h.file.language = &language{chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
		return chroma.Rules{"root": {{Pattern: `(a|aa|a?)+(?<!b)\1b`, Type: chroma.Keyword}}}
	})}
	row := h.Draw(&theme, DiffRow{}, DiffLook{Width: 80}, 0, 1)[0]
	if !strings.Contains(row, strings.Repeat("a", 60)) || !h.file.painter.slow[*h.file.language] {
		t.Errorf("got %q, and these are slow: %v", row, h.file.painter.slow)
	}
}

func FuzzADiffFitsLosesNothingAndHoldsOnlyColours(f *testing.F) {
	f.Add("a\x1b]52;c;x\a\u202e\x9b2J\r\té\u0301👩‍💻 日本語 if (x) { return \"y\" }", "a\x1b]52;c;y\a é 日本 ❤️ if (z) { return \"y\" }\r", uint8(0))
	f.Add(strings.Repeat("日", 400), strings.Repeat("日", 200)+"旦"+strings.Repeat("日", 200), uint8(111))
	theme := NewTheme("dark")
	f.Fuzz(func(t *testing.T, before, after string, more uint8) {
		before, after = strings.ReplaceAll(before, "\n", ""), strings.ReplaceAll(after, "\n", "")
		width, left, right := 20+int(more), "", ""
		for _, line := range theme.Diff("--- a/x.js\n+++ b/x.js\n@@ -1 +1 @@\n-"+before+"\n+"+after+"\n", width)[1:] {
			text := colourCode.ReplaceAllString(line, "")
			if Width(line) > width || obeyed(text) {
				t.Fatalf("at %d columns: %q", width, line)
			}
			a, b, _ := strings.Cut(text, "│")
			left, right = left+a, right+b
		}
		rest := left + right
		for _, r := range Clean(strings.TrimSuffix(before, "\r") + " " + strings.TrimSuffix(after, "\r")) {
			_, tail, found := strings.Cut(rest, string(r))
			if unicode.IsSpace(r) || strings.Contains(before+after, "│") {
				continue
			}
			if rest = tail; !found {
				t.Fatalf("%q is lost from %q", r, left+right)
			}
		}
	})
}
