package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

const measureVersion = 1

// measured is a cached ChangeSet, with the tree of what had been read.
type measured struct {
	Change models.ChangeSet
	Read   string
}

func (r Review) cacheFile() string { return r.Folder.ReviewFile() + ".cache" }

func (r Review) remember(m measured) { store.WriteCache(r.cacheFile(), measureVersion, m) }

// Measure says how large the change is now, and how much of it is unread. A
// caller that has just seen the worktree clean may give its commit as cleanAt.
func (r Review) Measure(ctx context.Context, cleanAt string) (change models.ChangeSet, err error) {
	err = r.look(ctx, cleanAt, func(l *look) error {
		change, err = l.measure(ctx)
		return err
	})
	return change, err
}

// measure counts lines only if one of the three trees is new.
func (l *look) measure(ctx context.Context) (c models.ChangeSet, err error) {
	known := cmp.Or(store.ReadCache[measured](l.cacheFile(), measureVersion), &measured{})
	if c = known.Change; c.Tree != l.Tree || c.Fork != l.fork {
		c, known.Read = models.ChangeSet{Tree: l.Tree, Fork: l.fork}, ""
		if c.Lines, c.Files, err = count(ctx, l.repo, l.fork, l.Tree); err != nil {
			return c, err
		}
	}
	if c.Head = l.Head; known.Read == l.read {
		return c, nil
	}
	c.UnreadLines, c.UnreadFiles = c.Lines, c.Files
	if l.read != l.fork {
		if lines, files, err := count(ctx, l.repo, l.read, l.Tree); err == nil { // with an object gone, all is unread
			c.UnreadLines, c.UnreadFiles = lines, files
		}
	}
	if ctx.Err() == nil {
		l.remember(measured{c, l.read})
	}
	return c, ctx.Err()
}

func count(ctx context.Context, h *git.Handle, from, to string) (lines models.Lines, files int, err error) {
	stat, err := h.Text(ctx, git.DiffArgs(from, to, "--numstat")...)
	for line := range strings.Lines(stat) {
		var added, removed int
		_, _ = fmt.Sscan(line, &added, &removed) // a binary file has dashes, and counts as none
		lines.Added, lines.Removed, files = lines.Added+added, lines.Removed+removed, files+1
	}
	return lines, files, err
}

func sizeOf(files []models.FileDiff) (lines models.Lines) {
	for _, f := range files {
		lines.Added, lines.Removed = lines.Added+f.Added, lines.Removed+f.Removed
	}
	return lines
}
