package codex

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"jig/models"
)

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File: "
	deleteFile = "*** Delete File: "
	updateFile = "*** Update File: "
	moveTo     = "*** Move to: "
	endOfFile  = "*** End of File"
)

// section is the part of a patch that concerns one file.
type section struct {
	header, path, movedTo string
	// lines are in a unified diff's form, and open is set while a hunk has none.
	lines       []string
	open, ended bool
}

// readPatch makes call the edit that a patch describes, with its paths below
// dir. It accepts nothing that Codex could read as an edit of other files.
func readPatch(call *models.Call, dir, text string) error {
	sections, err := splitPatch(text)
	if err != nil {
		return fmt.Errorf("the patch cannot be read: %w", err)
	}
	var diff strings.Builder
	for _, s := range sections {
		from, fromErr := patchPath(dir, s.path)
		to, toErr := patchPath(dir, cmp.Or(s.movedTo, s.path))
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		call.Changes = append(call.Changes, models.Change{Path: from, Deletes: s.header == deleteFile || from != to})
		if from != to {
			call.Changes = append(call.Changes, models.Change{Path: to})
		}
		switch s.header {
		case addFile:
			fmt.Fprintf(&diff, "--- /dev/null\n+++ %s\n@@ -0,0 +1,%d @@\n", to, len(s.lines))
		case deleteFile:
			fmt.Fprintf(&diff, "--- %s\n+++ /dev/null\n", from)
		default: // its hunks have no line numbers
			fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, to)
		}
		for _, line := range s.lines {
			diff.WriteString(line + "\n")
		}
	}
	call.Tool, call.Patch = models.ToolEdit, diff.String()
	return nil
}

// patchPath refuses the spellings whose meaning depends on who resolves them:
// a leading ~, and a .. that follows what could be a link.
func patchPath(dir, path string) (string, error) {
	given := path
	if dir != "" && !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	parts := strings.Split(path, "/")
	firstName := slices.IndexFunc(parts, func(part string) bool { return part != "" && part != "." && part != ".." })
	if firstName < 0 || given[0] == '~' || path[0] == '~' || slices.Contains(parts[firstName:], "..") || strings.ContainsRune(path, 0) {
		return "", fmt.Errorf("the patch's path %.200q is ambiguous; give the file's absolute path", path)
	}
	return filepath.Clean(path), nil
}

func splitPatch(text string) (sections []section, err error) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	// Codex forgives a model that sends the tool a heredoc.
	if n := len(lines); n >= 4 && slices.Contains([]string{"<<EOF", "<<'EOF'", `<<"EOF"`}, lines[0]) && lines[n-1] == "EOF" {
		lines = lines[1 : n-1]
	}
	if strings.TrimSpace(lines[0]) != beginPatch || strings.TrimSpace(lines[len(lines)-1]) != endPatch {
		return nil, fmt.Errorf("it must start with %q and end with %q", beginPatch, endPatch)
	}
	lines = lines[1 : len(lines)-1]
	if n := len(lines); n > 0 && strings.TrimSpace(lines[n-1]) == endPatch { // and one that ends twice
		lines = lines[:n-1]
	}
	current := &section{}
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		if next, ok := current.nextSection(line); ok {
			sections = append(sections, next)
			current = &sections[len(sections)-1]
		} else if !current.take(line) && (i > 0 || strings.TrimSpace(line) != "*** Environment ID: local") {
			return nil, fmt.Errorf("line %d does not belong there", i+2)
		}
	}
	for _, s := range sections {
		if s.header == updateFile && (s.open || len(s.lines) == 0) {
			return nil, fmt.Errorf("the update of %.200q has an empty hunk", s.path)
		}
	}
	if len(sections) == 0 {
		return nil, errors.New("it names no file")
	}
	return sections, nil
}

// nextSection reads a header. An indented one counts, except in an update,
// where it is a line of context.
func (s *section) nextSection(line string) (section, bool) {
	line = strings.TrimRightFunc(line, unicode.IsSpace)
	if s.header != updateFile {
		line = strings.TrimSpace(line)
	}
	for _, header := range []string{addFile, deleteFile, updateFile} {
		if path, ok := strings.CutPrefix(line, header); ok {
			return section{header: header, path: path}, true
		}
	}
	return section{}, false
}

// take adds a line to the section, if it may stand there.
func (s *section) take(line string) bool {
	if s.header != updateFile {
		s.lines = append(s.lines, line)
		return s.header == addFile && strings.HasPrefix(line, "+")
	}
	switch bare := strings.TrimRightFunc(line, unicode.IsSpace); {
	case strings.HasPrefix(bare, moveTo) && s.movedTo == "" && len(s.lines) == 0:
		s.movedTo = bare[len(moveTo):]
	case (bare == "@@" || strings.HasPrefix(bare, "@@ ")) && !s.open:
		s.lines, s.open, s.ended = append(s.lines, bare), true, false
	case s.ended:
		return bare == ""
	case bare == endOfFile && !s.open:
		s.ended = len(s.lines) > 0
	case line == "" || strings.ContainsAny(line[:1], " +-"):
		if len(s.lines) == 0 {
			s.lines = []string{"@@"}
		}
		s.lines, s.open = append(s.lines, cmp.Or(line, " ")), false
	default:
		return false
	}
	return true
}
