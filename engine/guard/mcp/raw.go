package mcp

import (
	"bytes"
	"encoding/json"
	"iter"

	"jig/engine/sys/store"
)

// raw is one valid JSON value with no space around it, or nil for none. It is
// read and changed in place of a decoded tree, which would take many times the
// memory, and lose the order of keys and the digits of large numbers.
type raw []byte

func encode(value any) raw { return store.Marshal(value) }

// MarshalJSON implements json.Marshaler.
func (r raw) MarshalJSON() ([]byte, error) { return json.RawMessage(r).MarshalJSON() }

func (r raw) isString() bool { return len(r) > 0 && r[0] == '"' }
func (r raw) isObject() bool { return len(r) > 0 && r[0] == '{' }
func (r raw) isArray() bool  { return len(r) > 0 && r[0] == '[' }
func (r raw) isTrue() bool   { return string(r) == "true" }

// text returns a string's content, and nothing for any other value.
func (r raw) text() (text string) {
	switch {
	case !r.isString():
	case bytes.IndexByte(r, '\\') < 0:
		text = string(r[1 : len(r)-1])
	default:
		_ = json.Unmarshal(r, &text)
	}
	return text
}

// members yields an object's keys and values, or an array's values with no key.
func (r raw) members() iter.Seq2[raw, raw] {
	return func(yield func(key, value raw) bool) {
		if !r.isObject() && !r.isArray() {
			return
		}
		for rest := r[1:]; ; {
			var key, value raw
			if r.isObject() {
				key, rest = cut(rest)
			}
			if value, rest = cut(rest); len(value) == 0 || !yield(key, value) {
				return
			}
		}
	}
}

// cut splits off the next value inside an object or array. It is empty at the end.
func cut(inside []byte) (value, rest raw) {
	inside = bytes.TrimLeft(inside, " \t\r\n,:")
	depth := 0
	for i := 0; i < len(inside); i++ {
		switch inside[i] {
		case '"':
			for i++; inside[i] != '"'; i++ {
				if inside[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return inside[:i:i], inside[i:]
			}
			if inside[i] == '}' || inside[i] == ']' {
				depth--
			}
		}
	}
	return nil, nil
}

// get follows keys. Where one is repeated the last counts, as in every client.
func (r raw) get(path ...string) raw {
	for _, name := range path {
		var found raw
		for key, value := range r.members() {
			if key != nil && key.text() == name {
				found = value
			}
		}
		r = found
	}
	return r
}

// edit passes each member of an object or array through change, which drops
// one by returning nil. Any other value is returned as it is.
func (r raw) edit(change func(key string, value raw) raw) raw {
	if !r.isObject() && !r.isArray() {
		return r
	}
	out := raw{r[0]}
	for key, value := range r.members() {
		if value = change(key.text(), value); value != nil {
			out = out.add(key, value)
		}
	}
	return append(out, r[len(r)-1])
}

// with returns an object with a key set, or without it if value is nil.
func (r raw) with(name string, value raw) raw {
	if !r.isObject() {
		r = raw("{}")
	}
	out := r.edit(func(key string, old raw) raw {
		if key == name {
			return nil
		}
		return old
	})
	if value == nil {
		return out
	}
	return append(out[:len(out)-1].add(encode(name), value), '}')
}

// at passes the values of one key through change.
func (r raw) at(name string, change func(raw) raw) raw {
	return r.edit(func(key string, value raw) raw {
		if key == name {
			return change(value)
		}
		return value
	})
}

// add appends a member to an object or array that is still open.
func (r raw) add(key, value raw) raw {
	if len(r) > 1 {
		r = append(r, ',')
	}
	if key != nil {
		r = append(append(r, key...), ':')
	}
	return append(r, value...)
}
