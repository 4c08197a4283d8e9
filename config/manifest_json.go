package config

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// noInput is the schema of a tool that declares none.
const noInput = `{"type":"object","additionalProperties":false}`

// schema reads a JSON Schema. Unless it says otherwise, it is of an object that
// has no parameters but those listed.
func (d *decoder) schema(n *node) json.RawMessage {
	if !d.is(n, aTable) {
		return json.RawMessage(noInput)
	}
	if kind := child(n, "type"); has(n, "type") && kind.text != "object" {
		d.fault(n, `is not of type "object"; put the parameters under properties`)
	}
	whole := *n
	if !has(n, "additionalProperties") {
		whole.first = &node{key: "additionalProperties", shape: aBool, text: "false", next: whole.first}
	}
	if !has(n, "type") {
		whole.first = &node{key: "type", shape: aText, text: "object", next: whole.first}
	}
	return d.json(nil, &whole, func(*node) {})
}

// json appends a value as JSON, and shows each text in it to visit.
func (d *decoder) json(to []byte, n *node, visit func(*node)) []byte {
	switch n.shape {
	case aTable, aList:
		brackets, seen := "[]", map[string]bool{}
		if n.shape == aTable {
			brackets = "{}"
		}
		to = append(to, brackets[0])
		for item := range n.children() {
			if item != n.first {
				to = append(to, ',')
			}
			if n.shape == aTable {
				if seen[item.key] {
					d.fault(item, "is set twice; keep one")
				}
				to, seen[item.key] = append(appendQuoted(to, item.key), ':'), true
			}
			to = d.json(to, item, visit)
		}
		return append(to, brackets[1])
	case aText:
		visit(n)
		return appendQuoted(to, n.text)
	case aBool:
		return append(to, n.text...)
	case anInteger:
		if value, err := strconv.ParseInt(n.text, 0, 64); err == nil {
			return strconv.AppendInt(to, value, 10)
		}
	case aFraction:
		if value, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64); err == nil && !math.IsInf(value, 0) && !math.IsNaN(value) {
			return strconv.AppendFloat(to, value, 'g', -1, 64)
		}
	}
	d.fault(n, "has a value that JSON lacks; put it in quotes")
	return append(to, "null"...)
}

func appendQuoted(to []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // text always encodes
	return append(to, quoted...)
}

// Defaults lists the settings that the manifest gives, each as "key = value".
func (m *Manifest) Defaults() (lines []string) {
	d := decoder{cfg: &Config{}}
	var list func(prefix string, table *node)
	list = func(prefix string, table *node) {
		for n := range table.children() {
			if n.shape == aTable {
				list(prefix+n.key+".", n)
			} else {
				lines = append(lines, prefix+n.key+" = "+unescapeHTML(string(d.json(nil, n, func(*node) {}))))
			}
		}
	}
	list("", child(m.root, "defaults"))
	return lines
}

// unescapeHTML gives a shell line back the characters that a person looks for.
func unescapeHTML(text string) string {
	return strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(text)
}
