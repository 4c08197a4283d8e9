package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
)

// Each hidden file costs a mount.
const (
	maxProjectFiles = 200
	maxCopies       = 16
)

// hiddenMark is in every stand-in that can hold a comment.
const hiddenMark = "hidden by jig's sandbox"

// hideProject adds the .env and key files of the main checkout. Those in a
// worktree of the worker's own are for its programs, and stay open.
// The searches that are due run in the background, until ctx ends.
func (l *layout) hideProject(ctx context.Context, background func(func())) (notes []string, err error) {
	var loose, copied []string
	shared := l.expand(l.Config.Share)
	for _, tree := range l.trees() {
		files, due := l.quickSearch(ctx, tree)
		if s := l.Spec; due {
			background(func() { s.search(ctx, tree, files) })
		}
		if l.Checkout != "" && tree != l.Checkout {
			continue
		}
		paths := slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(path string) bool {
			return files[path].Visible || slices.ContainsFunc(shared, func(dir string) bool { return within(filepath.Join(tree, path), dir) })
		})
		slices.SortFunc(paths, nearerTheTop)
		if extra := len(paths) - maxProjectFiles; extra > 0 {
			notes = append(notes, fmt.Sprintf("%d key files deep in %q were not hidden, since it has over %d; name their folder in sandbox.hide or sandbox.share.",
				extra, tree, maxProjectFiles))
			paths = paths[:maxProjectFiles]
		}
		for _, path := range paths {
			f := files[path]
			if err := l.hideFile(ctx, tree, path, f.Blob); err != nil {
				return nil, err
			}
			if f.Loose {
				loose = append(loose, path)
			}
			if f.Blob == "" {
				copied = append(copied, path)
			}
		}
	}
	l.hideCopies(copied)
	return notes, l.exclude(loose)
}

func nearerTheTop(a, b string) int {
	return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
}

// hideFile shows a tracked file as git has it, so that git sees no change.
func (l *layout) hideFile(ctx context.Context, tree, path, blob string) (err error) {
	file := filepath.Join(tree, path)
	p := l.disk.find(file)
	// What a link leads to inside the tree is judged under its own name.
	if p.absent || !p.shut && (p.dir || p.path != file && within(p.path, tree)) {
		return nil
	}
	first := len(l.rules)
	l.add(project, file)
	if blob == "" || p.path != file || len(l.rules) == first || l.rules[first].kind == lent {
		return nil
	}
	standIn := filepath.Join(l.Scratch, standInDir, blob)
	l.rules[first].standIn = standIn
	if _, err := os.Stat(standIn); err == nil {
		return nil
	}
	text, _ := l.git(ctx, filepath.Dir(file), nil, "cat-file", "blob", blob)
	return writeUnsynced(standIn, []byte(text))
}

// hideCopies hides the same files in other workers' worktrees, where
// worktree.copy puts them.
func (l *layout) hideCopies(paths []string) {
	if len(paths) == 0 || l.GitDir == "" {
		return
	}
	slices.SortFunc(paths, nearerTheTop)
	paths = slices.Compact(paths)
	left := maxCopies
	for _, dir := range l.subfolders("worktrees") {
		pointer, _ := readIn(l.GitDir, filepath.Join(dir, "gitdir"))
		tree := filepath.Dir(strings.TrimSpace(string(pointer)))
		for _, path := range below(tree, paths...) {
			if p := l.disk.find(path); tree != l.Root && !p.absent && !p.dir && p.path == path {
				l.add(project, path)
				if left--; left == 0 {
					return
				}
			}
		}
	}
}

// exclude has git, inside, pass over the hidden files that nothing ignores.
// `git add -A` would otherwise commit their stand-ins, or a worktree's copies of them.
func (l *layout) exclude(paths []string) error {
	const name = "info/exclude"
	if len(paths) == 0 || l.GitDir == "" {
		return nil
	}
	root, err := os.OpenRoot(l.GitDir)
	if err != nil {
		return err
	}
	defer root.Close()
	data, err := readFrom(root, name)
	if absent(err) { // there has to be a file to mount on
		_ = root.Mkdir("info", 0o755)
		err = root.WriteFile(name, nil, 0o644)
	}
	if err != nil {
		return nil // git cannot read it either
	}
	text := string(data)
	for _, path := range paths {
		text += "\n" + git.IgnoreRule(path)
	}
	standIn, err := l.standIn(text + "\n")
	l.rules = append(l.rules, rule{place: disk{}.find(filepath.Join(l.GitDir, name)), kind: overlay, standIn: standIn})
	return err
}

const standInDir = "stand-ins"

// standIn returns a file with this text.
func (s Spec) standIn(text string) (path string, err error) {
	path = filepath.Join(s.Scratch, standInDir, digest(text))
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(text)) {
		return path, nil
	}
	return path, writeUnsynced(path, []byte(text))
}

// blank is what a hidden file seems to hold. A build that cannot read its
// credentials file stops, but one that finds it empty goes on.
func blank(path string) string {
	switch filepath.Ext(path) {
	case ".json":
		return "{}\n"
	case ".xml":
		return "<settings><!-- " + hiddenMark + " --></settings>\n"
	}
	return "# " + hiddenMark + "\n"
}
