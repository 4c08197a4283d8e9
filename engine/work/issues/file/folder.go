package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/config/textfile"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"
)

// maxSize bounds a file, since its text becomes a prompt.
const maxSize = 256 << 10

// entry is one file. Its document is empty until it is loaded.
type entry struct {
	document
	key, path string
	loaded    bool
	err       error
}

// folder is one look at the issues. A name is only ever looked up among the
// files found here, and every read goes through root, so nothing leads outside.
type folder struct {
	root    *os.Root
	entries []*entry
	// Both are indexed by folded text.
	byKey, byName map[string][]*entry
}

func open(ctx context.Context, dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("read the issues folder: %w", err)
	}
	f := &folder{root: root, byKey: map[string][]*entry{}, byName: map[string][]*entry{}}
	err = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case err != nil:
			f.add(&entry{key: name + "/", path: name, loaded: true, err: cause(err)})
		case d.IsDir() && ignored(d.Name()):
			return fs.SkipDir
		// A link would give one issue two keys, and so two workers.
		case d.Type().IsRegular() && stem(name) != name && !ignored(d.Name()):
			f.add(&entry{key: stem(name), path: name})
		}
		return ctx.Err()
	})
	if err != nil {
		f.close()
		return nil, fmt.Errorf("read the issues in %s: %w", dir, err)
	}
	return f, nil
}

func (f *folder) close() { _ = f.root.Close() }

// ignored reports the names of things that only look like issues. A template
// often says that it is planned.
func ignored(name string) bool {
	return name[0] == '.' || name[0] == '_' ||
		slices.Contains([]string{"readme.md", "template.md"}, strings.ToLower(name))
}

func (f *folder) add(e *entry) {
	key, name := fold(e.key), fold(path.Base(e.key))
	f.entries = append(f.entries, e)
	f.byKey[key], f.byName[name] = append(f.byKey[key], e), append(f.byName[name], e)
}

// at returns the issues at a path. An exact match beats one in another case.
func (f *folder) at(name string) []*entry {
	name = path.Clean(name)
	found := slices.Concat(f.byKey[fold(name)], f.byKey[fold(stem(name))])
	for _, e := range found {
		if e.key == name || e.path == name {
			return []*entry{e}
		}
	}
	return slices.Compact(found)
}

// find returns every issue that a name could mean, as a person types it.
func (f *folder) find(name string) []*entry {
	name = path.Clean(strings.TrimSpace(name))
	if found := f.at(name); len(found) > 0 {
		return found
	}
	// A shell completes the path with the folder's own name in front.
	if below, ok := strings.CutPrefix(name, filepath.Base(f.root.Name())+"/"); ok {
		return f.at(below)
	}
	return f.byName[fold(stem(name))]
}

func (f *folder) load(e *entry) {
	if e.loaded {
		return
	}
	text, err := f.read(e.path)
	e.document, e.err, e.loaded = parse(text), cause(err), true
}

func (f *folder) read(name string) (string, error) {
	// Should a pipe have taken the file's place, opening it must not wait.
	file, err := f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxSize {
		return "", fmt.Errorf("it is larger than %d KiB; move the long parts to another file", maxSize>>10)
	}
	return decode(data)
}

// cause drops the path, which the key already gives.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

func stem(name string) string {
	if ext := path.Ext(name); strings.EqualFold(ext, ".md") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// fold ignores case, and whether an accent is stored apart, as macOS may do in a name.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// decode turns a file into UTF-8 with plain newlines, and without the colour codes of text saved from a terminal.
func decode(data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("it %w", err)
	}
	return textfile.UnixLines(strings.ReplaceAll(ansi.Strip(text), "\ufeff", "")), nil
}
