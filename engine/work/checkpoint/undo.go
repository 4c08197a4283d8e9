package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// ErrUnknown is wrapped by the error for an id that no checkpoint of the worker has.
var ErrUnknown = errors.New("no such checkpoint")

// Preview says what Undo would change.
func (w *Worker) Preview(ctx context.Context, id string) (models.Undo, error) {
	return w.undo(ctx, id, nil)
}

// Undo returns the worker's files, index and branch to a checkpoint, after it
// has saved them in another. If it is cut short, running it again finishes.
// If there is anything to change, begin is called first, and can refuse. No
// checkpoint can be taken from then to the end, so no call that writes can start.
func (w *Worker) Undo(ctx context.Context, id string, begin func(models.Undo) error) (models.Undo, error) {
	return w.undo(ctx, id, begin)
}

// undoPlan is the plan for one undo.
type undoPlan struct {
	*Worker
	// repo is the worktree's own handle, and stored one that sees the store too.
	repo, stored *git.Handle
	from         Saved
	// to has the State and all the Edits that make up the target.
	to            Checkpoint
	files, gitDir rewrite
	index         savedIndex
	move          move
}

// undo plans an undo, and carries it out if begin is set.
func (w *Worker) undo(ctx context.Context, id string, begin func(models.Undo) error) (models.Undo, error) {
	all, i, err := w.find(id)
	if err != nil {
		return models.Undo{}, err
	}
	unlock, err := w.lock(ctx)
	if err != nil {
		return models.Undo{}, err
	}
	defer unlock()
	if all[i].Ref != nil {
		return w.undoRef(ctx, all[i], begin == nil)
	}
	u := &undoPlan{Worker: w}
	if err := u.plan(ctx, id); err != nil {
		return models.Undo{}, err
	}
	shown, err := u.describe(ctx)
	if err != nil || shown.Nothing() || begin == nil {
		return shown, err
	}
	if err := begin(shown); err != nil {
		return shown, err
	}
	if err := u.apply(ctx); err != nil {
		return shown, fmt.Errorf("%w; checkpoint %s holds the state from before, and running this again goes on", err, u.from.ID)
	}
	return shown, nil
}

// find returns the worker's checkpoints, and the place of one among them.
func (w *Worker) find(id string) (all []Checkpoint, i int, err error) {
	all, err = w.List()
	i = slices.IndexFunc(all, func(c Checkpoint) bool { return c.ID == id })
	if err == nil && i < 0 {
		err = fmt.Errorf("%w: %q", ErrUnknown, id)
	}
	return all, i, err
}

// resolve returns a checkpoint with the next State that was saved, and the Edits
// that lead from there back to it.
func (w *Worker) resolve(id string) (Checkpoint, error) {
	all, i, err := w.find(id)
	if err != nil {
		return Checkpoint{}, err
	}
	c := all[i]
	for _, later := range all[i+1:] {
		if c.State != nil {
			break
		}
		c.State, c.Edits = later.State, slices.Concat(later.Edits, c.Edits)
	}
	if c.State == nil {
		return c, fmt.Errorf("checkpoint %s holds single files, and its turn has not ended", id)
	}
	return c, nil
}

func (u *undoPlan) plan(ctx context.Context, id string) error {
	at, err := u.locate()
	if err != nil {
		return err
	}
	if err := relink(at); err != nil {
		return err
	}
	if u.from, err = u.save(ctx, BeforeUndo, "", true); err != nil {
		return fmt.Errorf("nothing was changed, since the present state could not be saved: %w", err)
	}
	if u.to, err = u.resolve(id); err != nil {
		return err
	}
	if u.repo, err = u.git.At(ctx, at); err != nil {
		return err
	}
	u.stored = u.inRepo(u.repo)
	from, to := u.from.State, u.to.State
	var trees [4]listing
	for i, tree := range []string{from.Whole, to.Whole, from.GitDir, to.GitDir} {
		if trees[i], err = u.flatten(ctx, u.stored, tree); err != nil {
			return err
		}
	}
	trees[1].overlay(u.to.Edits)
	if err := u.saveHidden(trees[0], trees[1]); err != nil {
		return err
	}
	if u.files, err = planRewrite(ctx, u.stored, at.Root, trees[0], trees[1]); err != nil {
		return err
	}
	if u.gitDir, err = planRewrite(ctx, u.stored, at.GitDir, trees[2], trees[3]); err != nil {
		return err
	}
	if u.index, err = u.loadIndex(ctx, u.stored, to.Index); err != nil {
		return err
	}
	u.move, err = u.planMove(ctx, u.repo, from.Position, to.Position)
	return err
}

// saveHidden saves, one by one, those of the target's files that now lie in a
// folder which is too large to save whole. They can then be put back.
func (u *undoPlan) saveHidden(present, target listing) error {
	var hidden []string
	for name, e := range target {
		if _, saved := present.at(name); !saved && e.kind() != modeDir && e.mode != modeOmitted {
			hidden = append(hidden, name)
		}
	}
	if len(hidden) == 0 {
		return nil
	}
	slices.Sort(hidden)
	edits, _, err := u.readEdits(hidden)
	if err != nil || len(edits) == 0 {
		return err
	}
	present.overlay(edits)
	u.from.Checkpoint = Checkpoint{Cause: BeforeUndo, State: u.from.State, Edits: edits}
	return u.add(&u.from.Checkpoint)
}

// movesIndex reports whether the index changes. It is saved as its difference from HEAD.
func (u *undoPlan) movesIndex() bool {
	return u.from.State.Index != u.to.State.Index || u.from.State.Head != u.to.State.Head
}

func (u *undoPlan) movesHead() bool {
	return len(u.move.branches) > 0 || u.move.ref != u.from.State.Ref || u.move.head != u.from.State.Head
}

// apply moves the branch late, and first of all gives the repository the
// objects that it will need. So git works in the worktree wherever this stops.
func (u *undoPlan) apply(ctx context.Context) error {
	if err := u.copyToRepo(ctx, append(u.to.State.commits(), u.index.blobs...)); err != nil {
		return err
	}
	filesErr := u.files.apply(ctx, u.stored)
	var rewritten []string
	for _, c := range u.files.changes {
		if c.writes() {
			rewritten = append(rewritten, c.path)
		}
	}
	if err := u.index.restore(ctx, u.repo, u.to.State.Head, rewritten); err != nil {
		return err
	}
	if u.movesHead() {
		if err := u.move.apply(ctx, u.repo); err != nil {
			return err
		}
	}
	return errors.Join(filesErr, u.gitDir.apply(ctx, u.stored))
}

func (u *undoPlan) describe(ctx context.Context) (models.Undo, error) {
	shown := models.Undo{
		To: u.to.Summary(), From: u.from.Summary(), Changes: u.files.files(),
		Moves: u.movesIndex() || u.movesHead() || len(u.gitDir.changes) > 0,
	}
	p := &shown.Preview
	if err := u.describeCommits(ctx, p); err != nil {
		return shown, err
	}
	p.Warnings = append(p.Warnings, u.move.warnings...)
	for _, kind := range []struct {
		text  string
		paths []string
	}{
		{"Left as it is, since what is there now cannot be saved first", append(u.files.unsaved, u.gitDir.unsaved...)},
		{"Not restored, since the checkpoint never held it", u.files.vanished},
		{"Not restored, since its copy was deleted to make room", append(u.files.dropped, u.gitDir.dropped...)},
	} {
		if len(kind.paths) > 0 {
			p.Warnings = append(p.Warnings, kind.text+": "+few(kind.paths)+".")
		}
	}
	tree, err := u.tree(ctx, u.repo, u.to)
	if err != nil {
		return shown, err
	}
	return shown, u.stored.DiffTrees(ctx, p, u.from.State.Tree, tree)
}

// describeCommits lists the commits that the worker leaves, and says if a remote has any.
func (u *undoPlan) describeCommits(ctx context.Context, p *models.Preview) error {
	revs := u.from.State.commits()
	if len(revs) == 0 {
		return nil
	}
	for _, commit := range u.to.State.commits() {
		revs = append(revs, "^"+commit)
	}
	total, err := u.stored.ListCommits(ctx, p, revs)
	if err != nil || total == 0 {
		return err
	}
	undone, err := u.stored.Feed(ctx, lines(revs), "rev-list", "--stdin")
	if err != nil {
		return err
	}
	local, err := u.stored.Feed(ctx, lines(revs), "rev-list", "--stdin", "--not", "--remotes")
	if err != nil {
		return err
	}
	pushed := slices.DeleteFunc(strings.Fields(undone), func(commit string) bool { return strings.Contains(local, commit) })
	if len(pushed) == 0 {
		return nil
	}
	refs, err := u.stored.Text(ctx, "for-each-ref", "--format=%(refname:short)", "--contains="+pushed[0], git.Remotes)
	p.Warnings = append(p.Warnings, fmt.Sprintf("Already pushed to %s: %d of the %d undone commits. The remote keeps them.", few(strings.Fields(refs)), len(pushed), total))
	return err
}

// few names the first of a list, and counts the rest.
func few(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
