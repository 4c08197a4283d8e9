package sandbox

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

const (
	gitTimeout = 10 * time.Second
	maxGitDirs = 1000
)

// git runs a command that only reads. It runs outside the sandbox on a
// repository that a command could write, so it may start no program. Nor does it
// read the global config, which the command may have just made.
func (s Spec) git(ctx context.Context, dir string, stdin []byte, args ...string) (string, error) {
	program, err := s.trusted("git", "/usr/bin", "/usr/local/bin")
	if err != nil {
		return "", err
	}
	res, err := proc.Run(ctx, proc.Cmd{
		Argv: append([]string{program, "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"}, args...),
		Env:  append(proc.BaseEnv(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"),
		Dir:  dir, Stdin: bytes.NewReader(stdin), Timeout: gitTimeout,
	})
	return string(res.Stdout), err
}

// index asks git about paths, relative to dir. It maps each tracked file to
// its blob, and each that is neither tracked nor ignored to "".
func (s Spec) index(ctx context.Context, dir string, paths ...string) (map[string]string, error) {
	out, err := s.git(ctx, dir, nil, append([]string{"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--"}, paths...)...)
	blobs := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if path, untracked := strings.CutPrefix(entry, "? "); untracked {
			blobs[path] = ""
		} else if head, path, _ := strings.Cut(entry, "\t"); len(strings.Fields(head)) == 4 {
			blobs[path] = strings.Fields(head)[2]
		}
	}
	return blobs, err
}

// holdsBlob reports whether a file or link is what git would write for a blob.
func holdsBlob(dir, name, blob string) bool {
	data, err := readIn(dir, name)
	if target, notLink := os.Readlink(filepath.Join(dir, name)); notLink == nil {
		data, err = []byte(target), nil
	}
	hashes := func(data []byte) bool {
		h := sha1.New()
		if len(blob) == 2*sha256.Size {
			h = sha256.New()
		}
		_, _ = fmt.Fprintf(h, "blob %d\x00%s", len(data), data)
		return hex.EncodeToString(h.Sum(nil)) == blob
	}
	return err == nil && (hashes(data) || hashes(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// subfolders lists the folders in one of git's, relative to GitDir.
func (s Spec) subfolders(dir string) (dirs []string) {
	for _, entry := range firstEntries(filepath.Join(s.GitDir, dir), maxGitDirs) {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}

// worktreeGitDir returns a linked worktree's own git folder, relative to GitDir, or else "".
func (s Spec) worktreeGitDir() string {
	pointer, err := readIn(s.Root, ".git")
	if err != nil {
		return ""
	}
	return filepath.Join("worktrees", filepath.Base(strings.TrimSpace(string(pointer))))
}

// repositories lists the git folders of this repository and of the submodules
// in the checkout and the worktree, relative to GitDir.
func (s Spec) repositories() []string {
	if s.GitDir == "" {
		return nil
	}
	found, queue := []string{"."}, s.subfolders("modules")
	if own := s.worktreeGitDir(); own != "" {
		queue = append(queue, s.subfolders(filepath.Join(own, "modules"))...)
	}
	for i := 0; i < min(len(queue), maxGitDirs); i++ {
		dir := queue[i]
		if fspath.Exists(filepath.Join(s.GitDir, dir, "HEAD")) {
			found, dir = append(found, dir), filepath.Join(dir, "modules")
		}
		queue = append(queue, s.subfolders(dir)...)
	}
	return found
}

// gitPrograms lists what git runs, and the config that it includes.
func (l *layout) gitPrograms(env environment) []string {
	paths := []string{env.get("GIT_CONFIG_GLOBAL")}
	configs := slices.Concat(paths, below(l.Home, ".gitconfig"), l.inConfig(env, "git/config"))
	for _, dir := range l.repositories() {
		paths = append(paths, filepath.Join(l.GitDir, dir, "hooks"))
	}
	if l.GitDir != "" {
		configs = append(configs, filepath.Join(l.GitDir, "config"))
	}
	const maxIncludes = 32
	for i := 0; i < min(len(configs), maxIncludes); i++ {
		file := l.disk.find(configs[i])
		if file.absent {
			continue
		}
		text, _ := readIn(filepath.Split(file.path))
		includes, folders := l.namedIn(string(text), filepath.Dir(configs[i]))
		configs, paths = append(configs, includes...), slices.Concat(paths, includes, folders)
	}
	return paths
}

// namedIn finds the files that a git config in dir includes, and its folders of
// hooks. Hooks kept in the worktree are the project's code, and stay open.
func (l *layout) namedIn(text, dir string) (includes, folders []string) {
	including := false
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, "=")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.Trim(value, "\" \t\r\n")
		value = fspath.Expand(value, l.Home)
		switch {
		case strings.HasPrefix(name, "["):
			including = strings.HasPrefix(name, "[include")
		case including && name == "path" && filepath.IsAbs(value):
			includes = append(includes, value)
		case including && name == "path" && value != "":
			includes = append(includes, filepath.Join(dir, value))
		case (name == "hookspath" || name == "templatedir") && filepath.IsAbs(value) && !within(value, l.Root):
			folders = append(folders, value)
		}
	}
	return includes, folders
}
