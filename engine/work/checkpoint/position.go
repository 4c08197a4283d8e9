package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// locate finds the worker's git directory, even if a script has deleted the link to it.
func (w *Worker) locate() (git.Location, error) {
	root := fspath.Real(w.root)
	at := git.Location{Repo: w.repo, Root: root, GitDir: store.Pointer(filepath.Join(root, ".git"), "gitdir: ")}
	if filepath.Dir(at.GitDir) != filepath.Join(w.repo.GitDir, "worktrees") || !git.IsGitDir(at.GitDir) {
		at.GitDir = git.WorktreeDir(w.repo, root)
	}
	if at.GitDir == "" {
		return at, fmt.Errorf("the repository at %s no longer lists the worktree %s; run `git worktree repair` there", w.repo.Checkout, w.root)
	}
	return at, nil
}

// savedFromGitDir chooses what is saved of a worktree's own git directory. HEAD
// and the index are saved by their meaning, and the reflog only ever grows.
func savedFromGitDir(name string) bool {
	return strings.HasPrefix(name, "MERGE_") || strings.HasPrefix(name, "BISECT_") || slices.Contains([]string{
		"rebase-merge", "rebase-apply", "sequencer", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "ORIG_HEAD", "SQUASH_MSG",
		"refs", "modules", "info", "config.worktree",
	}, name) && !strings.HasSuffix(name, ".lock")
}

// positionFiles lists the files of which at least one changes when the position does.
func (w *Worker) positionFiles(at git.Location, ref string) []string {
	files := []string{filepath.Join(at.GitDir, "HEAD"), filepath.Join(at.GitDir, "reftable", "tables.list")}
	for _, name := range []string{"packed-refs", "reftable/tables.list", git.Heads + w.branch, cmp.Or(ref, "HEAD")} {
		files = append(files, filepath.Join(w.repo.GitDir, name))
	}
	return files
}

// readPosition leaves out Stopped.
func (w *Worker) readPosition(ctx context.Context, h *git.Handle) (p Position, err error) {
	if p.Ref, err = h.Branch(ctx); err != nil {
		return p, err
	}
	out, err := h.Feed(ctx, "HEAD\n"+git.Heads+w.branch+"\n", "cat-file", "--batch-check=%(objectname)")
	found := strings.Split(out+"\n", "\n")
	for i, commit := range []*string{&p.Head, &p.Tip} {
		if !strings.HasSuffix(found[i], " missing") {
			*commit = found[i]
		}
	}
	return p, err
}

// stoppedCommits reads the commits that a stopped rebase, merge or the like still needs.
func stoppedCommits(gitDir string) (commits []string) {
	for _, name := range []string{
		"MERGE_HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "sequencer/head",
		"rebase-merge/onto", "rebase-merge/orig-head", "rebase-merge/autostash",
		"rebase-apply/onto", "rebase-apply/orig-head", "rebase-apply/autostash",
	} {
		for word := range strings.FieldsSeq(string(store.ReadSmall(filepath.Join(gitDir, name), 4<<10))) {
			if git.IsHash(word) {
				commits = append(commits, word)
			}
		}
	}
	return commits
}

func (p Position) commits() []string {
	return slices.DeleteFunc(append([]string{p.Head, p.Tip}, p.Stopped...), func(commit string) bool { return commit == "" })
}

// move is how HEAD and the branches get back to a position.
type move struct {
	// branches holds the commits that they are set to, by full name.
	branches map[string]string
	// ref is empty if HEAD is to be detached at head.
	ref, head string
	warnings  []string
}

// planMove moves only the worker's own branch and the one that it is on now,
// whose tips the present checkpoint holds, and neither if another worktree has it.
func (w *Worker) planMove(ctx context.Context, h *git.Handle, from, to Position) (move, error) {
	m := move{branches: map[string]string{}, ref: to.Ref, head: to.Head}
	out, err := h.Text(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", git.Heads)
	tips, elsewhere := map[string]string{}, map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			tips[fields[0]] = fields[1]
			elsewhere[fields[0]] = fields[2] != "" && fspath.Real(fields[2]) != h.Root
		}
	}
	own := git.Heads + w.branch
	for ref, commit := range map[string]string{own: to.Tip, to.Ref: to.Head} {
		switch movable := ref == own || ref == from.Ref || tips[ref] == ""; {
		case ref == "" || commit == "" || tips[ref] == commit && (ref != to.Ref || !elsewhere[ref]):
		case movable && !elsewhere[ref]:
			m.branches[ref] = commit
		case ref == to.Ref:
			m.ref = ""
			m.warnings = append(m.warnings, fmt.Sprintf("The branch %s is in use elsewhere and stays as it is, so HEAD is detached.", git.Short(ref)))
		default:
			m.warnings = append(m.warnings, fmt.Sprintf("The branch %s is in use elsewhere and stays as it is.", git.Short(ref)))
		}
	}
	return m, err
}

func (m move) apply(ctx context.Context, h *git.Handle) (err error) {
	for ref, commit := range m.branches {
		if _, err := h.Text(ctx, "update-ref", "-m", "jig undo", ref, commit); err != nil {
			return err
		}
	}
	if m.ref != "" {
		_, err = h.Text(ctx, "symbolic-ref", "-m", "jig undo", "HEAD", m.ref)
	} else {
		_, err = h.Text(ctx, "update-ref", "-m", "jig undo", "--no-deref", "HEAD", m.head)
	}
	return err
}

// relink gives back a worktree its folder and its link to the repository.
func relink(at git.Location) error {
	link := filepath.Join(at.Root, ".git")
	if fspath.Exists(link) {
		return nil
	}
	if err := os.MkdirAll(at.Root, 0o755); err != nil {
		return err
	}
	return store.WriteFile(link, []byte("gitdir: "+at.GitDir+"\n"))
}
