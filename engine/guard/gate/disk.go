package gate

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"syscall"
)

const (
	// maxLinks is where the kernel also gives up on a loop of links.
	maxLinks = 40
	// maxPath is the longest path that a kernel opens.
	maxPath = 4096
	// caseless is set where the usual file system ignores case.
	caseless = runtime.GOOS == "darwin" || runtime.GOOS == "windows"
)

// disk follows symlinks for one call, and asks about each name once.
type disk struct {
	readlink func(string) (string, error)
	seen     map[string]entry
	reals    map[string]string
}

func newDisk(readlink func(string) (string, error)) disk {
	return disk{readlink, map[string]entry{}, map[string]string{}}
}

// entry is what readlink said of a name.
type entry struct {
	target string
	err    error
}

func (d *disk) look(name string) entry {
	e, ok := d.seen[name]
	if !ok {
		e.err = errors.ErrUnsupported
		if d.readlink != nil {
			e.target, e.err = d.readlink(name)
		}
		d.seen[name] = e
	}
	return e
}

// missing and present are both false when the disk does not say.
func (d *disk) missing(name string) bool {
	err := d.look(name).err
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (d *disk) present(name string) bool {
	err := d.look(name).err
	return err == nil || errors.Is(err, syscall.EINVAL)
}

// trace walks an absolute path as the kernel would, through dangling links too.
// It returns every name that the file goes by on the way; the last is the real
// one. With keepLast, a link at the end is the file itself, as it is to rm.
func (d *disk) trace(name string, keepLast bool) (names []string) {
	if len(name) > maxPath {
		return []string{path.Clean(name)}
	}
	done, rest := "/", name
	for rest != "" {
		word, after, more := strings.Cut(rest, "/")
		rest = after
		switch word {
		case "", ".":
			continue
		case "..":
			done = path.Dir(done)
			continue
		}
		next := strings.TrimSuffix(done, "/") + "/" + word
		link := d.look(next)
		if errors.Is(link.err, fs.ErrNotExist) && !strings.Contains(rest, "..") {
			return append(names, path.Join(next, rest)) // no link can lie below it
		}
		if link.err != nil || link.target == "" || keepLast && !more || len(names) == maxLinks {
			done = next
			continue
		}
		names = append(names, path.Join(next, rest))
		rest = link.target
		if more {
			rest += "/" + after
		}
		if path.IsAbs(link.target) {
			done = "/"
		}
	}
	return append(names, done)
}

func (d *disk) real(name string) string {
	if !path.IsAbs(name) {
		return ""
	}
	found, ok := d.reals[name]
	if !ok {
		names := d.trace(name, false)
		found = names[len(names)-1]
		d.reals[name] = found
	}
	return found
}

func sameName(a, b string) bool { return a == b || caseless && strings.EqualFold(a, b) }

// within reports whether a clean path is dir or below it. Nothing is within "".
func within(name, dir string) bool {
	return dir == "/" || dir != "" && len(name) >= len(dir) && sameName(name[:len(dir)], dir) &&
		(len(name) == len(dir) || name[len(dir)] == '/')
}

func below(name, dir string) bool { return len(name) > len(dir) && within(name, dir) }

func hasGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// expandsTo reports whether a shell could turn one step of a path into name.
func expandsTo(word, name string) bool {
	if !hasGlob(word) || strings.HasPrefix(name, ".") && word[0] != '.' {
		return false
	}
	if caseless {
		word, name = strings.ToLower(word), strings.ToLower(name)
	}
	ok, _ := path.Match(strings.ReplaceAll(word, "[!", "[^"), name)
	return ok
}

// relation is how a path stands to a protected one.
type relation int

const (
	apart relation = iota
	above
	inside
)

// relate compares two clean paths step by step. With globs, name may hold some.
func relate(name, protected string, globs bool) relation {
	name, protected = strings.TrimPrefix(name, "/"), strings.TrimPrefix(protected, "/")
	for protected != "" {
		if name == "" {
			return above
		}
		var word, want string
		word, name, _ = strings.Cut(name, "/")
		want, protected, _ = strings.Cut(protected, "/")
		if !sameName(word, want) && (!globs || !expandsTo(word, want)) {
			return apart
		}
	}
	return inside
}
