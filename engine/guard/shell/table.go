package shell

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Table says what programs do. It reads an entry only when a line names its
// program, since each hook is a new process. It is safe for concurrent use.
type Table struct {
	extra map[string][]byte

	mu       sync.Mutex
	programs map[string]*program
	decoded  map[string]userFile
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
	}
	p := t.extend(name, builtInProgram(name))
	t.programs[name] = p
	return p
}

// extend lays the user's entries for a program over the built-in one.
func (t *Table) extend(name string, base *program) *program {
	if len(t.extra) == 0 {
		return base
	}
	for _, file := range slices.Sorted(maps.Keys(t.extra)) {
		if !bytes.Contains(bytes.ToLower(t.extra[file]), []byte(name)) {
			continue
		}
		user, ok := t.decoded[file]
		if !ok {
			user.programs, user.err = decode(t.extra[file])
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
