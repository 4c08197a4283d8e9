package shell

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"jig/assets"
)

// Table says what programs do. It reads an entry only when a line names its
// program, since each hook is a new process. It is safe for concurrent use.
type Table struct {
	extra map[string][]byte

	mu       sync.Mutex
	programs map[string]*program
	// unread holds the built-in files that no search has reached yet, and
	// sections the entries of the others, still as text.
	unread   []fs.DirEntry
	sections []section
	decoded  map[string]userFile
}

// section is the text of one [[program]] in a built-in file.
type section struct {
	names list
	text  []byte
}

type userFile struct {
	programs []program
	err      error
}

// NewTable returns the built-in table, extended by the user's files. extra maps
// a file's name to its content. A file that CheckTable refuses adds nothing, and
// makes a risk of each program that it mentions.
func NewTable(extra map[string][]byte) *Table { return &Table{extra: extra} }

// lookup returns the entry for a program, or nil if there is none.
func (t *Table) lookup(name string) *program {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p, ok := t.programs[name]; ok {
		return p
	}
	if t.programs == nil {
		t.programs, t.decoded = map[string]*program{}, map[string]userFile{}
		// The directory is embedded, so reading it cannot fail.
		t.unread, _ = assets.Commands.ReadDir("commands")
	}
	p := t.extend(name, t.builtIn(name))
	t.programs[name] = p
	return p
}

// builtIn finds an entry without decoding any other. Files are searched in the
// order of their names, which puts the commonest programs first.
func (t *Table) builtIn(name string) *program {
	for i := 0; ; i++ {
		for i == len(t.sections) {
			if len(t.unread) == 0 {
				return nil
			}
			data, _ := assets.Commands.ReadFile("commands/" + t.unread[0].Name())
			t.sections, t.unread = appendSections(t.sections, data), t.unread[1:]
		}
		if t.sections[i].names.has(name) {
			programs, err := decode(t.sections[i].text)
			if err != nil {
				return &program{broken: "the built-in command table"}
			}
			return &programs[0]
		}
	}
}

// appendSections cuts a built-in file into entries. It relies on each starting
// with its name, which a test holds the files to.
func appendSections(sections []section, data []byte) []section {
	header := []byte("[[program]]")
	for start := bytes.Index(data, header); start >= 0; {
		data = data[start:]
		end := len(data)
		if start = bytes.Index(data[1:], header); start >= 0 {
			start++
			end = start
		}
		_, names, _ := bytes.Cut(data[:end], []byte(`"`))
		names, _, _ = bytes.Cut(bytes.TrimLeft(names, `"`), []byte(`"`))
		sections = append(sections, section{list(names), data[:end]})
	}
	return sections
}

// extend lays the user's entries for a program over the built-in one.
func (t *Table) extend(name string, base *program) *program {
	for _, file := range slices.Sorted(maps.Keys(t.extra)) {
		if !bytes.Contains(bytes.ToLower(t.extra[file]), []byte(name)) {
			continue
		}
		user, ok := t.decoded[file]
		if !ok {
			user.programs, user.err = decodeChecked(t.extra[file])
			t.decoded[file] = user
		}
		if user.err != nil && slices.Contains(strings.FieldsFunc(strings.ToLower(string(t.extra[file])), endsName), name) {
			base = program{broken: file}.over(base)
		}
		for _, p := range user.programs {
			if list(strings.ToLower(p.settings.get(keyName))).has(name) {
				base = p.over(base)
			}
		}
	}
	return base
}

func endsName(r rune) bool { return strings.ContainsRune(" \t\r\n\"',=[]", r) }
