package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

func (e entry) linkedTar(i int) string {
	return filepath.Join(e.Dir, fmt.Sprintf("linked-%d.tar", i))
}

// packLinked saves the git directories of the worktrees inside this one, which
// git prunes once their folders are gone, and returns those folders.
func (sv *survey) packLinked(ctx context.Context, e entry) ([]string, error) {
	var dirs []string
	for i, l := range sv.linked {
		if err := pack(ctx, e.linkedTar(i), l.GitDir, []string{"."}, nil); err != nil {
			return nil, err
		}
		dirs = append(dirs, l.dir)
	}
	return dirs, nil
}

// restoreLinked registers again those of dirs that git has pruned.
func (s site) restoreLinked(e entry, dirs []string) error {
	for i, dir := range dirs {
		root := filepath.Join(s.root, dir)
		if git.WorktreeDir(s.Repo, root) != "" {
			continue
		}
		// Another worktree may have the old name by now.
		admin := filepath.Join(s.Repo.GitDir, "worktrees", fmt.Sprintf("nested-%s-%d", filepath.Base(e.Dir), i))
		// It is registered by one rename, so that a kill leaves no half of it.
		_, draft := e.trash()
		if err := errors.Join(
			store.RemoveAll(draft), os.Mkdir(draft, 0o755), unpack(e.linkedTar(i), draft, strings.NewReplacer()),
			os.WriteFile(filepath.Join(root, ".git"), []byte("gitdir: "+admin+"\n"), 0o644),
		); err != nil {
			return err
		}
		if err := os.Rename(draft, admin); err != nil {
			return err
		}
	}
	return nil
}
