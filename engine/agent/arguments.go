package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Arguments reads a tool's input by exact key. Decoding into a struct would
// match keys in any case, and so could judge another value than the tool gets.
type Arguments struct {
	fields map[string]json.RawMessage
	// Err is set once an argument has had the wrong type.
	Err error
}

// ReadArguments checks that a call names a tool and gives it an object.
func ReadArguments(tool string, input json.RawMessage) (*Arguments, error) {
	var a Arguments
	if tool == "" || json.Unmarshal(input, &a.fields) != nil || a.fields == nil {
		return nil, errors.New("the payload needs a tool_name, and an object as its tool_input")
	}
	return &a, nil
}

// Has reports whether the argument was given.
func (a *Arguments) Has(key string) bool { return a.fields[key] != nil }

// Read decodes an argument, and leaves into alone if it was not given.
func (a *Arguments) Read(key string, into any) {
	if raw, ok := a.fields[key]; ok && json.Unmarshal(raw, into) != nil {
		a.Err = fmt.Errorf("the argument %s has the wrong type", key)
	}
}

// Text reads a string.
func (a *Arguments) Text(key string) (value string) {
	a.Read(key, &value)
	return value
}

// Each reads a list of objects.
func (a *Arguments) Each(key string, read func(*Arguments)) {
	var list []map[string]json.RawMessage
	a.Read(key, &list)
	for _, fields := range list {
		one := Arguments{fields: fields}
		read(&one)
		a.Err = cmp.Or(a.Err, one.Err)
	}
}

// ToolNames lists, for each name that rules use, an agent's own tools of that kind.
type ToolNames map[string][]string

// Shared returns the name that rules use for a tool. One that is not listed
// keeps its own name, and the gate treats it as unknown.
func (names ToolNames) Shared(tool string) (shared string, known bool) {
	for shared, tools := range names {
		if slices.Contains(tools, tool) {
			return shared, true
		}
	}
	return tool, false
}
