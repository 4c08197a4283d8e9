package lend

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// within is fspath.Within without the cleaning, since ".." after a link is not a step back.
func within(path, dir string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}

// resolve follows the links in a path, dangling ones too. It stops at
// /proc/self, which is another place in every process.
func resolve(path string) string {
	const maxLinks = 64
	if !filepath.IsAbs(path) {
		return path
	}
	at, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		switch {
		case isProcess(next):
			return next
		case err != nil || links == maxLinks:
			at = next
			continue
		case filepath.IsAbs(target):
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
		links++
	}
	return at
}

func isProcess(path string) bool {
	name, ok := strings.CutPrefix(path, "/proc/")
	return ok && (name == "self" || name == "thread-self" || strings.Trim(name, "0123456789") == "")
}

// from is filepath.Join without the cleaning, since ".." after a link is not a step back.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// credentialPaths holds the real paths that a lent program can read and the line cannot.
type credentialPaths struct {
	paths  []string
	walked []string
}

func newCredentialPaths(revealed []string) *credentialPaths {
	f := &credentialPaths{}
	for _, path := range revealed {
		f.paths = append(f.paths, strings.ToLower(resolve(path)))
	}
	return f
}

// holds ignores case, as some file systems do.
func (f *credentialPaths) holds(resolved string) bool {
	return isProcess(resolved) || slices.ContainsFunc(f.paths, func(p string) bool { return within(strings.ToLower(resolved), p) })
}

// checkWord refuses an argument in which any piece leads to a credential.
func (f *credentialPaths) checkWord(word, dir string, env []string) error {
	for _, piece := range pieces(word) {
		// Some programs expand these themselves.
		expanded := os.Expand(piece, func(name string) string { return proc.Getenv(env, name) })
		if rest, ok := strings.CutPrefix(expanded, "~"); ok {
			_, rest, _ = strings.Cut(rest, "/")
			expanded = proc.Getenv(env, "HOME") + "/" + rest
		}
		paths := []string{from(dir, piece), from(dir, expanded)}
		if strings.ContainsAny(piece, "*?[") {
			matches, _ := filepath.Glob(paths[1])
			paths = append(paths, matches...)
		}
		for _, path := range paths {
			if !words("/dev/stdin /dev/stdout /dev/stderr").has(path) && f.holds(resolve(path)) {
				return fmt.Errorf("%.80q leads to a credential or to a process's own files; name an ordinary file, or use standard input", piece)
			}
		}
	}
	return nil
}

// pieces returns all in an argument that a program may take for a path: the
// x of x, -Fx, --file=x, a=@x, file://x and a=x,b=y.
func pieces(word string) []string {
	const longestPath = 4096
	word = word[:min(len(word), longestPath)]
	all := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("=@,;#", r) })
	all = append(all, word)
	for i, c := range word {
		letter := i > 0 && word[0] == '-' && word[1] != '-' && i < 16
		if c == '=' || c == '@' || letter || strings.HasSuffix(word[:i+1], "file://") || strings.HasSuffix(word[:i+1], "fileb://") {
			all = append(all, word[min(i+1, len(word)):])
		}
	}
	return slices.DeleteFunc(all, func(piece string) bool { return piece == "" })
}

// checkTree refuses a folder that holds a credential, or a link to one.
func (f *credentialPaths) checkTree(ctx context.Context, root string) error {
	root = resolve(root)
	if f.holds(root) || slices.ContainsFunc(f.paths, func(p string) bool { return within(p, strings.ToLower(root)) }) {
		return fmt.Errorf("a folder that it is given leads to credentials, through %q; name a folder without that", root)
	}
	if slices.ContainsFunc(f.walked, func(done string) bool { return within(root, done) }) {
		return nil
	}
	f.walked = append(f.walked, root)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSymlink {
			return f.checkTree(ctx, path)
		}
		return ctx.Err()
	})
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isUsers reports whether a config file is beyond the line's reach. A path
// through /proc, such as /dev/stdin, is the line's to fill.
func (b *Broker) isUsers(file string) bool {
	return filepath.IsAbs(file) && !b.isOpen(file) && !isProcess(resolve(file)) && !within(resolve(file), "/dev")
}
