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
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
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

// StandardLFS is what `git lfs install` writes.
var StandardLFS = []string{
	"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs smudge --skip -- %f", "git-lfs filter-process", "git-lfs filter-process --skip",
}

// setting is a key as git prints it, and its value.
type setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (s setting) risky() bool {
	section, _, _ := strings.Cut(s.Key, ".")
	name := s.Key[strings.LastIndexByte(s.Key, '.')+1:]
	switch {
	case s.Key == "core.fsmonitor":
		return !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(s.Value))
	case strings.HasPrefix(s.Key, "filter.lfs.") && slices.Contains(StandardLFS, s.Value):
		return false
	case section == "submodule" && name == "update":
		return strings.HasPrefix(s.Value, "!")
	}
	return slices.ContainsFunc([]string{s.Key, section + ".*." + name, section + ".*"}, func(key string) bool { return slices.Contains(riskyKeys, key) })
}

// pointer is the file that tells git to take config and hooks from another folder.
const pointer = "commondir"

// gitFileNames are the names of the files that decide what git runs.
var gitFileNames = []string{"config", "config.worktree", pointer}

// gitNames lists where those can be, whether they exist or not.
func (s Spec) gitNames() (names []string) {
	for _, dir := range s.repositories() {
		names = append(names, below(dir, gitFileNames...)...)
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

func (w *sweeper) repairGit(ctx context.Context, files map[string][]byte) {
	for name, now := range files {
		was, existed := w.Git[name]
		switch path := filepath.Join(w.GitDir, name); {
		case existed && bytes.Equal(was, now), !w.claims.covers(path) && len(w.claims.configs[path].Settings) == 0:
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
func (s Spec) settings(ctx context.Context, text []byte) (risky []setting, err error) {
	out, err := s.git(ctx, "/", text, "config", "--file", "-", "--no-includes", "--null", "--list")
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, _ := strings.Cut(entry, "\n"); (setting{key, value}).risky() {
			risky = append(risky, setting{key, value})
		}
	}
	return risky, err
}

// unaccepted leaves out the settings that a person has accepted.
func (s Spec) unaccepted(all []setting) []setting {
	return slices.DeleteFunc(slices.Clone(all), func(set setting) bool { return fspath.Exists(s.mark(s.settingName(set))) })
}

// newSettings returns the risky settings that a config has gained and no person has accepted.
func (s Spec) newSettings(ctx context.Context, was, now []byte) (fresh []setting, err error) {
	after, err := s.settings(ctx, now)
	if err != nil || len(after) == 0 {
		return nil, err
	}
	before, _ := s.settings(ctx, was)
	return s.unaccepted(without(after, before)), nil
}

// strip takes out the risky settings that the command added, and keeps every other change.
func (w *sweeper) strip(ctx context.Context, name string, was, now []byte) {
	m := w.mend(ctx, name, was, now)
	if m.why == "" {
		return
	}
	// Mending takes several runs of git, and any other git fails while the lock is held.
	defer w.lockGitFile(name)()
	if latest, err := readIn(w.GitDir, name); err == nil && !bytes.Equal(latest, now) {
		m = w.mend(ctx, name, was, latest)
	}
	if m.why != "" && w.replace(name, m.text, m.why) && len(m.stripped) > 0 {
		w.taken = append(w.taken, taken{Path: filepath.Join(w.GitDir, name), Settings: m.stripped})
	}
}

// mended is the text that a config should have, and why. It is zero if the config can stay.
type mended struct {
	text     []byte
	why      string
	stripped []setting
}

// mend also gives a stripped key back the values that the command took from it.
func (w *sweeper) mend(ctx context.Context, name string, was, now []byte) mended {
	after, err := w.settings(ctx, now)
	if now == nil || err != nil {
		return mended{text: was, why: "It could no longer be read"}
	}
	if len(after) == 0 {
		return mended{}
	}
	before, _ := w.settings(ctx, was)
	fresh := w.unaccepted(without(after, before))
	allowed := slices.Concat(before, without(after, before, fresh))
	if path := filepath.Join(w.GitDir, name); !w.claims.covers(path) {
		claimed := w.claims.configs[path]
		fresh = without(fresh, without(fresh, claimed.Settings))
		allowed = slices.Concat(without(claimed.Replaced, after), without(after, fresh))
	}
	if len(fresh) == 0 {
		return mended{}
	}
	text, err := w.rewrite(ctx, now, fresh, allowed)
	if err != nil {
		text = was
	}
	return mended{text, "It set " + keyNames(fresh) + ", which git would obey outside the sandbox", withKeysOf(fresh, after)}
}

// lockGitFile takes git's own lock on one of its files. A command may have left
// that behind, so after a short wait it goes on without.
func (s Spec) lockGitFile(name string) (unlock func()) {
	root, err := os.OpenRoot(s.GitDir)
	if err != nil {
		return func() {}
	}
	for end := time.Now().Add(time.Second); ; time.Sleep(5 * time.Millisecond) {
		lock, err := root.OpenFile(name+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			return func() { _, _, _ = lock.Close(), root.Remove(name+".lock"), root.Close() }
		}
		if !errors.Is(err, os.ErrExist) || time.Now().After(end) {
			return func() { _ = root.Close() }
		}
	}
}

func without(all []setting, others ...[]setting) []setting {
	return slices.DeleteFunc(slices.Clone(all), func(s setting) bool { return slices.Contains(slices.Concat(others...), s) })
}

func withKeysOf(some, all []setting) []setting {
	return slices.DeleteFunc(slices.Clone(all), func(s setting) bool {
		return !slices.ContainsFunc(some, func(other setting) bool { return other.Key == s.Key })
	})
}

// KeyPattern returns a key of git's config with a star for its subsection.
func KeyPattern(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first == last {
		return key
	}
	return key[:first] + ".*" + key[last:]
}

// keyNames leaves out subsections, since one can be a URL with a password in it.
func keyNames(settings []setting) string {
	var keys []string
	for _, s := range settings {
		keys = append(keys, KeyPattern(s.Key))
	}
	keys = sortedSet(keys)
	return strings.Join(keys[:min(len(keys), 5)], ", ")
}

// rewrite gives the keys of some settings the values that they have in others.
func (s Spec) rewrite(ctx context.Context, text []byte, some, others []setting) ([]byte, error) {
	const most, notSet = 50, 5
	draft := filepath.Join(s.Scratch, quarantineDir, rand.Text()+".draft")
	if len(some) > most || writeUnsynced(draft, text) != nil {
		return nil, errors.New("cannot edit it")
	}
	defer func() { _ = os.Remove(draft) }()
	for _, set := range some {
		_, err := s.git(ctx, "/", nil, "config", "--file", draft, "--unset-all", "--", set.Key)
		if exit, exited := errors.AsType[*proc.ExitError](err); err != nil && (!exited || exit.Code != notSet) {
			return nil, err
		}
	}
	for _, set := range withKeysOf(some, others) {
		if _, err := s.git(ctx, "/", nil, "config", "--file", draft, "--add", "--", set.Key, set.Value); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(draft)
}

// replace swaps one of git's files, and keeps a copy in quarantine. Nil text
// means that there was no file.
func (w *sweeper) replace(name string, text []byte, why string) (done bool) {
	path := filepath.Join(w.GitDir, name)
	kept := filepath.Join(w.quarantineFolder, path)
	reopen(filepath.Dir(path))
	var err error
	if now, unreadable := readIn(w.GitDir, name); unreadable != nil || text == nil || writeUnsynced(kept, now) != nil {
		kept, err = w.quarantine(selfOrLinkAbove(path))
	}
	if err == nil && text != nil {
		err = w.writeGitFile(name, text)
	}
	if err != nil {
		w.notef("%q was changed during a command. %s. That could not be undone (%v); tell the user.", path, why, err)
		return false
	}
	w.notef("%q was changed during a command. %s, so that was undone; the changed file is at %q. Use `git -c` for one command, or ask the user.", path, why, kept)
	return true
}

// writeGitFile replaces a file in one step, since other commands are using it.
func (s Spec) writeGitFile(name string, text []byte) error {
	root, err := os.OpenRoot(s.GitDir)
	if err != nil {
		return err
	}
	defer root.Close()
	draft := name + "." + rand.Text()
	return errors.Join(root.WriteFile(draft, text, 0o644), root.Rename(draft, name))
}
