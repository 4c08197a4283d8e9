package diff

import (
	"math"
	"strings"

	"jig/models"
)

// envelopeLine takes a line of the "*** Begin Patch" format, in which some agents
// send their edits, and reports whether it was one. Nothing in it is counted or numbered.
func (p *parser) envelopeLine(line string) bool {
	verb, path, _ := strings.Cut(line, ": ")
	switch {
	case line == "*** Begin Patch", line == "*** End Patch":
	case path != "" && (verb == "*** Update File" || verb == "*** Add File" || verb == "*** Delete File"):
		f := p.begin(enveloped)
		f.Path, f.Created, f.Deleted = path, verb == "*** Add File", verb == "*** Delete File"
	case p.format != enveloped || p.commit != "":
		return false
	case path != "" && verb == "*** Move to" && p.last().OldPath == "":
		f := p.last()
		f.OldPath, f.Path = f.Path, path
	case line == "@@" || strings.HasPrefix(line, "@@ "):
		p.beginUnnumbered(strings.TrimSpace(line[2:]))
	case strings.ContainsAny(line[:1], "+- "):
		p.beginUnnumbered("")
		return p.hunkLine(line)
	default:
		return false
	}
	return true
}

func (p *parser) beginUnnumbered(heading string) {
	f := p.last()
	f.Hunks = append(f.Hunks, models.Hunk{Heading: heading})
	p.oldLeft, p.newLeft, p.inHunk = math.MaxInt, math.MaxInt, true
}
