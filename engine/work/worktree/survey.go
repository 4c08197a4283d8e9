package worktree

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

// survey is all that a removal has to know.
type survey struct {
	site
	*status
	// own runs git in the worktree. It is nil if its git directory is gone.
	own *git.Handle
	// headRef is the branch that HEAD is on, and tip where the Tree's branch is.
	headRef, tip string
	// shared is set if the Tree's branch stays: it was adopted, or another worktree has it checked out.
	shared bool
	// unsaved has a line for each thing that only a rescue would keep.
	unsaved []string
	// files is what holds unsaved work. A rescue copies it, folders whole.
	files []string
	// kept holds the ignored paths that a rescue takes, and dropped those that
	// tools make again.
	kept, dropped []string
	// modules is set if the submodules' repositories need rescue.
	modules bool
	// linked holds the repository's other worktrees that a rescue takes along.
	linked []nestedRepo
}

// Unsaved returns a line for each thing that removing t would lose. An error
// means that jig cannot tell, so t is not safe to remove either.
func (m *Manager) Unsaved(ctx context.Context, t Tree) ([]string, error) {
	s, err := m.find(ctx, t)
	if err != nil {
		return nil, err
	}
	sv, err := m.survey(ctx, s)
	if err != nil {
		return nil, err
	}
	return sv.unsaved, nil
}

func (m *Manager) survey(ctx context.Context, s site) (_ *survey, err error) {
	defer func() { err = withAccessFix(err, s.root) }()
	sv := &survey{site: s, status: &status{}}
	if s.orphan() {
		sv.unsaved = []string{fmt.Sprintf("everything in %s: its repository is gone or has forgotten it, so nothing is known to be saved", s.Path)}
		sv.kept = []string{"."}
		return sv, nil
	}
	if s.admin != "" {
		if err := m.surveyFiles(ctx, sv); err != nil {
			return nil, err
		}
	}
	if s.repo != nil {
		if err := sv.surveyCommits(ctx); err != nil {
			return nil, err
		}
	}
	if s.admin != "" {
		if err := m.surveyNested(ctx, sv); err != nil {
			return nil, err
		}
	}
	return sv, nil
}

func (m *Manager) surveyFiles(ctx context.Context, sv *survey) (err error) {
	loc, read := git.Location{Repo: sv.Repo, Root: sv.root, GitDir: sv.admin}, readStatus
	if !sv.folder {
		loc.Root, read = sv.admin, readStaged // git needs some folder as its worktree
	}
	if sv.own, err = m.git.At(ctx, loc); err != nil {
		return err
	}
	if sv.status, err = read(ctx, sv.own); err != nil {
		return err
	}
	if sv.headRef, err = sv.own.Branch(ctx); err != nil {
		return err
	}
	if !sv.folder {
		sv.replaced, sv.present = nil, nil
	}
	sv.findStrays(sv.root)
	sv.unsaved = slices.Concat(sv.work(), stopped(sv.admin))
	sv.files = within(".", slices.Concat(sv.present, sv.untracked))
	sv.addIgnored(".", sv.status)
	return nil
}

// findStrays counts as untracked what lies in the folder of a submodule that
// is not checked out. git never looks there.
func (st *status) findStrays(root string) {
	for _, name := range st.submodules {
		dir := filepath.Join(root, name)
		if loc, err := git.Locate(dir); (err != nil || loc.Root != dir) && fspath.Exists(dir) && !emptyDir(dir) {
			st.untracked = append(st.untracked, name)
		}
	}
}

// surveyCommits finds the commits that only the branch or HEAD holds.
func (sv *survey) surveyCommits(ctx context.Context) error {
	refs, err := sv.repo.Refs(ctx)
	if err != nil {
		return err
	}
	holders, inUse, err := sv.others(ctx)
	if err != nil {
		return err
	}
	sv.tip, sv.shared = refs[sv.ref()].Hash, sv.Adopted || slices.Contains(inUse, sv.ref())
	for name, ref := range refs {
		// The stash and jig's own refs expire, so they hold nothing for long.
		if (name != sv.ref() || sv.Adopted) && ref.Target == "" && git.Short(name) != name {
			holders = append(holders, ref.Hash)
		}
	}
	if sv.landedIn(ctx, sv.repo, holders) {
		holders = append(holders, sv.Landed.Head)
	}
	if git.IsHash(sv.MergedHead) {
		merged, err := sv.repo.Resolve(ctx, sv.MergedHead+"^{commit}")
		if err != nil {
			return err
		}
		if merged != "" {
			holders = append(holders, merged)
		}
	}
	for _, tip := range [][2]string{{sv.tip, "commits that exist only on " + sv.Branch}, {sv.head, "commits on no branch"}} {
		if tip[0] == "" || slices.Contains(holders, tip[0]) {
			continue
		}
		only, err := commitsOf(ctx, sv.repo, excluding(tip[0], holders))
		if err != nil {
			return err
		}
		if len(only) > 0 && !squashed(ctx, sv.repo, tip[0], holders, sv.targets(refs)) {
			sv.unsaved = append(sv.unsaved, listing(tip[1], only)...)
		}
		holders = append(holders, tip[0])
	}
	return nil
}

// excluding returns a revision range as git reads it from stdin.
func excluding(tip string, holders []string) string {
	var revs strings.Builder
	revs.WriteString(tip + "\n")
	for _, hash := range holders {
		revs.WriteString("^" + hash + "\n")
	}
	return revs.String()
}

// commitsOf names the commits that revs and args select, newest first.
func commitsOf(ctx context.Context, h *git.Handle, revs string, args ...string) ([]string, error) {
	out, err := h.Feed(ctx, revs, slices.Concat([]string{"rev-list", "--no-commit-header", `--format=%h "%s"`, "--stdin"}, args, []string{"--"})...)
	return lines(out), err
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// within returns paths below dir, without the slash that git gives a folder.
func within(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, path.Join(dir, name))
	}
	return paths
}
