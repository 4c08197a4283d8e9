// Package rawjson reads and changes valid JSON where it lies. A decoded tree
// would take up to a hundred times the memory, and lose the order of keys and
// the digits of large numbers. encoding/json's Decoder is no way out: it copies
// each string twice, and allocates for each token.
package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
)

// Value is one valid JSON value with no space around it, or nil for none.
// Values share their bytes, so nothing may write to one.
type Value []byte

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return json.RawMessage(v).MarshalJSON() }

// UnmarshalJSON keeps a part of json.Unmarshal's input, where a json.RawMessage
// would copy it. It is not for a json.Decoder, which reuses its buffer.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = data[:len(data):len(data)]
	return nil
}

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) > 0 && v[0] == '"' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return len(v) > 0 && v[0] == '[' }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return string(v) == "true" }

// IsNull reports whether v is null, or none.
func (v Value) IsNull() bool { return v == nil || string(v) == "null" }

// Tokens yields each bracket, colon, string and literal with its offset. Unlike
// a descent through Members, it reads each byte once however deep the value is.
func (v Value) Tokens() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i, end := 0, 0; i < len(v); i = end {
			switch end = i + 1; v[i] {
			case ',', ' ', '\t', '\r', '\n':
				continue
			case '{', '}', '[', ']', ':':
			case '"':
				end = stringEnd(v, i)
			default:
				end = literalEnd(v, i)
			}
			if !yield(i, v[i:end:end]) {
				return
			}
		}
	}
}

func stringEnd(v Value, i int) int {
	for i++; v[i] != '"'; i++ {
		if v[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func literalEnd(v Value, i int) int {
	for i < len(v) && v[i] > ' ' && v[i] != ',' && v[i] != ']' && v[i] != '}' {
		i++
	}
	return i
}

// Cut splits off the next value inside an object or array. It is empty at the end.
func Cut(inside []byte) (value, rest Value) {
	inside = bytes.TrimLeft(inside, " \t\r\n,:")
	depth := 0
	for i, token := range Value(inside).Tokens() {
		switch token[0] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if end := i + len(token); depth == 0 {
			return inside[:end:end], inside[end:]
		} else if depth < 0 {
			break
		}
	}
	return nil, nil
}

// Members yields an object's keys and values, or an array's values with no key.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if !v.IsObject() && !v.IsArray() {
			return
		}
		for rest := v[1:]; ; {
			var key, value Value
			if v.IsObject() {
				key, rest = Cut(rest)
			}
			if value, rest = Cut(rest); len(value) == 0 || !yield(key, value) {
				return
			}
		}
	}
}

// Get follows keys. Where one is repeated the last counts, as in every agent.
func (v Value) Get(path ...string) Value {
	for _, name := range path {
		if !v.IsObject() {
			return nil
		}
		var found Value
		for key, value := range v.Members() {
			if key.Text() == name {
				found = value
			}
		}
		v = found
	}
	return v
}
