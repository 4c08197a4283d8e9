package ui

import (
	"cmp"
	"strconv"
	"strings"

	"jig/models"
	"jig/models/diff"
)

const (
	// SplitFrom is the width from which a diff is drawn side by side.
	SplitFrom = 120
	// colouredLines is how many lines Theme.Diff gives syntax colours and marks on words, since it draws all at once.
	colouredLines = 400
)

// Diff draws the whole of a patch, or of a log with patches. Nothing is folded or cut.
func (t *Theme) Diff(patch string, width int) []string {
	var lines []string
	var painter DiffPainter
	look, drawn := DiffLook{Width: width, Split: width >= SplitFrom}, 0
	for i, f := range diff.Parse(patch) {
		if i > 0 && f.Commit+f.Path != "" {
			lines = append(lines, "")
		}
		lines = append(lines, t.fileHead(f, width)...)
		file := painter.File(f)
		for j, hunk := range f.Hunks {
			if j > 0 || hunk.Heading != "" {
				lines = append(lines, t.Code(t.Info, strings.TrimSpace("@@ "+hunk.Heading), width)...)
			}
			h := file.Hunk(hunk)
			for _, row := range h.Rows(look) {
				drawn++
				painter.plain = drawn > colouredLines
				lines = append(lines, h.Draw(t, row, look, 0, h.Height(row, look))...)
			}
		}
	}
	return lines
}

func (t *Theme) fileHead(f models.FileDiff, width int) (lines []string) {
	if f.Commit != "" {
		lines = t.Code(t.Title, f.Commit, width)
	}
	if f.Path != "" {
		lines = append(lines, t.FileName(f.Path, FileFacts(f), width)...)
	}
	for _, note := range f.Notes {
		lines = append(lines, t.Code(map[byte]Ink{'+': t.Good, '-': t.Bad}[NoteSign(note)], note, width)...)
	}
	return lines
}

// FileName draws a path and what is to be said of it: on one line, if they fit.
func (t *Theme) FileName(path string, facts []string, width int) []string {
	name, said := Clean(path), Clean(strings.Join(facts, " · "))
	switch {
	case said == "":
		return t.Code(t.Bold, name, width)
	case Width(name)+2+Width(said) <= width:
		return []string{t.Bold.Paint(name) + "  " + t.Warn.Paint(said)}
	default:
		return append(t.Code(t.Bold, name, width), Prose(t.Warn, said, width)...)
	}
}

// NoteSign is '+' or '-' for a note that is a changed line of a merge's combined diff, and otherwise 0.
func NoteSign(note string) byte {
	if at := strings.IndexAny(note[:min(len(note), 2)], "+-"); at == 0 || at == 1 && note[0] == ' ' {
		return note[at]
	}
	return 0
}

// FileFacts says what a patch does to a file, apart from changing its lines. The words are not clean.
func FileFacts(f models.FileDiff) (facts []string) {
	kind := func(mode string) string {
		return cmp.Or(map[string]string{"": "file", "100644": "file", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}[mode], "mode "+mode)
	}
	if f.OldPath != "" {
		facts = append(facts, "renamed from "+f.OldPath)
	}
	switch before, after := kind(f.OldMode), kind(f.NewMode); {
	case f.Created:
		facts = append(facts, "new "+after)
	case f.Deleted:
		facts = append(facts, "deleted "+before)
	case before == "file" && after == "executable":
		facts = append(facts, "made executable")
	case before == "executable" && after == "file":
		facts = append(facts, "no longer executable")
	case before != after:
		facts = append(facts, before+" → "+after)
	case after != "file" && after != "executable":
		facts = append(facts, after)
	}
	switch {
	case f.Binary:
		facts = append(facts, "binary")
	case f.Created && len(f.Hunks) > 0 && len(f.Hunks[0].Lines) > 0 && strings.HasSuffix(f.Hunks[0].Lines[0], "\r"):
		facts = append(facts, "CRLF")
	}
	return facts
}

// DiffPainter draws the files of one diff. It works on a line only when that is asked for, and remembers the result.
type DiffPainter struct {
	// slow has the languages that are no longer coloured.
	slow map[language]bool
	// plain switches off syntax colours and the marks on words.
	plain bool
}

// DiffFile is what the hunks of one file share.
type DiffFile struct {
	painter *DiffPainter
	path    string
	// language is nil until it is needed.
	language *language
	// digits is the width of a line number, or 0 if the patch has none.
	digits int
	// oneSided is set if the file is new or deleted.
	oneSided bool
	// link is set for a symbolic link, whose one line never has a line feed.
	link bool
}

// File prepares to draw a file's hunks.
func (p *DiffPainter) File(f models.FileDiff) *DiffFile {
	link := cmp.Or(f.NewMode, f.OldMode) == "120000"
	return &DiffFile{painter: p, path: f.Path, link: link, oneSided: f.Created || f.Deleted, digits: digitsFor(f.Hunks...)}
}

func digitsFor(hunks ...models.Hunk) (digits int) {
	for _, h := range hunks {
		if h.NewStart > 0 {
			digits = max(digits, 2, len(strconv.Itoa(max(h.OldStart+h.OldCount, h.NewStart+h.NewCount)-1)))
		}
	}
	return digits
}

func (f *DiffFile) lex(text string, tokens []token) {
	p := f.painter
	if f.language == nil {
		f.language = new(languageOf(f.path))
	}
	if !p.slow[*f.language] && !f.language.lex(text, tokens) {
		if p.slow == nil {
			p.slow = map[language]bool{}
		}
		p.slow[*f.language] = true
	}
}
