package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/work/worktree"
)

// makeGitDir makes a git directory with HEAD at commit, which has copies of the
// refs and hooks of h's repository, and reads that one's config and objects.
func makeGitDir(ctx context.Context, h *git.Handle, dir, commit, index string) error {
	refs, err := h.Text(ctx, "for-each-ref", "--format=%(objectname) %(refname)", git.Heads, git.Tags, git.Remotes)
	if err != nil {
		return err
	}
	if refs != "" {
		refs += "\n"
	}
	for _, folder := range []string{"objects/info", "objects/pack", "refs/heads", "info"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o755))
	}
	for name, text := range map[string]string{
		"HEAD": commit + "\n", "packed-refs": refs, "config": gitConfig(h, commit), "objects/info/alternates": filepath.Join(h.GitDir, "objects") + "\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	copies := worktree.Mirror{From: h.GitDir, To: dir, After: map[uint64]bool{}}
	for _, name := range []string{"hooks", "shallow", "info/exclude", "info/attributes"} {
		if fspath.Exists(filepath.Join(h.GitDir, name)) {
			err = errors.Join(err, copies.Copy(ctx, name))
		}
	}
	if keys := filepath.Join(h.GitDir, "git-crypt"); fspath.Exists(keys) {
		err = errors.Join(err, os.Symlink(keys, filepath.Join(dir, "git-crypt")))
	}
	copies.From = filepath.Dir(index)
	err = errors.Join(err, copies.Copy(ctx, filepath.Base(index)), os.Rename(filepath.Join(dir, filepath.Base(index)), filepath.Join(dir, "index")))
	if err != nil || strings.Contains(refs, commit+" ") {
		return err
	}
	return packNew(ctx, h, filepath.Join(dir, "objects/pack/pack-new.pack"), commit, refs)
}

func gitConfig(h *git.Handle, commit string) string {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
	}
	text := "[core]\nrepositoryformatversion = 0\n"
	if len(commit) == 64 {
		text = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	text += "[include]\npath = " + quote(filepath.Join(h.GitDir, "config")) + "\n"
	text += "[core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[user]\n"
	// These may come from an includeIf that goes by the repository's path.
	for _, key := range []string{"name", "email"} {
		if value := h.Settings.Get("user." + key); value != "" {
			text += fmt.Sprintf("%s = %s\n", key, quote(value))
		}
	}
	return text
}

// packNew copies what no ref leads to. That may be in the checkpoint store alone, which can be pruned during the check.
func packNew(ctx context.Context, h *git.Handle, pack, commit, refs string) error {
	revisions := []byte(commit + "\n")
	for line := range strings.Lines(refs) {
		tip, _, _ := strings.Cut(line, " ")
		revisions = append(revisions, "^"+tip+"\n"...)
	}
	f, err := os.Create(pack)
	if err != nil {
		return err
	}
	_, err = h.Run(ctx, git.Cmd{Args: []string{"pack-objects", "--revs", "--stdout", "--quiet", "--window=0"}, Stdin: revisions, Stdout: f})
	if err = errors.Join(err, f.Close()); err == nil {
		_, err = h.Text(ctx, "index-pack", pack)
	}
	return err
}
