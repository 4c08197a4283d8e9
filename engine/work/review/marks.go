package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"jig/engine/sys/git"
	"jig/models"
)

// Mark marks spots of a review as read, or as unread, and returns the review with
// its flags and counts brought up to date. Only what d shows is marked, whatever
// the worker has done since. d itself is not changed.
func (r Review) Mark(ctx context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error) {
	d.Files = slices.Clone(d.Files)
	for i := range d.Files {
		d.Files[i].Hunks = slices.Clone(d.Files[i].Hunks)
	}
	err := r.update(ctx, func(h *git.Handle, s *state) error {
		m := marking{h: h, d: d, read: s.readAt(ctx, h, d.Change.Fork), take: map[string][]string{}, files: map[string]git.Entry{}}
		tree, err := m.apply(ctx, spots, read)
		if err != nil {
			return fmt.Errorf("nothing was marked; open the review again: %w", err)
		}
		s.Fork, s.Read = d.Change.Fork, tree
		if err := flagRead(ctx, h, d, tree, m.marked); err != nil {
			return err
		}
		if read {
			d.Comments = s.dropAnswered(d)
		}
		if d.Change.UnreadLines, d.Change.UnreadFiles, err = count(ctx, h, tree, d.Change.Tree); err == nil {
			r.remember(measured{d.Change, tree}) // the daemon is about to ask
		}
		return err
	})
	return d, err
}

// marking is the work of one Mark.
type marking struct {
	h    *git.Handle
	d    models.ReviewDiff
	read string
	// unread is the difference from read to the review's new side in the marked files, or with none, in all.
	marked, unread []models.FileDiff
	// take has the paths that are to be as some tree has them, by that tree; files, those that were put together.
	take  map[string][]string
	files map[string]git.Entry
}

func (m *marking) apply(ctx context.Context, spots []models.Spot, read bool) (tree string, err error) {
	chosen, whole, err := m.choose(spots)
	if err != nil {
		return "", err
	}
	// All of it includes what the worker has taken back since it was read, which the whole change does not show.
	if read && m.complete() && !m.d.Cut && len(whole) == len(m.d.Files) {
		return m.d.To, nil
	}
	for i := range chosen {
		m.marked = append(m.marked, m.d.Files[i])
	}
	if m.unread, _, err = unreadIn(ctx, m.h, m.d, m.read, m.d.To, m.marked); err != nil {
		m.read, m.marked = m.d.Change.Fork, nil // an object of what was read is gone
		if m.unread, _, err = unreadIn(ctx, m.h, m.d, m.read, m.d.To, nil); err != nil {
			return "", err
		}
	}
	for i, hunks := range chosen {
		mark := m.markRead
		if !read {
			mark = m.markUnread
		}
		if err := mark(ctx, m.d.Files[i], hunks, whole[i]); err != nil {
			return "", err
		}
	}
	for from, paths := range m.take {
		entries, err := m.h.Entries(ctx, from, paths)
		if err != nil {
			return "", err
		}
		for _, path := range paths {
			if _, settled := m.files[path]; !settled {
				m.files[path] = entries[path]
			}
		}
	}
	if tree, err = m.h.Text(ctx, "rev-parse", m.read+"^{tree}"); err != nil {
		return "", err
	}
	return m.h.EditTree(ctx, tree, m.files)
}

// choose returns the hunks that spots name in each file, and the files that they name whole.
func (m *marking) choose(spots []models.Spot) (chosen map[int][]models.Hunk, whole map[int]bool, err error) {
	chosen, whole = map[int][]models.Hunk{}, map[int]bool{}
	for _, s := range spots {
		if s.File < 0 || s.File >= len(m.d.Files) || s.Hunk < models.WholeFile || s.Hunk >= len(m.d.Files[s.File].Hunks) {
			return nil, nil, errors.New("the review has no such hunk")
		}
		if hunks := m.d.Files[s.File].Hunks; s.Hunk == models.WholeFile {
			chosen[s.File], whole[s.File] = hunks, true
		} else if !whole[s.File] {
			chosen[s.File] = append(chosen[s.File], hunks[s.Hunk])
		}
	}
	return chosen, whole, nil
}

// complete reports whether the scope shows all that is unread in each of its files. A turn or a commit may not.
func (m *marking) complete() bool {
	return m.d.Scope.Kind == models.Unread || m.d.Scope.Kind == models.Everything
}

func (m *marking) markRead(ctx context.Context, shown models.FileDiff, hunks []models.Hunk, whole bool) error {
	i, found := find(m.unread, shown.Path)
	if !found {
		return nil
	}
	u := m.unread[i]
	left := slices.DeleteFunc(slices.Clone(u.Hunks), func(edit models.Hunk) bool {
		return slices.ContainsFunc(hunks, func(hunk models.Hunk) bool {
			return changes(hunk) && touches(edit, hunk) && (m.complete() || shows(hunk, edit))
		})
	})
	// Of a binary file with no hunks, the header is all that there is to show.
	opaque := u.Binary && len(u.Hunks) == 0
	headerShown := u.OldPath == shown.OldPath && (!opaque || shown.Binary && whole) && (u.OldMode == u.NewMode || u.OldMode == shown.OldMode)
	if !whole && m.complete() && divisible(u) && spills(u.Hunks, left, shown, hunks) {
		return m.put(ctx, u.Path, cmp.Or(u.OldPath, u.Path), cmp.Or(u.OldMode, u.NewMode), otherUnread(shown, hunks))
	}
	switch {
	case m.complete() && (whole && differs(shown) || len(left) == 0 && len(u.Hunks) > 0), len(left) == 0 && headerShown:
		m.takeFile(m.d.To, u.Path, u.OldPath)
		if _, deleted := find(m.unread, shown.OldPath); deleted && m.complete() && whole {
			m.takeFile(m.d.To, shown.OldPath) // too changed since it was read to pass for a rename
		}
		return nil
	case len(left) == len(u.Hunks) || !divisible(u):
		return nil
	}
	// A rename or a new mode stays unread until the last hunk is read.
	return m.put(ctx, u.Path, cmp.Or(u.OldPath, u.Path), cmp.Or(u.OldMode, u.NewMode), left)
}

// otherUnread returns a file's unread hunks, but for the chosen.
func otherUnread(f models.FileDiff, chosen []models.Hunk) []models.Hunk {
	return slices.DeleteFunc(slices.Clone(f.Hunks), func(hunk models.Hunk) bool {
		return hunk.Read || !changes(hunk) || startsAmong(hunk, chosen)
	})
}

func startsAmong(hunk models.Hunk, others []models.Hunk) bool {
	return slices.ContainsFunc(others, func(other models.Hunk) bool { return other.NewStart == hunk.NewStart })
}

// spills reports whether an edit that is about to be read reaches into a hunk that was not chosen.
// It can, where the worker has put back lines between the two that it had removed when they were read.
func spills(edits, left []models.Hunk, shown models.FileDiff, chosen []models.Hunk) bool {
	others := otherUnread(shown, chosen)
	return slices.ContainsFunc(edits, func(edit models.Hunk) bool {
		return !startsAmong(edit, left) && slices.ContainsFunc(others, func(hunk models.Hunk) bool { return touches(edit, hunk) })
	})
}

func (m *marking) markUnread(ctx context.Context, shown models.FileDiff, hunks []models.Hunk, whole bool) error {
	u := models.FileDiff{Path: shown.Path, NewMode: shown.NewMode}
	if i, found := find(m.unread, shown.Path); found {
		u = m.unread[i]
	}
	hunks = slices.DeleteFunc(slices.Clone(hunks), func(hunk models.Hunk) bool { return !changes(hunk) || !whole && !hunk.Read })
	switch {
	case len(hunks) == 0 && (!whole || !differs(shown)):
		return nil
	case whole || !divisible(shown) || !divisible(u) || shown.Created || m.d.Scope.Kind == models.OneCommit:
		from := m.d.From
		if !m.complete() { // that side may hold lines that nobody has read
			from = m.d.Change.Fork
		}
		m.takeFile(from, shown.Path, shown.OldPath, u.OldPath)
		return nil
	}
	edits := slices.DeleteFunc(slices.Clone(u.Hunks), func(edit models.Hunk) bool {
		return slices.ContainsFunc(hunks, func(hunk models.Hunk) bool { return touches(edit, hunk) })
	})
	return m.put(ctx, u.Path, cmp.Or(u.OldPath, u.Path), cmp.Or(u.OldMode, u.NewMode, shown.NewMode), append(edits, hunks...))
}

func (m *marking) takeFile(tree string, paths ...string) {
	m.take[tree] = append(m.take[tree], slices.DeleteFunc(paths, func(path string) bool { return path == "" })...)
}

// put has the file at path read, under the name as, but for some of its hunks.
func (m *marking) put(ctx context.Context, path, as, mode string, unread []models.Hunk) error {
	content, err := m.h.Blob(ctx, m.d.To+":"+path)
	if err != nil {
		return err
	}
	id, err := m.h.PutBlob(ctx, revert(content, unread))
	m.files[as] = git.Entry{Mode: mode, ID: id}
	return err
}

// flagRead sets Read on each file and hunk in which nothing is unread. If only names some files, it leaves the others.
func flagRead(ctx context.Context, h *git.Handle, d models.ReviewDiff, read string, only []models.FileDiff) (err error) {
	unread, cut := d.Files, false
	if read != d.From {
		if unread, cut, err = unreadIn(ctx, h, d, read, d.To, only); err != nil {
			return err
		}
	}
	now := unread
	if d.To != d.Change.Tree { // a later version of a commit's file may have been read
		if now, _, err = editsIn(ctx, h, read, d.Change.Tree, only); err != nil {
			return err
		}
	}
	for i := range d.Files {
		f := &d.Files[i]
		if only != nil && !slices.ContainsFunc(only, func(marked models.FileDiff) bool { return marked.Path == f.Path }) {
			continue
		}
		at, found := find(unread, f.Path)
		_, still := find(now, f.Path)
		beyond := cut && at == len(unread)
		f.Read = !beyond && (!found || !still || !differs(unread[at]))
		all := len(f.Hunks) > 0
		for j, hunk := range f.Hunks {
			f.Hunks[j].Read = f.Read || !changes(hunk) ||
				found && len(unread[at].Hunks) > 0 && read != d.From && !slices.ContainsFunc(unread[at].Hunks, func(edit models.Hunk) bool { return touches(edit, hunk) })
			all = all && f.Hunks[j].Read
		}
		// What else is unread in the file is no part of a turn or a commit.
		f.Read = f.Read || all && (d.Scope.Kind == models.LastTurn || d.Scope.Kind == models.OneCommit)
	}
	return nil
}
