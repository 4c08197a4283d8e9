package radar

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

const (
	// mostFiles and mostPlaces bound what is read of one conflict, and of one file.
	mostFiles, mostPlaces = 30, 50
	contextLines          = 2
)

// excerpter reads the lines of one conflict.
type excerpter struct {
	h *git.Handle
	conflict
	// hidden and redact are set if an agent is to read the lines.
	hidden func(path string) bool
	redact func(text string) (string, error)
}

// names returns what a person calls each side.
func (c conflict) names() (ours, theirs string) {
	if c.theirs == nil {
		return c.ours.Name, c.ours.base.name
	}
	return c.ours.Name, c.theirs.Name
}

func (x excerpter) read(ctx context.Context) (models.ClashLines, error) {
	clash := models.ClashLines{WithBase: x.theirs == nil}
	_, clash.With = x.names()
	m, err := x.h.MergeTrees(ctx, x.commits[0], x.commits[1])
	merged := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(m.Conflicts)) {
		merged[ownName(path, x.commits)] = path
	}
	for i, path := range x.files {
		file := models.FileClash{Path: path}
		switch stages := m.Conflicts[merged[path]]; {
		case err != nil || i >= mostFiles:
		case merged[path] != path && merged[path] != "":
			file.Why = "one has a file of this name, and the other a folder or a link"
		case x.hidden != nil && x.hidden(path):
			file.Why = "it may hold secrets, so its lines are not shown"
		case !stages[1].Regular() || !stages[2].Regular():
			file.Why = x.why(stages)
		default:
			err = x.readPlaces(ctx, &file, m.Tree, stages)
		}
		clash.Files = append(clash.Files, file)
	}
	return clash, err
}

// why words a conflict that is not between two ordinary files.
func (x excerpter) why(stages [3]git.Entry) string {
	ours, theirs := x.names()
	before, weHave, theyHave := stages[0].Mode != "", stages[1].Mode != "", stages[2].Mode != ""
	if theyHave && !weHave {
		ours, theirs = theirs, ours
	}
	switch {
	case weHave && theyHave:
		return "both change this link or submodule"
	case !weHave && !theyHave:
		return "both move it, to different places"
	case before:
		return fmt.Sprintf("%s deletes it, and %s changes or moves it", theirs, ours)
	default:
		return fmt.Sprintf("%s has put it here, and %s has moved it or its folder", ours, theirs)
	}
}

func (x excerpter) readPlaces(ctx context.Context, file *models.FileClash, merged string, stages [3]git.Entry) error {
	text, ok, err := readText(ctx, x.h, merged+":"+file.Path)
	if !ok {
		file.Why = "it is binary, or too large to show"
		return err
	}
	lines, conflicts := unmark(splitLines(text), x.commits)
	switch {
	case len(conflicts) > mostPlaces:
		file.Why = fmt.Sprintf("the first %d of %d places", mostPlaces, len(conflicts))
	case conflicts == nil:
		file.Why = "both change it, in ways that git cannot merge by lines"
		return nil
	case stages[0].Mode == "":
		file.Why = "both add it"
	}
	ours, err := x.source(ctx, x.ours, file.Path, stages[1])
	if err != nil {
		return err
	}
	theirs, err := x.source(ctx, x.theirs, file.Path, stages[2])
	if err != nil {
		return err
	}
	for _, c := range conflicts[:min(len(conflicts), mostPlaces)] {
		before, after := lines[:c.at], lines[c.at+len(c.ours):]
		file.Places = append(file.Places, models.ClashPlace{Ours: ours.excerpt(before, c.ours, after), Theirs: theirs.excerpt(before, c.theirs, after)})
	}
	return nil
}

// source is one side's own file. shown is the same lines, as they may be shown.
type source struct{ lines, shown []string }

// source prefers the file that a worker really has to the one that was merged,
// which may have been carried over to a newer base, and so have other line numbers.
func (x excerpter) source(ctx context.Context, of *side, path string, merged git.Entry) (s source, err error) {
	text, ok := "", false
	if of != nil {
		text, ok, _ = readText(ctx, x.h, of.Change.Tree+":"+path) // it may have another name there
	}
	if !ok {
		if text, _, err = readText(ctx, x.h, merged.ID); err != nil {
			return s, err
		}
	}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, bare(line))
	}
	if s.shown = s.lines; x.redact != nil {
		s.shown, err = redactLines(s.lines, x.redact)
	}
	return s, err
}

// redactLines looks at the whole file, since a line from the middle of a key does not look like a secret.
func redactLines(lines []string, redact func(string) (string, error)) ([]string, error) {
	text, err := redact(strings.Join(lines, "\n"))
	shown := strings.Split(text, "\n")
	if err != nil || len(shown) == len(lines) {
		return shown, err
	}
	intact := map[string]bool{}
	for _, line := range shown {
		intact[line] = true
	}
	shown = slices.Clone(lines)
	for i, line := range shown {
		if !intact[line] {
			shown[i] = "[redacted]"
		}
	}
	return shown, nil
}

// excerpt finds one side of a conflict in its own file: where most of it and of
// the lines around it match, and of such places the nearest to that in the merged file.
func (s source) excerpt(before, lines, after []string) models.Excerpt {
	const compared, around = 20, 5
	matching := func(at int, run []string) (n int) {
		for i, line := range run {
			if j := at + i; j >= 0 && j < len(s.lines) && s.lines[j] == bare(line) {
				n++
			}
		}
		return n
	}
	expected := len(before)
	distance := func(at int) int { return max(at-expected, expected-at) }
	before, after = before[max(0, len(before)-around):], after[:min(len(after), around)]
	best, bestScore := 0, -1
	for at := range len(s.lines) + 1 {
		score := (2*around+1)*matching(at, lines[:min(len(lines), compared)]) + matching(at-len(before), before) + matching(at+len(lines), after)
		if score > bestScore || score == bestScore && distance(at) < distance(best) {
			best, bestScore = at, score
		}
	}
	end := min(best+len(lines), len(s.lines))
	return models.Excerpt{
		First: best + 1, Before: s.shown[max(0, best-contextLines):best], Lines: s.shown[best:end], After: s.shown[end:min(end+contextLines, len(s.lines))],
	}
}
