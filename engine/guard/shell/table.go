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
	// extended holds the entries that the user's files add or change, under every one of their names, in lower case.
	extended map[string]*program
}

// builtInPrograms maps each name to a function that decodes its entry. A line
// names few programs, and decoding them all would be a quarter of a hook's time.
var builtInPrograms = sync.OnceValue(func() map[string]func() *program {
	const header = "\n[[program]]\n"
	programs := make(map[string]func() *program, 1500)
	for text := range assets.Commands {
		for _, entry := range strings.Split(text, header)[1:] {
			decoded := sync.OnceValue(func() *program {
				one, _ := decode([]byte(header + entry)) // a test has checked it, and that its name comes first
				return &one[0]
			})
			names, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(entry, "name = "), `"`), `"`)
			for name := range strings.FieldsSeq(strings.ToLower(names)) {
				programs[name] = decoded
			}
		}
	}
	return programs
})

// NewTable returns the built-in table, extended by the user's files. extra maps
// a file's name to its content. A file that CheckTable refuses adds nothing, and
// makes a risk of each program that it mentions.
func NewTable(extra map[string][]byte) *Table {
	t := &Table{map[string]*program{}}
	for _, file := range slices.Sorted(maps.Keys(extra)) {
		t.add(file, extra[file])
	}
	return t
}

// entry returns a program by its name in lower case, or nil.
func (t *Table) entry(name string) *program {
	if p := t.extended[name]; p != nil {
		return p
	}
	if decoded := builtInPrograms()[name]; decoded != nil {
		return decoded()
	}
	return nil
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
		t.extended[name] = p.over(t.entry(name))
	}
}

func endsName(r rune) bool { return strings.ContainsRune(" \t\r\n\"',=[]", r) }
