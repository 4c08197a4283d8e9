package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// jsonTree builds a tree from JSON. encoding/json judges the syntax; this walk
// only finds the values, and passes over commas and comments, so it also reads
// most of a file that has been refused.
type jsonTree struct {
	builder
	text string
	at   int
}

func parseJSON(data []byte) document {
	t := jsonTree{builder: builder{data: data}, text: string(data)}
	root := &node{}
	if len(bytes.TrimSpace(data)) == 0 {
		return document{root, nil}
	}
	t.check("remove the comment, or use " + UserTOML)
	t.value(root, 0)
	if root.shape != aTable {
		t.fail(0, "holds "+root.shape.String()+"; write one object, as in { \"rules\": [] }")
		root = &node{}
	}
	return document{root, t.err}
}

// check notes the first fault of syntax. uncomment is the fix for a comment.
func (t *jsonTree) check(uncomment string) {
	var syntax *json.SyntaxError
	if json.Valid(t.data) || !errors.As(json.Unmarshal(t.data, &struct{}{}), &syntax) {
		return
	}
	at := max(int(syntax.Offset)-1, 0)
	fix := syntaxFix(lineAround(t.data, at))
	switch c := t.data[at]; {
	case c == '/' || c == '#':
		fix = uncomment
	case (c == '}' || c == ']') && bytes.HasSuffix(bytes.TrimSpace(t.data[:at]), []byte(",")):
		fix = "remove the comma before it"
	case c == '\'':
		fix = `use double quotes (")`
	}
	t.fail(at, "is not valid JSON ("+syntax.Error()+"); "+fix)
}

// ReadJSON reads a file that a person wrote, as config is read, for a caller with
// a schema of its own. The text is valid JSON, or empty if the file is blank or absent.
func ReadJSON(path string) ([]byte, *Problem) {
	data, err := readText(path)
	if err != nil && !absent(err) {
		return nil, new(problemOf(path, err))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	t := jsonTree{builder: builder{data: data}}
	if t.check("remove the comment"); t.err != nil {
		return nil, &Problem{File: path, Line: t.err.line, Message: t.err.message}
	}
	return data, nil
}

// peek moves to the next thing of substance, and returns 0 at the end.
func (t *jsonTree) peek() byte {
	for ; t.at < len(t.text); t.at++ {
		switch c := t.text[t.at]; c {
		case ' ', '\t', '\n', ',', ':':
		case '/', '#':
			comment, _, _ := strings.Cut(t.text[t.at:], "\n")
			t.at += len(comment) - 1
		default:
			return c
		}
	}
	return 0
}

func (t *jsonTree) value(n *node, depth int) {
	switch c := t.peek(); {
	case c == 0:
		n.shape = aNull
	case depth > maxDepth:
		t.fail(t.at, tooDeep)
		t.at = len(t.text)
	case c == '{' || c == '[':
		t.container(n, c, depth)
	case c == '"':
		n.shape, n.text = aText, t.quoted()
	default:
		n.text = t.bare()
		switch {
		case n.text == "true" || n.text == "false":
			n.shape = aBool
		case strings.Trim(n.text, "-0123456789") == "":
			n.shape = anInteger
		case c == '-' || c >= '0' && c <= '9':
			n.shape = aFraction
		default:
			n.shape = aNull
		}
	}
}

func (t *jsonTree) container(n *node, open byte, depth int) {
	if open == '[' {
		n.shape = aList
	}
	t.at++
	for c := t.peek(); c != '}' && c != ']'; c = t.peek() {
		offset, key := t.at, ""
		switch {
		case c == 0:
			n.torn = true
			return
		case open == '{' && c == '"':
			key = t.quoted()
		case open == '{':
			key = t.bare()
		}
		t.value(t.add(n, key, offset), depth+1)
	}
	t.at++
}

func (t *jsonTree) quoted() string {
	start, escaped := t.at, false
	for t.at++; t.at < len(t.text) && t.text[t.at] != '"' && t.text[t.at] != '\n'; t.at++ {
		if t.text[t.at] == '\\' {
			escaped = true
			t.at++
		}
	}
	end := min(t.at, len(t.text))
	t.at = min(end+1, len(t.text))
	if escaped {
		var text string
		_ = json.Unmarshal(t.data[start:t.at], &text) // a bad escape has been reported
		return text
	}
	return t.text[start+1 : end]
}

// bare reads a number or a word. It always moves on.
func (t *jsonTree) bare() string {
	start := t.at
	t.at = len(t.text)
	if length := strings.IndexAny(t.text[start+1:], " \t\n,:]}"); length >= 0 {
		t.at = start + 1 + length
	}
	return t.text[start:t.at]
}
