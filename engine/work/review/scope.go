package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// trees returns the two trees that a scope compares. It settles UnreadOrAll.
func (l *look) trees(ctx context.Context, scope *models.ReviewScope) (from, to string, err error) {
	if scope.Kind == models.UnreadOrAll {
		if scope.Kind = models.Unread; l.read == l.Tree {
			scope.Kind = models.Everything
		}
	}
	switch scope.Kind {
	case models.Unread:
		return l.read, l.Tree, nil
	case models.LastTurn:
		from, err = l.turnStart(ctx)
		return from, l.Tree, err
	case models.OneCommit:
		return l.commitTrees(ctx, scope.Commit)
	default:
		return l.fork, l.Tree, nil
	}
}

// commitTrees compares a commit with its parent, and a merge with what git alone makes of its parents.
func (l *look) commitTrees(ctx context.Context, commit string) (from, to string, err error) {
	if !git.IsHash(commit) {
		return "", "", fmt.Errorf("%q is not the hash of a commit", commit)
	}
	out, err := l.repo.Text(ctx, "rev-parse", commit+"^{tree}", commit+"^@")
	hashes := strings.Fields(out)
	switch {
	case err != nil:
		return "", "", err
	case len(hashes) == 1:
		from, err = l.repo.Feed(ctx, "", "mktree")
	case len(hashes) == 2:
		from = hashes[1]
	default:
		var merged git.Merge
		merged, err = l.repo.MergeTrees(ctx, hashes[1], hashes[2])
		from = merged.Tree
	}
	return from, hashes[0], err
}

// turnStart returns the files with which the last turn began, on today's base.
func (l *look) turnStart(ctx context.Context) (string, error) {
	tree, head, err := l.Checkpoints.TurnStart(ctx, l.worktree)
	if err == nil {
		tree, err = l.asCommitted(ctx, tree)
	}
	if err != nil {
		return "", err
	}
	fork, err := l.repo.Fork(ctx, l.tips, cmp.Or(head, l.Head))
	if err != nil {
		return "", err
	}
	if l.fork == l.Landed.Head { // the base has not changed under it
		return tree, nil
	}
	return carry(ctx, l.repo, tree, fork, l.fork)
}

// asCommitted turns a checkpoint's tree, which has files as they were on disk,
// into one that can be compared with commits. They differ where git converts
// line endings or runs a filter, and in a sparse checkout.
func (l *look) asCommitted(ctx context.Context, tree string) (string, error) {
	out, err := l.repo.Text(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM", tree, l.Tree)
	paths := git.Records(out)
	if err != nil || len(paths) == 0 {
		return tree, err
	}
	then, thenErr := l.repo.Entries(ctx, tree, paths)
	now, nowErr := l.repo.Entries(ctx, l.Tree, paths)
	onDisk, err := l.hashesOnDisk(ctx, paths)
	if err = cmp.Or(thenErr, nowErr, err); err != nil {
		return "", err
	}
	mended := map[string]git.Entry{}
	for _, path := range paths {
		switch old := then[path]; {
		case !now[path].Regular() || onDisk[path] == now[path].ID:
		case onDisk[path] == old.ID: // also if it was not checked out, and still is not
			mended[path] = now[path]
		case old.Regular():
			content, err := l.repo.Blob(ctx, old.ID)
			if err == nil {
				old.ID, err = l.worktree.Feed(ctx, content, "-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", "--path="+path)
			}
			if err != nil {
				return "", err
			}
			mended[path] = old
		}
	}
	return l.repo.EditTree(ctx, tree, mended)
}

// hashesOnDisk hashes those of the paths that are regular files, with no conversion.
func (l *look) hashesOnDisk(ctx context.Context, paths []string) (map[string]string, error) {
	var files []string
	var list strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(l.worktree.Root, path)); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
			list.WriteString(`"` + quote.Replace(path) + "\"\n")
		}
	}
	out, err := l.worktree.Feed(ctx, list.String(), "hash-object", "--no-filters", "--stdin-paths")
	hashes := map[string]string{}
	for i, hash := range strings.Fields(out) {
		hashes[files[i]] = hash
	}
	return hashes, err
}

// Patch writes a scope as a patch that `git apply` takes.
func (r Review) Patch(ctx context.Context, scope models.ReviewScope, binary bool, out io.Writer) (warnings []string, err error) {
	err = r.look(ctx, "", func(l *look) error {
		from, to, err := l.trees(ctx, &scope)
		if err != nil {
			return err
		}
		options := []string{"--patch"}
		if warnings = l.warnings(); binary {
			options = append(options, "--binary")
		}
		_, err = l.repo.Run(ctx, git.Cmd{Args: git.DiffArgs(from, to, options...), Stdout: out})
		return err
	})
	return warnings, err
}

// Preview returns the commits and the start of the whole change, for a glance.
func (r Review) Preview(ctx context.Context) (p models.Preview, err error) {
	err = r.look(ctx, "", func(l *look) error {
		revs := []string{l.Head}
		for _, tip := range l.tips {
			revs = append(revs, "^"+tip)
		}
		p.Warnings = l.warnings()
		if _, err := l.repo.ListCommits(ctx, &p, revs); err != nil {
			return err
		}
		return l.repo.DiffTrees(ctx, &p, l.fork, l.Tree)
	})
	return p, err
}

func (l *look) warnings() (all []string) {
	const mostNamed = 5
	for _, path := range l.Skipped[:min(len(l.Skipped), mostNamed)] {
		if strings.HasSuffix(path, "/") {
			all = append(all, path+" is a repository of its own, and is not shown.")
		} else {
			all = append(all, path+" is uncommitted, and is not shown: it is over 32 MiB, or cannot be read.")
		}
	}
	if more := len(l.Skipped) - mostNamed; more > 0 {
		all = append(all, fmt.Sprintf("%d more like these are not shown.", more))
	}
	if l.madeHere(l.fork) {
		all = append(all, fmt.Sprintf("Its commits up to %.7s are on %s already, and are not shown. If you did not put them there, check who moved that branch.", l.fork, l.Origin.Base))
	}
	return all
}

// madeHere reports whether git's log of the worktree says that a commit was made in it.
func (l *look) madeHere(commit string) bool {
	for line := range strings.Lines(string(store.ReadSmall(filepath.Join(l.worktree.GitDir, "logs", "HEAD"), 1<<20))) {
		if facts, what, _ := strings.Cut(line, "\t"); strings.HasPrefix(what, "commit") && strings.Contains(facts, " "+commit+" ") {
			return true
		}
	}
	return false
}
