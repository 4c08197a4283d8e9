// Package settings edits an agent's JSON settings while keeping the user's
// keys in their order and their values as they were written.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"jig/engine/sys/store"
)

// Object is a JSON object that remembers the order of its keys.
type Object []member

type member struct {
	key   string
	value json.RawMessage
}

// WithoutBOM drops the byte-order mark that some editors write.
func WithoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Parse reads a settings file. An empty one is an empty object.
func Parse(data []byte) (Object, error) {
	var o Object
	if data = bytes.TrimSpace(WithoutBOM(data)); len(data) == 0 {
		return o, nil
	}
	err := json.Unmarshal(data, &o)
	return o, err
}

// Bytes returns the object as an indented file.
func (o Object) Bytes() []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, store.Marshal(o), "", "  ") // its input is valid
	return append(out.Bytes(), '\n')
}

// Get decodes the value of key, and leaves into alone if there is none.
func (o Object) Get(key string, into any) error {
	if i := o.index(key); i >= 0 {
		return json.Unmarshal(o[i].value, into)
	}
	return nil
}

// Set replaces the value of key in its place, or adds it at the end.
func (o *Object) Set(key string, value any) {
	if i := o.index(key); i >= 0 {
		(*o)[i].value = store.Marshal(value)
		return
	}
	*o = append(*o, member{key, store.Marshal(value)})
}

// SetOrDelete sets key if keep is true, and removes it otherwise.
func (o *Object) SetOrDelete(key string, value any, keep bool) {
	if keep {
		o.Set(key, value)
		return
	}
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.key == key })
}

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errors.New("an object was expected")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		o.Set(key.(string), value)
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = slices.Concat(store.Marshal(m.key), []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}
