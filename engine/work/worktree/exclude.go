package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// exclude keeps a worktree that lies inside a checkout of its own repository
// out of that checkout's status, without touching a tracked file.
func exclude(repo models.Repo, root string) error {
	return editExcludes(repo, root, func(text, lines string) string {
		if strings.Contains(text, lines) {
			return text
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return text + lines
	})
}

func unexclude(repo models.Repo, root string) error {
	return editExcludes(repo, root, func(text, lines string) string { return strings.Replace(text, lines, "", 1) })
}

func editExcludes(repo models.Repo, root string, edit func(text, lines string) string) error {
	above := filepath.Dir(root)
	for !fspath.Exists(above) {
		above = filepath.Dir(above)
	}
	outer, err := git.Locate(above)
	if err != nil || outer.Repo.GitDir != repo.GitDir || outer.Root == "" {
		return nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	lines := "# A worktree of jig's\n" + literal.Replace(strings.TrimPrefix(root, outer.Root)) + "/\n"
	file := fspath.Real(filepath.Join(repo.GitDir, "info", "exclude"))
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if text := edit(string(old), lines); text != string(old) {
		return store.WriteFile(file, []byte(text))
	}
	return nil
}
