// Package diff reads unified diffs, as git and other programs print them.
package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"jig/models"
)

// NoNewline is the line of a hunk that says that the one before it has no line feed.
const NoNewline = `\ No newline at end of file`

// Parse returns the files of a patch, or of a log with patches. It never fails,
// and drops no line that says anything: a person may be about to approve the text.
// What it does not understand, such as a merge's combined diff, is kept in Notes.
// The hunks of a "*** Begin Patch" envelope have no line numbers, and start at 0.
func Parse(patch string) []models.FileDiff {
	p := parser{rest: patch}
	for p.rest != "" {
		if line := p.next(); !p.hunkLine(line) && line != "" && !p.envelopeLine(line) {
			p.headerLine(line)
		}
	}
	if p.commit != "" {
		p.begin(loose)
	}
	return p.files
}

// format is the kind of header with which a file began.
type format int

const (
	loose format = iota
	fromGit
	combined
	enveloped
)

type parser struct {
	rest   string
	files  []models.FileDiff
	format format
	// commit waits for its first file.
	commit string
	// Inside a hunk, "--- x" is a removed line and no header, so lines are counted.
	oldLeft, newLeft int
	// inHunk is set from a hunk's header until a line that is not the hunk's.
	inHunk bool
}

func (p *parser) next() (line string) {
	line, p.rest, _ = strings.Cut(p.rest, "\n")
	return line
}

func (p *parser) last() *models.FileDiff { return &p.files[len(p.files)-1] }

func (p *parser) begin(kind format) *models.FileDiff {
	p.files = append(p.files, models.FileDiff{Commit: p.commit})
	p.commit, p.format = "", kind
	return p.last()
}

// header returns the file whose header is being read. Anything after a hunk begins another.
func (p *parser) header() *models.FileDiff {
	if len(p.files) == 0 || p.commit != "" || len(p.last().Hunks) > 0 {
		return p.begin(loose)
	}
	return p.last()
}

func (p *parser) hunkLine(line string) bool {
	if !p.inHunk {
		return false
	}
	f := p.last()
	hunk := &f.Hunks[len(f.Hunks)-1]
	line = cmp.Or(line, " ") // some programs trim an empty line of context
	switch sign, n := line[0], len(hunk.Lines); {
	case sign == '+' && p.newLeft > 0:
		p.newLeft--
		f.Added++
	case sign == '-' && p.oldLeft > 0:
		p.oldLeft--
		f.Removed++
	case sign == ' ' && p.oldLeft > 0 && p.newLeft > 0:
		p.oldLeft--
		p.newLeft--
	case line != NoNewline || n == 0 || hunk.Lines[n-1] == NoNewline:
		p.inHunk = false
		return false
	}
	hunk.Lines = append(hunk.Lines, line)
	return true
}

func (p *parser) headerLine(line string) {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case word == "commit":
		if p.commit != "" {
			p.begin(loose)
		}
		p.commit = line
	case strings.HasPrefix(line, "diff --git "):
		p.begin(fromGit).Path = sameName(strings.TrimPrefix(line, "diff --git "))
	case strings.HasPrefix(line, "diff --cc "):
		p.begin(combined).Path = unquote(strings.TrimPrefix(line, "diff --cc "))
	case word == "@@" && p.format != combined && p.beginHunk(rest):
	default:
		f := p.header()
		// The lines of a combined diff can look like any header.
		known := p.format == fromGit || p.format == combined && f.Notes == nil
		if known && readHeader(f, line) || word == "---" && rest != "" && p.format != combined && p.namePair(rest) {
			return
		}
		f.Notes = append(f.Notes, line)
	}
}

// namePair begins a file at "--- before", if "+++ after" and a hunk come next.
func (p *parser) namePair(before string) bool {
	second, third, _ := strings.Cut(p.rest, "\n")
	after, found := strings.CutPrefix(second, "+++ ")
	if !found || !strings.HasPrefix(third, "@@ -") {
		return false
	}
	p.next()
	f := p.last()
	if f.Path != "" || f.Notes != nil {
		f = p.begin(loose)
	}
	switch before, after = sideName(before, "a/"), sideName(after, "b/"); {
	case before == noFile:
		f.Path, f.Created = after, true
	case after == noFile:
		f.Path, f.Deleted = before, true
	case before == after:
		f.Path = after
	default:
		f.Path, f.OldPath = after, before
	}
	return true
}

const noFile = "/dev/null"

func sideName(text, prefix string) string {
	return strings.TrimPrefix(unquote(strings.TrimSuffix(text, "\t")), prefix)
}

// beginHunk reads "-1,3 +1 @@ heading", and reports whether it could.
func (p *parser) beginHunk(text string) bool {
	spans, heading, _ := strings.Cut(text, " @@")
	before, after, _ := strings.Cut(spans, " ")
	hunk := models.Hunk{Heading: strings.TrimSpace(heading)}
	if !readSpan(before, "-", &hunk.OldStart, &hunk.OldCount) || !readSpan(after, "+", &hunk.NewStart, &hunk.NewCount) {
		return false
	}
	if len(p.files) == 0 || p.commit != "" {
		p.begin(loose)
	}
	const mostAhead = 64 // the counts are only a claim
	hunk.Lines = slices.Grow(hunk.Lines, min(hunk.OldCount+hunk.NewCount, mostAhead))
	f := p.last()
	f.Hunks = append(f.Hunks, hunk)
	p.oldLeft, p.newLeft, p.inHunk = hunk.OldCount, hunk.NewCount, true
	return true
}

// readSpan reads "-1,3". A count that is left out is 1, and an empty span names the line before it.
func readSpan(text, sign string, start, count *int) bool {
	text, signed := strings.CutPrefix(text, sign)
	first, size, _ := strings.Cut(text, ",")
	n, badStart := strconv.ParseUint(first, 10, 30)
	m, badCount := strconv.ParseUint(cmp.Or(size, "1"), 10, 30)
	if *start, *count = int(n), int(m); m == 0 {
		*start++
	}
	return signed && badStart == nil && badCount == nil
}

// readHeader takes one line of git's header, and reports whether f now says all that the line did.
func readHeader(f *models.FileDiff, line string) bool {
	var value string
	is := func(prefix string) (found bool) {
		value, found = strings.CutPrefix(line, prefix)
		return found
	}
	switch {
	case is("new file mode ") && f.NewMode == "" && isMode(value):
		f.NewMode, f.Created = value, true
	case is("deleted file mode ") && f.OldMode == "" && isMode(value):
		f.OldMode, f.Deleted = value, true
	case is("old mode ") && f.OldMode == "" && isMode(value):
		f.OldMode = value
	case is("new mode ") && f.NewMode == "" && isMode(value):
		f.NewMode = value
	case is("rename from ") && f.OldPath == "":
		f.OldPath = unquote(value)
	case is("rename to ") && f.OldPath != "" && strings.HasSuffix(strings.TrimSuffix(f.Path, `"`), strings.Trim(value, `"`)):
		f.Path = unquote(value)
	case is("index "):
		hashes, mode, _ := strings.Cut(value, " ")
		if isMode(mode) && f.OldMode+f.NewMode == "" {
			f.OldMode, f.NewMode, mode = mode, mode, ""
		}
		return mode == "" && strings.Trim(hashes, "0123456789abcdef.,") == ""
	case is("Binary files "):
		f.Binary = true
		return strings.HasSuffix(value, " differ")
	case is("--- "):
		return value == noFile && f.Created || sideName(value, "a/") == cmp.Or(f.OldPath, f.Path)
	case is("+++ "):
		return value == noFile && f.Deleted || sideName(value, "b/") == f.Path
	default:
		return is("similarity index ") && strings.Trim(value, "0123456789") == "%"
	}
	return true
}

func isMode(text string) bool { return len(text) == 6 && strings.Trim(text, "01234567") == "" }

// sameName returns x for "a/x b/x". For a rename it returns all, which later lines replace.
func sameName(pair string) string {
	before, after := unquote(pair[:len(pair)/2]), unquote(pair[min(len(pair)/2+1, len(pair)):])
	if name, found := strings.CutPrefix(before, "a/"); found && after == "b/"+name {
		return name
	}
	return pair
}

// unquote undoes git's quoting of an odd name. Bytes that are not UTF-8 stay as they are.
func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	var plain []byte
	for rest := name[1 : len(name)-1]; rest != ""; {
		if rest[0] != '\\' {
			plain, rest = append(plain, rest[0]), rest[1:]
			continue
		}
		char, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			return name
		}
		plain, rest = append(plain, byte(char)), tail
	}
	return string(plain)
}
