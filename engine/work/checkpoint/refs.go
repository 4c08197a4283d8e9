package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// StashRef is the Name of a Ref that is a stash entry.
const StashRef = "refs/stash"

// Ref is a branch, a tag or a stash entry as it was. Tip is empty if there was none.
type Ref struct {
	Name string `json:"name"`
	Tip  string `json:"tip,omitempty"`
	// Subject is a stash entry's message.
	Subject string `json:"subject,omitempty"`
}

// String names the ref for a person.
func (r Ref) String() string {
	switch {
	case r.Name == StashRef:
		return fmt.Sprintf("the stash entry %q", r.Subject)
	case strings.HasPrefix(r.Name, git.Tags):
		return "the tag " + git.Short(r.Name)
	}
	return "the branch " + git.Short(r.Name)
}

// SaveRef adds a checkpoint of one ref alone. An undo to it puts that ref back, and touches no file.
func (w *Worker) SaveRef(ctx context.Context, ref Ref) (id string, err error) {
	unlock, err := w.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	c := Checkpoint{Cause: BeforeCall, Call: ref.String() + " was changed", Ref: &ref}
	err = w.addRef(ctx, &c)
	return c.ID, err
}

func (w *Worker) addRef(ctx context.Context, c *Checkpoint) error {
	if err := w.hold(ctx, []string{c.Ref.Tip}); err != nil {
		return err
	}
	return w.add(c)
}

// undoRef is undo for a checkpoint of a ref. With preview, it changes and saves nothing.
func (w *Worker) undoRef(ctx context.Context, to Checkpoint, preview bool) (models.Undo, error) {
	shown, ref := models.Undo{To: to.Summary(), OfRef: true}, *to.Ref
	h, err := w.open(ctx)
	if err != nil {
		return shown, err
	}
	tips, err := h.Tips(ctx)
	stashed := slices.ContainsFunc(tips.Stash, func(e git.StashEntry) bool { return e.Hash == ref.Tip })
	now := tips.Refs[ref.Name]
	if err != nil || ref.Name == StashRef && stashed || now == ref.Tip {
		return shown, err
	}
	shown.Changes = []models.FileChange{{Verb: "restore", Path: ref.String()}}
	if now != "" && ref.Tip != "" {
		if _, err := w.inRepo(h).ListCommits(ctx, &shown.Preview, []string{now, "^" + ref.Tip}); err != nil {
			return shown, err
		}
	}
	if where, _ := h.Text(ctx, "for-each-ref", "--format=%(worktreepath)", ref.Name); strings.TrimSpace(where) != "" {
		shown.Preview.Warnings = []string{"It is checked out in " + strings.TrimSpace(where) + ", whose files stay as they are."}
	}
	if preview {
		return shown, nil
	}
	if ref.Name != StashRef {
		from := Checkpoint{Cause: BeforeUndo, Ref: &Ref{Name: ref.Name, Tip: now}}
		if err := w.addRef(ctx, &from); err != nil {
			return shown, err
		}
		shown.From = from.Summary()
	}
	return shown, w.putRef(ctx, h, ref, now)
}

// putRef fails if the ref is no longer at now.
func (w *Worker) putRef(ctx context.Context, h *git.Handle, ref Ref, now string) error {
	args := []string{"update-ref", "--no-deref", "-m", "jig undo", ref.Name, ref.Tip, now}
	switch {
	case ref.Tip == "":
		_, err := h.Text(ctx, "update-ref", "--no-deref", "-d", ref.Name, now)
		return err
	case ref.Name == StashRef:
		args = []string{"update-ref", "--create-reflog", "-m", ref.Subject, StashRef, ref.Tip}
	}
	if err := w.copyToRepo(ctx, []string{ref.Tip}); err != nil {
		return err
	}
	_, err := h.Text(ctx, args...)
	return err
}
