package panels

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/models"
	"jig/views/ui"
)

// These bound what a result can cost the screen. A row's details have all of it.
const (
	maxRows    = 5000
	maxColumns = 24
	maxCell    = 400
)

type rows struct {
	columns []string
	widths  []int
	all     []row
	// left counts the rows past maxRows.
	left int
}

type row struct {
	// id finds the row again after a refresh. cells are clean.
	id    string
	cells []string
	data  json.RawMessage
}

func (r *rows) add(id string, data json.RawMessage, cells ...string) {
	if r.widths == nil {
		r.widths = make([]int, len(r.columns))
	}
	for i, cell := range cells {
		cells[i] = ui.Clean(head(cell, maxCell))
		r.widths[i] = max(r.widths[i], ui.Width(cells[i]))
	}
	r.all = append(r.all, row{id, cells, data})
}

// head returns a copy of the start of text, and shows if there was more.
func head(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// object is a JSON object that keeps its order, and its values as they were written.
type object struct {
	keys   []string
	values map[string]json.RawMessage
}

// objectOf takes valid JSON. What is no object has one field, "value".
func objectOf(data json.RawMessage) object {
	in := json.NewDecoder(bytes.NewReader(data))
	if first, _ := in.Token(); first != json.Delim('{') {
		return object{[]string{"value"}, map[string]json.RawMessage{"value": data}}
	}
	o := object{values: map[string]json.RawMessage{}}
	for in.More() {
		var value json.RawMessage
		token, _ := in.Token()
		if key, ok := token.(string); ok && in.Decode(&value) == nil {
			o.keys, o.values[key] = append(o.keys, key), value
		} else {
			break
		}
	}
	return o
}

// get returns a field, or nil. A dot leads into an object, unless it is part of a key.
func (o object) get(path string) json.RawMessage {
	first, rest, dotted := strings.Cut(path, ".")
	if value := o.values[path]; value != nil || !dotted || o.values[first] == nil {
		return value
	}
	return objectOf(o.values[first]).get(rest)
}

func (o object) fields() string { return cmp.Or(head(strings.Join(o.keys, ", "), 200), "no fields") }

// plain is a value as a person reads it.
func plain(value json.RawMessage) (text string) {
	if len(value) == 0 || json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // it is valid
	return compact.String()
}

func rowsOf(result models.ToolResult, view models.PanelView) (rows, error) {
	if result.JSON == nil {
		return rows{}, fmt.Errorf("a table needs JSON, and tool %s printed %q", view.Tool, head(result.Text, 200))
	}
	list, err := listIn(objectOf(result.JSON), view)
	if err != nil {
		return rows{}, err
	}
	r := rows{columns: view.Columns}
	in := json.NewDecoder(bytes.NewReader(list))
	_, _ = in.Token()
	for data := json.RawMessage(nil); in.More() && in.Decode(&data) == nil; data = nil {
		if len(r.all) == maxRows {
			r.left++
			continue
		}
		item := objectOf(data)
		if r.columns == nil {
			r.columns = append(item.keys, "")[:max(len(item.keys), 1)]
		}
		r.columns = r.columns[:min(len(r.columns), maxColumns)]
		cells := make([]string, len(r.columns))
		for i, column := range r.columns {
			cells[i] = plain(item.get(column))
		}
		r.add(cmp.Or(string(item.get("id")), cells[0]), data, cells...)
	}
	return r, nil
}

// listIn returns the list that a view names, or else the result's first.
func listIn(result object, view models.PanelView) (json.RawMessage, error) {
	isList := func(path string) bool { return bytes.HasPrefix(result.get(path), []byte("[")) }
	switch i := slices.IndexFunc(result.keys, isList); {
	case view.Rows == "" && i >= 0:
		return result.get(result.keys[i]), nil
	case view.Rows == "":
		return nil, fmt.Errorf(`tool %s printed no list, only %s; name one with "rows" in panel.json`, view.Tool, result.fields())
	case isList(view.Rows), string(result.get(view.Rows)) == "null":
		return result.get(view.Rows), nil
	}
	return nil, fmt.Errorf(`tool %s printed no list %q, but %s; correct "rows" in panel.json`, view.Tool, view.Rows, result.fields())
}

// fill puts a row's values in place of each {{field}} in the strings of args. A
// string that is nothing else becomes the value, with its type.
func fill(args, row json.RawMessage) (json.RawMessage, error) {
	var out []byte
	for {
		// In valid JSON, a quote that is in no string begins one.
		start := bytes.IndexByte(args, '"')
		if start < 0 {
			return append(out, args...), nil
		}
		var text string
		in := json.NewDecoder(bytes.NewReader(args[start:]))
		if err := in.Decode(&text); err != nil {
			return nil, err
		}
		end := start + int(in.InputOffset())
		value := args[start:end]
		if isKey := bytes.HasPrefix(bytes.TrimSpace(args[end:]), []byte(":")); !isKey && strings.Contains(text, "{{") {
			var err error
			if value, err = fillString(text, row); err != nil {
				return nil, err
			}
		}
		out, args = append(append(out, args[:start]...), value...), args[end:]
	}
}

func fillString(text string, row json.RawMessage) (json.RawMessage, error) {
	var filled strings.Builder
	for rest, fields := text, objectOf(row); ; {
		before, after, _ := strings.Cut(rest, "{{")
		name, after, closed := strings.Cut(after, "}}")
		if !closed {
			return json.Marshal(filled.String() + rest)
		}
		switch value := fields.get(strings.TrimSpace(name)); {
		case row == nil:
			return nil, errors.New("there is no row to take {{" + name + "}} from")
		case value == nil:
			return nil, fmt.Errorf("the row has no {{%s}}, but %s; correct the key's args in panel.json", name, fields.fields())
		case text == "{{"+name+"}}":
			return value, nil
		default:
			filled.WriteString(before + plain(value))
		}
		rest = after
	}
}
