package work

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/models"
)

// Save makes a line the check in the main checkout's jig.local.toml, and has git ignore that file.
func (cs *Checks) Save(ctx context.Context, repo models.Repo, line string) error {
	if err := person.Only(cs.Manager.Dirs); err != nil {
		return err
	}
	h, err := cs.Manager.Git.Open(ctx, repo.Checkout)
	if err != nil {
		return err
	}
	file := filepath.Join(repo.Checkout, config.LocalFile)
	tracked, _ := h.Text(ctx, "ls-files", "--", config.LocalFile) // which fails in a bare repository
	if info, err := os.Lstat(file); tracked != "" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a link, or git tracks it; add the check to it yourself", file)
	}
	err = editFile(file, func(text string) (string, error) {
		return cs.SetInTOML(text, strings.Split(config.CheckKey, "."), line)
	})
	if err != nil || h.Root == "" {
		return err
	}
	if shown, err := h.Text(ctx, "ls-files", "--others", "--exclude-standard", "--", config.LocalFile); shown == "" {
		return err
	}
	return editFile(filepath.Join(repo.GitDir, "info", "exclude"), func(text string) (string, error) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return text + "/" + config.LocalFile + "\n", nil
	})
}

func editFile(file string, edit func(text string) (string, error)) error {
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := edit(string(old))
	if err != nil {
		return fmt.Errorf("%s %w; mend it", file, err)
	}
	return store.WriteFile(file, []byte(text))
}
