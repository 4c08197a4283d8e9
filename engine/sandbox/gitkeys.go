package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// riskyKeys make git start a program, or hand a later push to someone else.
// A star stands for any subsection or none, or for any name.
var riskyKeys = []string{
	"core.sshcommand", "core.pager", "core.editor", "core.askpass", "core.hookspath", "core.gitproxy", "core.fsmonitor",
	"core.alternaterefscommand", "credential.*.helper", "diff.external", "diff.*.textconv", "diff.*.command",
	"filter.*.clean", "filter.*.smudge", "filter.*.process", "merge.*.driver", "gpg.*.program", "gpg.*.defaultkeycommand",
	"sequence.editor", "uploadpack.packobjectshook", "protocol.*.allow", "url.*.insteadof", "url.*.pushinsteadof",
	"include.path", "includeif.*.path", "remote.*.uploadpack", "remote.*.receivepack", "remote.*.vcs", "hook.*.command",
	"alias.*", "pager.*", "interactive.difffilter", "difftool.*.cmd", "difftool.*.path", "mergetool.*.cmd", "mergetool.*.path",
	"trailer.*.cmd", "trailer.*.command", "lfs.*.path", "lfs.*.args", "lfs.*.clean", "lfs.*.smudge",
	"http.*.proxy", "remote.*.proxy", "http.*.sslverify", "http.*.sslcainfo", "http.*.sslcapath", "http.*.curloptresolve",
}

// standardLFS is what `git lfs install` writes.
var standardLFS = []string{
	"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs smudge --skip -- %f", "git-lfs filter-process", "git-lfs filter-process --skip",
}

// setting is a key as git prints it, and its value.
type setting struct{ key, value string }

func (s setting) risky() bool {
	section, _, _ := strings.Cut(s.key, ".")
	name := s.key[strings.LastIndexByte(s.key, '.')+1:]
	switch {
	case s.key == "core.fsmonitor":
		return !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(s.value))
	case strings.HasPrefix(s.key, "filter.lfs.") && slices.Contains(standardLFS, s.value):
		return false
	case section == "submodule" && name == "update":
		return strings.HasPrefix(s.value, "!")
	}
	return slices.ContainsFunc([]string{s.key, section + ".*." + name, section + ".*"}, func(key string) bool { return slices.Contains(riskyKeys, key) })
}

// pointer is the file that tells git to take config and hooks from another folder.
const pointer = "commondir"

// gitNames lists the files that decide what git runs, whether they exist or not.
func (s Spec) gitNames() (names []string) {
	for _, dir := range s.repositories() {
		names = append(names, below(dir, "config", "config.worktree", pointer)...)
	}
	for _, dir := range s.subfolders("worktrees") {
		names = append(names, below(dir, "config.worktree", pointer)...)
	}
	return names
}

// gitFiles reads those that exist. One that cannot be read maps to nil.
func (s Spec) gitFiles() map[string][]byte {
	files := map[string][]byte{}
	root, err := os.OpenRoot(s.GitDir)
	if err != nil {
		return files
	}
	defer root.Close()
	for _, name := range s.gitNames() {
		if data, err := readFrom(root, name); !absent(err) {
			files[name] = data
		}
	}
	return files
}

func (w *sweeper) mendGit(ctx context.Context) {
	for name, now := range w.gitFiles() {
		was, existed := w.Git[name]
		switch {
		case existed && bytes.Equal(was, now):
		case filepath.Base(name) != pointer:
			w.strip(ctx, name, was, now)
		case !strings.HasPrefix(name, "worktrees/") || strings.Count(name, "/") != 2:
			w.replace(name, was, "It pointed git at another folder")
		case now == nil || len(now) > 0 && string(now) != "../..\n":
			w.replace(name, []byte("../..\n"), "It pointed git at another folder")
		}
	}
}

// settings has git parse a config, so that no spelling is read two ways.
func (w *sweeper) settings(ctx context.Context, text []byte) (risky []setting, err error) {
	out, err := w.git(ctx, "/", text, "config", "--file", "-", "--no-includes", "--null", "--list")
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, _ := strings.Cut(entry, "\n"); (setting{key, value}).risky() {
			risky = append(risky, setting{key, value})
		}
	}
	return risky, err
}

// strip gives each risky key that has a new value its old ones, and keeps every other change.
func (w *sweeper) strip(ctx context.Context, name string, was, now []byte) {
	after, err := w.settings(ctx, now)
	if now == nil || err != nil {
		w.replace(name, was, "It could no longer be read")
		return
	}
	if len(after) == 0 {
		return
	}
	before, _ := w.settings(ctx, was)
	var keys []string
	for _, s := range after {
		if !slices.Contains(before, s) {
			keys = append(keys, s.key)
		}
	}
	if keys = sortedSet(keys); len(keys) == 0 {
		return
	}
	mended, err := w.rewrite(ctx, now, keys, before)
	if err != nil {
		mended = was
	}
	for i, key := range keys {
		// A subsection can be a URL with a password in it.
		if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first != last {
			keys[i] = key[:first] + ".*" + key[last:]
		}
	}
	keys = sortedSet(keys)
	w.replace(name, mended, "It set "+strings.Join(keys[:min(len(keys), 5)], ", ")+", which git would obey outside the sandbox")
}

func (w *sweeper) rewrite(ctx context.Context, text []byte, keys []string, before []setting) ([]byte, error) {
	draft := w.bin + ".draft"
	if len(keys) > 50 || writeQuickly(draft, text) != nil {
		return nil, errors.New("cannot edit it")
	}
	defer func() { _ = os.Remove(draft) }()
	for _, key := range keys {
		_, err := w.git(ctx, "/", nil, "config", "--file", draft, "--unset-all", "--", key)
		for _, s := range before {
			if s.key == key && err == nil {
				_, err = w.git(ctx, "/", nil, "config", "--file", draft, "--add", "--", key, s.value)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return os.ReadFile(draft)
}

// replace swaps one of git's files in one step, since other commands are using
// it, and keeps a copy in quarantine. Nil text means that there was no file.
func (w *sweeper) replace(name string, text []byte, why string) {
	path := filepath.Join(w.GitDir, name)
	kept := filepath.Join(w.bin, path)
	reopen(filepath.Dir(path))
	root, err := os.OpenRoot(w.GitDir)
	if err == nil {
		defer root.Close()
		if now, unreadable := readFrom(root, name); unreadable != nil || text == nil || writeQuickly(kept, now) != nil {
			kept, err = w.quarantine(culprit(path))
		}
	}
	if draft := name + "." + rand.Text(); err == nil && text != nil {
		err = errors.Join(root.WriteFile(draft, text, 0o644), root.Rename(draft, name))
	}
	if err != nil {
		w.notef("%q was changed during a command. %s. That could not be undone (%v); tell the user.", path, why, err)
		return
	}
	w.notef("%q was changed during a command. %s, so that was undone; the changed file is at %q. Use `git -c` for one command, or ask the user.", path, why, kept)
}
