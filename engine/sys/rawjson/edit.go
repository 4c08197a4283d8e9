package rawjson

import (
	"bytes"
	"slices"
)

// Edit passes each member of an object or array through change, which drops one
// by returning nil. Any other value is returned as it is, and so is one in which
// nothing changed.
func (v Value) Edit(change func(key string, value Value) Value) Value {
	var out Value
	same := 0
	for key, old := range v.Members() {
		value := change(key.Text(), old)
		if out == nil && bytes.Equal(value, old) {
			same++
			continue
		}
		if out == nil {
			out = v.open(same, len(v)-len(old)+len(value))
		}
		if value != nil {
			out = out.add(key, value)
		}
	}
	if out == nil {
		return v
	}
	return append(out, v[len(v)-1])
}

// open copies the first n members, with room for size bytes.
func (v Value) open(n, size int) Value {
	out := append(make(Value, 0, size), v[0])
	for key, value := range v.Members() {
		if n--; n < 0 {
			break
		}
		out = out.add(key, value)
	}
	return out
}

// add appends a member to an object or array that is still open.
func (v Value) add(key, value Value) Value {
	if len(v) > 1 {
		v = append(v, ',')
	}
	if key != nil {
		v = append(append(v, key...), ':')
	}
	return append(v, value...)
}

// With returns an object with a key set, or without it if value is nil.
func (v Value) With(name string, value Value) Value {
	if !v.IsObject() {
		v = Value("{}")
	}
	v = v.At(name, func(Value) Value { return nil })
	if value == nil {
		return v
	}
	comma := Value(",")
	if first, _ := Cut(v[1:]); first == nil {
		comma = nil
	}
	return slices.Concat(v[:len(v)-1], comma, Quote(name), Value(":"), value, Value("}"))
}

// At passes the values of one key through change.
func (v Value) At(name string, change func(Value) Value) Value {
	return v.Edit(func(key string, value Value) Value {
		if key == name {
			return change(value)
		}
		return value
	})
}

// Join returns one array with the members of all the lists.
func Join(lists ...Value) Value {
	all := Value("[")
	for _, list := range lists {
		for _, item := range list.Members() {
			all = all.add(nil, item)
		}
	}
	return append(all, ']')
}

// Patch replaces strings and numbers in a value, from first to last. It copies
// nothing until the first, and keeps every other byte.
type Patch struct {
	Of   Value
	out  Value
	done int
}

// Replace puts text, as a string, in place of the token at an offset.
func (p *Patch) Replace(at int, token Value, text string) {
	if p.out == nil {
		p.out = make(Value, 0, len(p.Of)+len(p.Of)/16)
	}
	p.out, p.done = appendQuoted(append(p.out, p.Of[p.done:at]...), text), at+len(token)
}

// Value ends the patch, and returns what it has made.
func (p *Patch) Value() Value {
	if p.out == nil {
		return p.Of
	}
	return append(p.out, p.Of[p.done:]...)
}
