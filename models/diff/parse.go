// Package diff reads unified diffs, as git and other programs print them.
package diff

import (
	"cmp"
	"strconv"
	"strings"

	"jig/models"
)

// Parse returns the files of a patch, or of a log with patches. It never fails,
// and drops no line that says anything: a person may be about to approve the text.
// What it does not understand, such as a merge's combined diff, is kept in Notes.
func Parse(patch string) []models.FileDiff {
	var p parser
	for line := range strings.Lines(patch) {
		if line = strings.TrimSuffix(line, "\n"); !p.hunkLine(line) && line != "" {
			p.headerLine(line)
		}
	}
	if p.commit != "" {
		p.begin()
	}
	return p.files
}

type parser struct {
	files []models.FileDiff
	// commit waits for its first file.
	commit string
	// Inside a hunk, "--- x" is a removed line and no header, so lines are counted.
	oldLeft, newLeft int
	// inHunk is set from a hunk's header until a line that is not the hunk's.
	inHunk bool
	// combined is set in a merge's diff, whose lines can look like any header.
	combined bool
}

func (p *parser) begin() *models.FileDiff {
	p.files = append(p.files, models.FileDiff{Commit: p.commit})
	p.commit, p.combined = "", false
	return &p.files[len(p.files)-1]
}

// header returns the file whose header is being read. Anything after a hunk begins another.
func (p *parser) header() *models.FileDiff {
	if len(p.files) == 0 || p.commit != "" || len(p.files[len(p.files)-1].Hunks) > 0 {
		return p.begin()
	}
	return &p.files[len(p.files)-1]
}

func (p *parser) hunkLine(line string) bool {
	if !p.inHunk {
		return false
	}
	f := &p.files[len(p.files)-1]
	line = cmp.Or(line, " ") // some programs trim an empty line of context
	switch sign := line[0]; {
	case sign == '+' && p.newLeft > 0:
		p.newLeft--
		f.Added++
	case sign == '-' && p.oldLeft > 0:
		p.oldLeft--
		f.Removed++
	case sign == ' ' && p.oldLeft > 0 && p.newLeft > 0:
		p.oldLeft--
		p.newLeft--
	case sign != '\\':
		p.inHunk = false
		return false
	}
	hunk := &f.Hunks[len(f.Hunks)-1]
	hunk.Lines = append(hunk.Lines, line)
	return true
}

func (p *parser) headerLine(line string) {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case word == "commit":
		if p.commit != "" {
			p.begin()
		}
		p.commit = line
	case strings.HasPrefix(line, "diff --git "):
		p.begin().Path = sameName(strings.TrimPrefix(line, "diff --git "))
	case strings.HasPrefix(line, "diff --cc "):
		p.begin().Path = unquote(strings.TrimPrefix(line, "diff --cc "))
		p.combined = true
	case word == "@@" && !p.combined && p.beginHunk(rest):
	default:
		if f := p.header(); p.combined && len(f.Notes) > 0 || !readHeader(f, line) {
			f.Notes = append(f.Notes, line)
		}
	}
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
		p.begin()
	}
	f := &p.files[len(p.files)-1]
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

// readHeader takes one line of a file's header, and reports whether it knows it.
func readHeader(f *models.FileDiff, line string) bool {
	var value string
	is := func(prefix string) (found bool) {
		value, found = strings.CutPrefix(line, prefix)
		return found
	}
	switch {
	case is("new file mode "):
		f.NewMode, f.Created = value, true
	case is("deleted file mode "):
		f.OldMode, f.Deleted = value, true
	case is("old mode "):
		f.OldMode = value
	case is("new mode "):
		f.NewMode = value
	case is("rename from "):
		f.OldPath = unquote(value)
	case is("rename to "):
		f.Path = unquote(value)
	case is("index "):
		if _, mode, found := strings.Cut(value, " "); found {
			f.OldMode, f.NewMode = mode, mode
		}
	case is("Binary files "):
		f.Binary = true
	case is("--- "), is("+++ "):
		if name := unquote(strings.TrimSuffix(value, "\t")); f.Path == "" && name != "/dev/null" {
			f.Path = strings.TrimPrefix(name, "a/")
			if line[0] == '+' {
				f.Path = strings.TrimPrefix(name, "b/")
			}
		}
	default:
		return is("similarity index ")
	}
	return true
}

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
