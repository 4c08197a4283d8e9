package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A table is read into a struct by the tags of its fields, `config:"KEY,HOW,user"`.
//
// HOW is a range such as 1-500, a choice such as light|dark, or a name in
// readers. Without one, text may not be blank and a struct is another table.
// user marks a key that a repository may not set.

// field is a struct's field that has such a tag.
type field struct {
	key, how string
	user     bool
	value    reflect.Value
}

// fieldsOf lists the tagged fields of the struct that into points to.
func fieldsOf(into any) (keys []string, fields map[string]field) {
	v := reflect.ValueOf(into).Elem()
	fields = map[string]field{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if tag, ok := f.Tag.Lookup("config"); ok {
			words := strings.Split(tag+",,", ",")
			keys, fields[words[0]] = append(keys, words[0]), field{words[0], words[1], words[2] == "user", v.FieldByIndex(f.Index)}
		}
	}
	return keys, fields
}

// structOf returns the keys of a struct but for those in without, and what reads one of them into it.
func (d *decoder) structOf(into any, without ...string) (keys []string, each func(key string, value *node)) {
	keys, fields := fieldsOf(into)
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(without, key) }), func(key string, n *node) {
		if f := fields[key]; f.user && d.repo {
			d.usersOnly(n)
		} else {
			d.set(f, n)
		}
	}
}

// fill reads a table into the struct that into points to, and reports whether all was well.
func (d *decoder) fill(table *node, into any, without ...string) bool {
	keys, each := d.structOf(into, without...)
	return d.table(table, keys, each)
}

func (d *decoder) set(f field, n *node) {
	var value any
	var least, most int
	switch kind := f.value.Kind(); {
	case kind == reflect.Int:
		_, _ = fmt.Sscanf(f.how, "%d-%d", &least, &most)
		value = d.within(n, least, most)
	case strings.Contains(f.how, "|"):
		value = d.oneOf(n, strings.Split(f.how, "|")...)
	case strings.HasPrefix(f.how, "in:"):
		value = d.declared(f.how[len("in:"):], d.word(n), n)
	case f.how != "":
		value = reflect.ValueOf(d.reader(f.how)).Call([]reflect.Value{reflect.ValueOf(n)})[0].Interface()
	case kind == reflect.String:
		value = d.word(n)
	case kind == reflect.Bool:
		value = d.flag(n)
	case kind == reflect.Slice:
		value = d.list(n)
	default:
		d.fill(n, f.value.Addr().Interface())
		return
	}
	f.value.Set(reflect.ValueOf(value).Convert(f.value.Type()))
}

// reader returns a method that takes a node and returns its value.
func (d *decoder) reader(name string) any {
	if d.readers == nil {
		d.readers = map[string]any{
			"text": d.text, "phrase": d.phrase, "lower": d.lower, "scalar": d.scalar, "label": d.label, "line": d.line, "hint": d.hint,
			"pattern": d.pattern, "score": d.score, "address": d.address, "host": d.hostPort, "reference": d.reference,
			"folder": d.folder, "subfolder": d.subfolder, "secret-folder": d.secretFolder, "revision": d.revision, "copies": d.copies,
			"agents": d.agents, "variables": d.variables, "exec": d.exec, "webhook": d.webhook, "events": d.events, "command": d.command,
			"backends": d.backends, "disabled": d.disabled, "secret-commands": d.secretCommands, "destination": d.destination,
			// Only in a manifest.
			"answered": d.answered, "credential": d.credential, "credentials": d.credentials, "location": d.location, "auth": d.auth,
			"seconds": d.seconds, "names": d.names, "schema": d.schema, "instruction": d.instruction, "conditions": d.conditions,
			"templated": d.templated, "templates": d.templates, "effects": d.effects, "ask": d.ask, "request": d.request, "body": d.body,
		}
	}
	return d.readers[name]
}
