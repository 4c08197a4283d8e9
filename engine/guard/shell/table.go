package shell

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"jig/assets"
)

// Table says what programs do. It never changes, so it is safe for concurrent use.
type Table struct {
	// programs holds each entry under every one of its names, in lower case.
	programs map[string]*program
}

var builtInPrograms = sync.OnceValue(func() map[string]*program {
	t := Table{map[string]*program{}}
	for text := range assets.Commands {
		t.add("the built-in table", []byte(text))
	}
	return t.programs
})

// NewTable returns the built-in table, extended by the user's files. extra maps
// a file's name to its content. A file that CheckTable refuses adds nothing, and
// makes a risk of each program that it mentions.
func NewTable(extra map[string][]byte) *Table {
	t := &Table{maps.Clone(builtInPrograms())}
	for _, file := range slices.Sorted(maps.Keys(extra)) {
		t.add(file, extra[file])
	}
	return t
}

// add lays a file's entries over those that the table has.
func (t *Table) add(file string, data []byte) {
	programs, err := decode(data)
	if err != nil {
		// Any word of a broken file may be a program's name.
		t.extend(strings.FieldsFunc(strings.ToLower(string(data)), endsName), program{broken: file})
	}
	for _, p := range programs {
		t.extend(strings.Fields(strings.ToLower(p.settings.get(keyName))), p)
	}
}

func (t *Table) extend(names []string, p program) {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		t.programs[name] = p.over(t.programs[name])
	}
}

func endsName(r rune) bool { return strings.ContainsRune(" \t\r\n\"',=[]", r) }
