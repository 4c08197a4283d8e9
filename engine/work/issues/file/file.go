// Package file reads issues from a folder of Markdown files. People type
// those, so it is lenient about form and strict about meaning: what it cannot
// understand is never ready to start.
package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"jig/engine/work/issues"
	"jig/models"
)

type provider struct{ dir string }

// New returns the provider for the Markdown files in dir and below it. An
// issue's key is its path below dir, without ".md".
func New(dir string) issues.Provider { return provider{dir} }

// List gives no issues for a folder that does not exist. A file that cannot be
// read is listed as blocked, with the reason for its title, so that it neither
// hides the others nor goes unnoticed.
func (p provider) List(ctx context.Context, labels []string) ([]models.Issue, error) {
	f, err := open(ctx, p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.close()
	var list []models.Issue
	for _, e := range f.entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f.load(e)
		if e.status != finished && hasAll(e.labels, labels) {
			list = append(list, f.issue(e))
		}
	}
	return list, nil
}

// Get also takes a file's bare name, in any case, with or without ".md".
func (p provider) Get(ctx context.Context, key string) (models.Issue, error) {
	f, err := open(ctx, p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return models.Issue{}, fmt.Errorf("%w: %q; there is no folder %s", issues.ErrNotFound, key, p.dir)
	}
	if err != nil {
		return models.Issue{}, err
	}
	defer f.close()
	found := f.find(key)
	if len(found) == 0 {
		return models.Issue{}, fmt.Errorf("%w: %q in %s", issues.ErrNotFound, key, p.dir)
	}
	if len(found) > 1 {
		return models.Issue{}, fmt.Errorf("%q could be %q or %q; give the whole path", key, found[0].path, found[1].path)
	}
	e := found[0]
	f.load(e)
	if e.err != nil {
		return models.Issue{}, fmt.Errorf("read issue %q in %s: %w", e.path, p.dir, e.err)
	}
	return f.issue(e), nil
}

func (f *folder) issue(e *entry) models.Issue {
	if e.err != nil {
		return models.Issue{Key: e.key, Title: "Cannot be read: " + e.err.Error(), Blocked: true}
	}
	issue := models.Issue{
		Key: e.key, Title: e.title, Body: e.body, Labels: e.labels,
		Priority: e.priority, Planned: e.status == planned, Blocked: f.blocked(e),
	}
	if issue.Title == "" {
		issue.Title = path.Base(e.key)
	}
	return issue
}

func (f *folder) blocked(e *entry) bool {
	needs, known := f.needs(e)
	return !known || slices.ContainsFunc(needs, func(need *entry) bool {
		return need.status != finished || f.reaches(need, need, map[*entry]bool{})
	})
}

// needs returns the loaded dependencies of e, and whether each was found. A
// name that could mean several issues stands for all of them.
func (f *folder) needs(e *entry) (needs []*entry, known bool) {
	known = true
	for _, name := range e.depends {
		found := slices.Concat(f.at(path.Join(path.Dir(e.key), name)), f.at(name))
		if len(found) == 0 {
			found = f.find(name)
		}
		for _, need := range found {
			f.load(need)
		}
		needs, known = append(needs, found...), known && len(found) > 0
	}
	return needs, known
}

func (f *folder) reaches(from, to *entry, seen map[*entry]bool) bool {
	if seen[from] {
		return false
	}
	seen[from] = true
	needs, _ := f.needs(from)
	return slices.ContainsFunc(needs, func(need *entry) bool { return need == to || f.reaches(need, to, seen) })
}

func hasAll(have, want []string) bool {
	for _, label := range want {
		if !slices.ContainsFunc(have, func(own string) bool { return fold(own) == fold(label) }) {
			return false
		}
	}
	return true
}
