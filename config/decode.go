package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxProblems keeps a file of garbage from filling the screen.
const maxProblems = 50

// decoder reads one file into a Config.
type decoder struct {
	cfg   *Config
	file  string
	layer *Layer
	repo  bool
	// prefix and index name the table being read: rules, and 3 for its third.
	prefix string
	index  int
	// policy is set while a fault would break the policy.
	policy bool
	faults int
	// unclean is set if the file did not decode cleanly, which counts as a syntax error.
	unclean bool
	// In a plugin's manifest, m is what has been read of it, and tool the tool being read.
	m    *Manifest
	tool *node

	readers map[string]any
}

func (d *decoder) origin(n *node) Origin { return Origin{d.file, n.line} }

func (d *decoder) keyOf(n *node) string {
	key := d.prefix
	if d.index > 0 {
		key += "[" + strconv.Itoa(d.index) + "]"
	}
	if key != "" && n.key != "" {
		key += "."
	}
	return key + shorten(n.key)
}

func (d *decoder) report(p Problem) {
	if len(d.cfg.Problems) < maxProblems {
		d.cfg.Problems = append(d.cfg.Problems, p)
	}
}

// breakAt reports a fault that may have cost the policy something.
func (d *decoder) breakAt(line int, key, message string) {
	p := Problem{d.file, line, key, message}
	d.faults++
	d.report(p)
	if d.cfg.Policy.Broken == nil {
		d.cfg.Policy.Broken = &p
	}
}

// ignore reports a value that is passed over, at no cost to its section.
func (d *decoder) ignore(n *node, message string) {
	d.report(Problem{d.file, n.line, d.keyOf(n), message})
}

// fault reports a value that spoils its section.
func (d *decoder) fault(n *node, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if d.policy || resemblesPolicy(n) {
		d.breakAt(n.line, d.keyOf(n), message)
		return
	}
	d.faults++
	d.ignore(n, message)
}

func (d *decoder) read() (data []byte, ok bool) {
	data, err := readText(d.file)
	if err != nil && !absent(err) {
		p := problemOf(d.file, err)
		d.breakAt(p.Line, "", p.Message)
		d.unclean = true
	}
	if readable(err) {
		d.cfg.Files = append(d.cfg.Files, d.file)
	}
	return data, readable(err)
}

// open returns nil for a file that is absent or cannot be read.
func (d *decoder) open() *document {
	data, ok := d.read()
	if !ok {
		return nil
	}
	return d.parse(data)
}

func (d *decoder) parse(data []byte) *document {
	doc := parse(d.file, data)
	if d.unclean { // which read has reported
		doc.err = &syntaxError{}
	} else if doc.err != nil {
		d.breakAt(doc.err.line, "", doc.err.message)
	}
	return &doc
}

func (d *decoder) is(n *node, want shape) bool {
	if n.shape != want {
		d.fault(n, "is %s; write %s", n.shape, want)
	}
	return n.shape == want
}

// fields calls each with the schema's spelling of every key in a table, and
// reports the keys that are unknown or repeated.
func (d *decoder) fields(table *node, keys []string, each func(key string, value *node)) {
	seen := make([]bool, len(keys))
	for _, n := range table.children {
		switch i := slices.IndexFunc(keys, func(key string) bool { return same(n.key, key) }); {
		case i < 0:
			d.unknown(n, keys)
		case seen[i]:
			d.fault(n, "is set twice; keep one")
		default:
			seen[i] = true
			each(keys[i], n)
		}
	}
}

func (d *decoder) unknown(n *node, keys []string) {
	word, slip := nearest(n.key, keys)
	switch {
	case slip:
		d.fault(n, "is not a known key; did you mean %s?", word)
	case d.prefix != "" && sectionOf(n.key) != "" && filepath.Base(d.file) != ManifestFile:
		d.fault(n, "belongs at the top level; in TOML, move it above the first [header] or give it its own")
	default:
		d.fault(n, "is not a known key; remove it, or use one of %s (the nearest is %s)", strings.Join(keys, ", "), word)
	}
}

// require reports the keys that a table lacks.
func (d *decoder) require(table *node, keys ...string) {
	for _, key := range keys {
		if !has(table, key) {
			d.fault(&node{key: key, line: table.line}, "is missing; add it")
		}
	}
}

func has(table *node, key string) bool {
	return slices.ContainsFunc(table.children, func(n *node) bool { return same(n.key, key) })
}

// child returns a table's value for a key, or an empty table.
func child(table *node, key string) *node {
	for _, n := range table.children {
		if same(n.key, key) {
			return n
		}
	}
	return &node{}
}

// entries calls each for every whole table in a list of tables.
func (d *decoder) entries(list *node, each func(entry *node)) {
	if list.shape != aList {
		d.fault(list, "is %s; write a list of tables, in TOML each under [[%s]]", list.shape, list.key)
		if list.shape != aTable {
			return
		}
		entry := *list
		entry.key = ""
		list = &node{key: list.key, children: []*node{&entry}}
	}
	defer d.enter(list)()
	for _, entry := range list.children {
		if d.index++; d.is(entry, aTable) && !entry.torn {
			each(entry)
		}
	}
}

// table reads a section that is one table, and reports whether all was well.
func (d *decoder) table(n *node, keys []string, each func(key string, value *node)) bool {
	before := d.faults
	if d.is(n, aTable) {
		defer d.enter(n)()
		d.fields(n, keys, each)
	}
	return d.faults == before
}

// enter makes messages name their keys as inside n, until leave is called.
func (d *decoder) enter(n *node) (leave func()) {
	prefix, index := d.prefix, d.index
	d.prefix, d.index = d.keyOf(n), 0
	return func() { d.prefix, d.index = prefix, index }
}

// named calls each for every value of a table whose keys are the author's own.
func (d *decoder) named(table *node, each func(*node)) {
	if !d.is(table, aTable) {
		return
	}
	defer d.enter(table)()
	seen := map[string]bool{}
	for _, n := range table.children {
		if seen[n.key] {
			d.fault(n, "is set twice; keep one")
		}
		seen[n.key] = true
		each(n)
	}
}
