package review

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jig/models"
)

// lockFiles are the lock files whose names do not end in .lock.
var lockFiles = strings.Fields(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum go.work.sum
	packages.lock.json Package.resolved gradle.lockfile .terraform.lock.hcl`)

var generatedEndings = strings.Fields(".min.js .min.css .js.map .css.map .pb.go _pb2.py .pb.cc .pb.h")

// generatedMark is how a generator signs the top of a file.
var generatedMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^.\W*(code generated .*do not edit|@generated\b|(this file (is|was) )?auto-?generated\b.*do not (edit|modify))`)
})

// mostUnfolded is how many lines a file that git calls binary may show before it is folded.
const mostUnfolded = 10_000

// label opens binary files, and says which files are folded and which are uncommitted.
func (l *look) label(ctx context.Context, d models.ReviewDiff) {
	// If git fails, they stay closed, and say that they are binary.
	_ = openBinaries(ctx, l.repo, d.From, d.To, 3, d.Files, func(f models.FileDiff) bool { return !isMedia(f) })
	declared := l.declaredGenerated(ctx, d.Files)
	for i := range d.Files {
		f := &d.Files[i]
		name := path.Base(f.Path)
		switch {
		case f.Binary && (!readable(*f) || shownLines(*f) > mostUnfolded):
			f.Folded = "binary"
		case declared[f.Path] == "unset" || declared[f.Path] == "false":
		case slices.Contains(lockFiles, name) || strings.HasSuffix(name, ".lock"):
			f.Folded = "lock file"
		case declared[f.Path] == "set" || declared[f.Path] == "true" || signedByGenerator(*f) ||
			slices.ContainsFunc(generatedEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }):
			f.Folded = "generated"
		}
	}
	if d.Scope.Kind == models.OneCommit {
		return
	}
	for _, name := range l.Uncommitted {
		if i, found := find(d.Files, name); found {
			d.Files[i].Uncommitted = true
		}
	}
}

func shownLines(f models.FileDiff) (n int) {
	for _, hunk := range f.Hunks {
		n += len(hunk.Lines)
	}
	return n
}

// declaredGenerated returns each file's linguist-generated attribute. If git cannot say, none has one.
func (l *look) declaredGenerated(ctx context.Context, files []models.FileDiff) map[string]string {
	var paths strings.Builder
	for _, f := range files {
		paths.WriteString(f.Path + "\x00")
	}
	out, _ := l.repo.Feed(ctx, paths.String(), "check-attr", "--cached", "-z", "--stdin", "linguist-generated")
	values := map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		values[fields[0]] = fields[2]
	}
	return values
}

// signedByGenerator does not count a mark that the change adds to a file that was written by hand.
func signedByGenerator(f models.FileDiff) bool {
	const top = 5
	if len(f.Hunks) == 0 || f.Hunks[0].NewStart > top {
		return false
	}
	lines := f.Hunks[0].Lines
	return slices.ContainsFunc(lines[:min(len(lines), top)], func(line string) bool {
		return (f.Created || line[0] != '+') && generatedMark().MatchString(line[:min(len(line), 300)])
	})
}
