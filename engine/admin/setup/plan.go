package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	answersSection = "answers"
	byteOrderMark  = "\ufeff"
)

// Change sets one key of the user's config to Text, or to true, or makes it the list Have and then Add.
type Change struct {
	Key       []string
	Text      string
	True      bool
	Have, Add []string
}

func (c Change) list() []string { return slices.Concat(c.Have, c.Add) }

func (c Change) value() string {
	if c.True {
		return "true"
	}
	if c.Add != nil {
		return "[" + quoteAll(c.list()) + "]"
	}
	return config.Quote(c.Text)
}

func (c Change) String() string { return dotted(c.Key) + " = " + c.value() }

// sameWord compares as the config does: its own keys in any spelling, and the names of plugins, questions and hosts exactly.
func sameWord(key []string, depth int, written string) bool {
	if depth > 0 && key[0] == answersSection || depth == 1 && key[0] == hostsSection {
		return written == key[depth]
	}
	bare := strings.NewReplacer("_", "", "-", "")
	return strings.EqualFold(bare.Replace(written), bare.Replace(key[depth]))
}

func sharedWords(key, written []string) (n int) {
	for n < min(len(key), len(written)) && sameWord(key, n, written[n]) {
		n++
	}
	return n
}

// file is one of the user's config files, as it was read and as it would be.
type file struct {
	path    string
	exists  bool
	before  []byte
	mark    string
	text    string
	changes []Change
}

func readFile(path string) (*file, error) {
	f := &file{path: path}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > config.MaxFileSize {
		return nil, fmt.Errorf("%s cannot be read as a config; `jig doctor` says how to mend it", path)
	}
	if f.before, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if !utf8.Valid(f.before) || bytes.IndexByte(f.before, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8, which is all that jig writes; save it as UTF-8", path)
	}
	if bytes.Contains(f.before, []byte("\r")) && !bytes.Contains(f.before, []byte("\n")) {
		return nil, fmt.Errorf("%s ends its lines with CR alone, which jig cannot edit; save it with LF or CRLF", path)
	}
	f.exists, f.text = true, strings.TrimPrefix(string(f.before), byteOrderMark)
	f.mark = string(f.before[:len(f.before)-len(f.text)])
	return f, nil
}

// draft is the user's config while it is being changed.
type draft struct {
	dir        string
	toml, json *file
	// own is what these files alone say.
	own config.Config
}

func readDraft(dir string) (d draft, err error) {
	d = draft{dir: dir, own: config.Load(config.Sources{UserDir: dir})}
	if d.toml, err = readFile(filepath.Join(dir, config.UserTOML)); err != nil {
		return d, err
	}
	if d.json, err = readFile(filepath.Join(dir, config.UserJSON)); err != nil {
		return d, err
	}
	for _, p := range d.own.Problems {
		if p.Key == "" && (p.File == d.toml.path || p.File == d.json.path) {
			return d, fmt.Errorf("%s, and try again", p)
		}
	}
	return d, nil
}

// apply puts a change in the file that has its section. A new section goes in
// config.toml, unless the user has only jig.json.
func (d draft) apply(c Change) (err error) {
	f, set := d.toml, setTOML
	if _, section := member([]byte(d.json.text), c.Key, 0); section != nil || d.json.exists && !d.toml.exists {
		f, set = d.json, setJSON
	}
	if f.text, err = set(f.text, c); err != nil {
		return fmt.Errorf("%s %w; `jig doctor` says how to mend it", f.path, err)
	}
	f.changes = append(f.changes, c)
	return nil
}

func (d draft) changed() []*file {
	return slices.DeleteFunc([]*file{d.toml, d.json}, func(f *file) bool { return f.changes == nil })
}

// load reads the new text as jig will.
func (d draft) load() (cfg config.Config, err error) {
	dir, err := os.MkdirTemp("", "jig-setup")
	if err != nil {
		return cfg, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, f := range []*file{d.toml, d.json} {
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(f.path)), []byte(f.text), 0o600); err != nil {
			return cfg, err
		}
	}
	cfg = config.Load(config.Sources{UserDir: dir})
	for i, p := range cfg.Problems {
		cfg.Problems[i] = config.Problem{File: filepath.Join(d.dir, filepath.Base(p.File)), Key: p.Key, Message: strings.ReplaceAll(p.Message, dir, d.dir)}
	}
	return cfg, nil
}

// check refuses a mistake beside a change, which would make jig pass over the whole section, and the change with it.
func (d draft) check() error {
	cfg, err := d.load()
	if err != nil {
		return err
	}
	changes := slices.Concat(d.toml.changes, d.json.changes)
	for _, p := range cfg.Problems {
		section, _, _ := strings.Cut(p.Key, ".")
		if p.Key == "" || slices.ContainsFunc(changes, func(c Change) bool { return sameWord(c.Key, 0, section) }) {
			return fmt.Errorf("nothing was changed, since jig would not use it: %s", p)
		}
	}
	return nil
}

// write backs up and then replaces each changed file, and returns the backups.
func (d draft) write(now time.Time) (backups []string, err error) {
	for _, f := range []*file{d.toml, d.json} {
		if current, err := readFile(f.path); err != nil || current.exists != f.exists || !bytes.Equal(current.before, f.before) {
			return nil, fmt.Errorf("%s has changed since setup began, and was left as it is; run setup again", f.path)
		}
	}
	for _, f := range d.changed() {
		if !f.exists {
			continue
		}
		backup := f.path + "." + now.Format("20060102-150405") + ".bak"
		for n := 2; fspath.Exists(backup); n++ {
			backup = fmt.Sprintf("%s.%s-%d.bak", f.path, now.Format("20060102-150405"), n)
		}
		if err := store.WriteFile(backup, f.before); err != nil {
			return backups, fmt.Errorf("nothing was changed, since no backup could be made: %w", err)
		}
		backups = append(backups, backup)
	}
	return backups, d.replace()
}

// replace writes each changed file.
func (d draft) replace() error {
	for _, f := range d.changed() {
		path := f.path
		// A link into a repository of dot files stays a link.
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if err := store.WriteFile(path, []byte(f.mark+f.text)); err != nil {
			return err
		}
	}
	return nil
}
