package template

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// scope is what names mean inside a section.
type scope struct {
	outer   *scope
	value   any
	aliases []string
	place   *place // set for an item of a list
}

type place struct {
	index int
	last  bool
	key   any // nil in a list
}

// find returns the value of a path, or nil. A name that a scope lacks is looked
// for further out.
func (s *scope) find(path string) any {
	path, data := strings.CutPrefix(path, "@")
	names, up := split(path)
	switch {
	case len(names) == 0:
	case data && names[0] == "root":
		for names, up = names[1:], 0; s.outer != nil; {
			s = s.outer
		}
	case data:
		return s.position(names[0], up)
	case up == 0 && s.alias(names[0]) != nil:
		return follow(s.alias(names[0]), names[1:])
	}
	for ; s != nil; s, up = s.outer, up-1 {
		if up <= 0 && isList(s.value) {
			var all []any
			for _, item := range items(s.value) {
				if value := follow(item.value, names); value != nil {
					all = append(all, value)
				}
			}
			return all
		}
		if up <= 0 && (len(names) == 0 || field(s.value, names[0]) != nil) {
			return follow(s.value, names)
		}
	}
	return nil
}

// split returns a path's names, and how many scopes it goes up first.
func split(path string) (names []string, up int) {
	for path != "" {
		end := strings.IndexAny(path+".", "./")
		switch length := quoted(path); {
		case length > 0:
			names, end = append(names, path[1:length-1]), length
		case strings.HasPrefix(path, ".."):
			up, end = up+1, 2
		case end > 0 && path[:end] != "this":
			names = append(names, path[:end])
		}
		path = path[min(end+1, len(path)):]
	}
	return names, up
}

func (s *scope) alias(name string) any {
	for ; s != nil; s = s.outer {
		switch i := slices.Index(s.aliases, name); {
		case i == 0:
			return s.value
		case i == 1 && s.place != nil && s.place.key != nil:
			return s.place.key
		case i == 1 && s.place != nil:
			return s.place.index
		}
	}
	return nil
}

func (s *scope) position(name string, up int) any {
	for ; s != nil; s = s.outer {
		if s.place == nil {
			continue
		}
		if up--; up < 0 {
			return map[string]any{"index": s.place.index, "first": s.place.index == 0, "last": s.place.last, "key": s.place.key}[name]
		}
	}
	return nil
}

func follow(value any, names []string) any {
	for _, name := range names {
		value = field(value, name)
	}
	return value
}

// field finds a list's item by number, a map's by key, and a struct's by its
// handlebars tag or its name, which may start in lower case.
func field(value any, name string) any {
	isStruct := reflect.ValueOf(value).Kind() == reflect.Struct
	for i, item := range items(value) {
		key := show(item.key)
		switch {
		case item.key == nil && name == strconv.Itoa(i), key != "" && name == key,
			isStruct && (name == strings.ToLower(key[:1])+key[1:] || name != "" && name == item.tag):
			return item.value
		}
	}
	return nil
}

type item struct {
	key, value any
	tag        string
}

func items(value any) (all []item) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			all = append(all, item{value: v.Index(i).Interface()})
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			all = append(all, item{key: key.Interface(), value: v.MapIndex(key).Interface()})
		}
		slices.SortFunc(all, func(a, b item) int { return strings.Compare(show(a.key), show(b.key)) })
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() {
				all = append(all, item{f.Name, v.Field(i).Interface(), f.Tag.Get("handlebars")})
			}
		}
	}
	return all
}

func isList(value any) bool { return reflect.ValueOf(value).Kind() == reflect.Slice }

func truthy(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return false
	case reflect.Slice, reflect.Map:
		return v.Len() > 0
	default:
		return v.Kind() == reflect.Struct || !v.IsZero()
	}
}

func show(value any) string {
	if value == nil {
		return ""
	}
	if !isList(value) {
		return fmt.Sprint(value)
	}
	var text strings.Builder
	for _, item := range items(value) {
		text.WriteString(show(item.value))
	}
	return text.String()
}
