package mcp

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxMember is how much of a top-level member an envelope looks at.
const maxMember = 512

// envelope finds out, in constant memory, whom a line was for, so that one
// which cannot be passed on fails its request instead of leaving it to wait.
// The id may come last, after any amount of result.
type envelope struct {
	depth, deepest    int
	commas            int
	inString, escaped bool
	// key and value are the start of the top-level member being read.
	key, value []byte
	inValue    bool

	id                jsonrpc.ID
	request, response bool
}

func (e *envelope) scan(chunk []byte) {
	for _, c := range chunk {
		switch {
		case e.escaped:
			e.escaped = false
		case e.inString:
			e.escaped, e.inString = c == '\\', c != '"'
		case c == '"':
			e.inString = true
		case c == '{' || c == '[':
			e.depth++
			e.deepest = max(e.deepest, e.depth)
			continue
		case c == '}' || c == ']':
			if e.depth--; e.depth == 0 {
				e.endMember()
			}
			continue
		case c == ',':
			if e.commas++; e.depth == 1 {
				e.endMember()
			}
			continue
		case e.depth == 1 && c == ':':
			e.inValue = true
			continue
		}
		e.keep(c)
	}
}

func (e *envelope) keep(c byte) {
	switch {
	case e.depth != 1:
	case e.inValue && len(e.value) < maxMember:
		e.value = append(e.value, c)
	case !e.inValue && len(e.key) < maxMember:
		e.key = append(e.key, c)
	}
}

func (e *envelope) endMember() {
	var key string
	if e.inValue {
		_ = json.Unmarshal(e.key, &key)
	}
	switch key {
	case "id":
		e.id = idOf(e.value)
	case "method":
		e.request = true
	case "result", "error":
		e.response = true
	}
	e.key, e.value, e.inValue = e.key[:0], e.value[:0], false
}

func (e *envelope) bad(reason string) *badMessage {
	e.endMember()
	if !e.request && !e.response {
		return &badMessage{reason: reason}
	}
	return &badMessage{reason: reason, id: e.id, request: e.request}
}
