package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/models"
)

// ObjectsDir returns the folder of a repository's own objects.
func ObjectsDir(repo models.Repo) string { return filepath.Join(repo.GitDir, "objects") }

// UsesSHA256 reports whether a repository names its objects by SHA-256. It starts no process.
func UsesSHA256(repo models.Repo) bool {
	return readSettings(filepath.Join(repo.GitDir, "config")).Get("extensions.objectformat") == "sha256"
}

// WithObjects returns a handle whose git writes objects to the folder primary,
// and also reads those in the alternates.
func (h *Handle) WithObjects(primary string, alternates ...string) *Handle {
	quoted := make([]string, len(alternates))
	for i, dir := range alternates {
		quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"` // a bare colon would end the path
	}
	copied := *h
	copied.folders = append([]string{primary}, alternates...)
	copied.objects = []string{"GIT_OBJECT_DIRECTORY=" + primary, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(quoted, ":")}
	return &copied
}

// InstallIndex makes a scratch handle's index the worktree's own, by one rename.
// It takes no index.lock, since one that a killed jig left would stop every git.
func (h *Handle) InstallIndex() error {
	index := filepath.Join(h.GitDir, "index")
	if _, err := os.Lstat(index + ".lock"); err == nil {
		return fmt.Errorf("another git is changing the index; wait for it, or if none runs, delete %s.lock", index)
	}
	if h.index == "" {
		return errors.New("the handle has no scratch index")
	}
	if err := copyIndex(h.index, index+".jig"); err != nil {
		return err
	}
	return os.Rename(index+".jig", index)
}

// DiffTrees sets p's diff to the patch from one tree to another.
func (h *Handle) DiffTrees(ctx context.Context, p *models.Preview, from, to string) error {
	return h.patch(ctx, p, "diff-tree", "-r", from, to)
}
