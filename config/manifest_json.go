package config

import (
	"bytes"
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
	whole := node{children: n.children}
	for _, usual := range []*node{{key: "additionalProperties", shape: aBool, text: "false"}, {key: "type", shape: aText, text: "object"}} {
		if !has(n, usual.key) {
			whole.children = append([]*node{usual}, whole.children...)
		}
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
		for i, item := range n.children {
			if i > 0 {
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

// appendQuoted leaves <, > and & as they are, since a person reads shell lines there.
func appendQuoted(to []byte, text string) []byte {
	out := bytes.NewBuffer(to)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // text always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Defaults lists the settings that the manifest gives, each as "key = value".
func (m *Manifest) Defaults() (lines []string) {
	d := decoder{cfg: &Config{}}
	var list func(prefix string, table *node)
	list = func(prefix string, table *node) {
		for _, n := range table.children {
			if n.shape == aTable {
				list(prefix+n.key+".", n)
			} else {
				lines = append(lines, prefix+n.key+" = "+string(d.json(nil, n, func(*node) {})))
			}
		}
	}
	list("", child(m.root, "defaults"))
	return lines
}
