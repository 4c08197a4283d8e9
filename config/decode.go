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
	// packed is set for a Pack, which has been checked and leaves keys out.
	// sound is set if that check found nothing.
	packed, sound bool
}

func (d *decoder) origin(n *node) Origin { return Origin{d.file, int(n.line)} }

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
	d.report(Problem{d.file, int(n.line), d.keyOf(n), message})
}

// fault reports a value that spoils its section.
func (d *decoder) fault(n *node, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if d.policy || resemblesPolicy(n) {
		d.breakAt(int(n.line), d.keyOf(n), message)
		return
	}
	d.faults++
	d.ignore(n, message)
}

func (d *decoder) read() (data []byte, ok bool) {
	data, err := readText(d.file)
	switch {
	case absent(err):
	case err != nil:
		d.breakAt(0, "", err.Error())
	default:
		d.cfg.Files = append(d.cfg.Files, d.file)
	}
	return data, err == nil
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
	if doc.err != nil {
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
	var seen uint
	for n := range table.children() {
		i := slices.Index(keys, n.key)
		if i < 0 {
			i = slices.IndexFunc(keys, func(key string) bool { return same(n.key, key) })
		}
		switch {
		case i < 0:
			d.unknown(n, keys)
		case seen&(1<<i) != 0:
			d.fault(n, "is set twice; keep one")
		default:
			seen |= 1 << i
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
	for n := range table.children() {
		if same(n.key, key) {
			return true
		}
	}
	return false
}

func (d *decoder) text(n *node) string {
	if !d.is(n, aText) {
		return ""
	}
	return n.text
}

// word is text that may not be blank, since an empty field matches everything.
// Stray spaces would make it match nothing.
func (d *decoder) word(n *node) string {
	if !d.is(n, aText) {
		return ""
	}
	word := strings.TrimSpace(n.text)
	if word == "" {
		d.fault(n, "is empty; give it a value or remove it")
	}
	return word
}

// phrase is the words of a command. Pasted from a web page they may be joined by
// no-break spaces, and a deny would then never match.
func (d *decoder) phrase(n *node) string {
	return strings.ReplaceAll(d.word(n), noBreakSpace, " ")
}

func (d *decoder) oneOf(n *node, valid ...string) string {
	if n.shape == aText && slices.Contains(valid, n.text) {
		return n.text
	}
	got := n.shape.String()
	if n.shape == aText {
		got = strconv.Quote(shorten(n.text))
	}
	d.fault(n, `is %s; write one of "%s"`, got, strings.Join(valid, `", "`))
	return ""
}

// number reads a whole number from 1 to most.
func (d *decoder) number(n *node, most int) int { return d.within(n, 1, most) }

func (d *decoder) within(n *node, least, most int) int {
	if n.shape != anInteger {
		d.fault(n, "is %s; write a whole number from %d to %d", n.shape, least, most)
		return 0
	}
	value, err := strconv.ParseInt(n.text, 0, 32)
	// Go would read 010 as eight; TOML and JSON forbid it.
	digits := strings.TrimLeft(n.text, "+-")
	padded := len(digits) > 1 && digits[0] == '0' && !strings.ContainsAny(digits[1:2], "xob")
	if err != nil || padded || int(value) < least || int(value) > most {
		d.fault(n, "is %s; write a whole number from %d to %d", shorten(n.text), least, most)
	}
	return int(value)
}

// words calls each for every good item of a list of text.
func (d *decoder) words(list *node, each func(word string, item *node)) {
	if list.shape != aList {
		d.fault(list, `is %s; write a list, as in ["a", "b"]`, list.shape)
		// One value without its brackets can still protect something.
		if list.shape == aText && d.policy && list.text != "" {
			each(list.text, list)
		}
		return
	}
	for item := range list.children() {
		item.key = list.key
		if word := d.word(item); word != "" {
			each(word, item)
		}
	}
}

// entries calls each for every whole table in a list of tables.
func (d *decoder) entries(list *node, each func(entry *node)) {
	if list.shape != aList {
		d.fault(list, "is %s; write a list of tables, in TOML each under [[%s]]", list.shape, list.key)
		if list.shape != aTable {
			return
		}
		entry := *list
		entry.key, entry.next = "", nil
		list = &node{key: list.key, first: &entry}
	}
	d.prefix = list.key
	for entry := range list.children() {
		if d.index++; d.is(entry, aTable) && !entry.torn {
			each(entry)
		}
	}
	d.prefix, d.index = "", 0
}

// table reads a section that is one table, and reports whether all was well.
func (d *decoder) table(n *node, keys []string, each func(key string, value *node)) bool {
	before, outer := d.faults, d.prefix
	if d.is(n, aTable) {
		d.prefix = d.keyOf(n)
		d.fields(n, keys, each)
		d.prefix = outer
	}
	return d.faults == before
}
