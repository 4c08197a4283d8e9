package store

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Line returns what json.Marshal would, and a newline. No two fields of a
// struct and those that it embeds may share a name.
//
// A hook writes four types once each, and json.Marshal would spend a twentieth
// of its CPU preparing to write them many times. So Line does the plain parts
// itself, and leaves all others to json.Marshal.
func Line(value any) ([]byte, error) {
	w := lineWriter{text: make([]byte, 0, 512)}
	w.value(reflect.ValueOf(&value).Elem())
	return append(w.text, '\n'), w.err
}

type lineWriter struct {
	text []byte
	err  error
}

func (w *lineWriter) value(v reflect.Value) {
	for (v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer) && !v.IsNil() {
		v = v.Elem()
	}
	value := v.Interface()
	if v.CanAddr() {
		value = v.Addr().Interface()
	}
	switch value := value.(type) {
	case time.Time:
		w.add(value.MarshalJSON())
	case json.Marshaler, encoding.TextMarshaler, json.Number, *json.Number:
		w.add(json.Marshal(value))
	default:
		if before := len(w.text); !w.plain(v) {
			w.text = w.text[:before]
			w.add(json.Marshal(value))
		}
	}
}

func (w *lineWriter) add(text []byte, err error) {
	if w.text = append(w.text, text...); w.err == nil {
		w.err = err
	}
}

func (w *lineWriter) plain(v reflect.Value) bool {
	switch {
	case v.CanInt():
		w.text = strconv.AppendInt(w.text, v.Int(), 10)
	case v.Kind() == reflect.String && !strings.ContainsFunc(v.String(), mayNeedEscape):
		w.text = append(append(append(w.text, '"'), v.String()...), '"')
	case v.Kind() == reflect.Struct:
		w.text = append(w.text, '{')
		if !w.fields(v) {
			return false
		}
		w.text = append(w.text, '}')
	default:
		return false
	}
	return true
}

func mayNeedEscape(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }

// fields reports false for a struct whose tags say more than a name and omitempty.
func (w *lineWriter) fields(v reflect.Value) bool {
	for field, value := range v.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case !field.IsExported():
			return false
		case field.Anonymous && field.Tag == "":
			if value = reflect.Indirect(value); value.IsValid() && (value.Kind() != reflect.Struct || !w.fields(value)) {
				return false
			}
		case name == "" || name == "-" || option != "" && option != "omitempty":
			return false
		case option == "" || !empty(value):
			if w.text[len(w.text)-1] != '{' {
				w.text = append(w.text, ',')
			}
			w.text = append(append(append(w.text, '"'), name...), '"', ':')
			w.value(value)
		}
	}
	return true
}

func empty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		return false
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}
