package cli

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"jig/assets/schema"
)

func TestTheSettingsReferenceIsCurrent(t *testing.T) {
	var root jsonschema.Schema
	if err := root.UnmarshalJSON(schema.Config); err != nil {
		t.Fatal(err)
	}
	var text string
	for _, name := range slices.Sorted(maps.Keys(root.Properties)) {
		section := root.Properties[name]
		if section.Description == "" { // another spelling, or $schema
			continue
		}
		text += "\n## " + name + "\n\n" + regexp.MustCompile(` \(jig docs (\w+)\)`).ReplaceAllString(section.Description, ". See [$1]($1.md).") + "\n"
		if name != "keys" {
			text += head("Key", "Value", "Default", "In a repository", "") + settingRows(name, section, false)
		}
	}
	generated(t, "settings", text)
}

func settingRows(path string, s *jsonschema.Schema, required bool) (rows string) {
	switch {
	case s.Ref != "":
		return ""
	case s.Properties != nil:
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			rows += settingRows(path+"."+key, s.Properties[key], slices.Contains(s.Required, key))
		}
		return rows
	case s.Type == "object":
		return settingRows(path+".NAME", s.AdditionalProperties, false)
	case s.Items != nil && s.Items.Type == "object":
		return settingRows(path+"[]", s.Items, false)
	}
	fallback, about := "", s.Description
	if required {
		fallback = "required"
	} else if s.Default != nil {
		fallback = code(strings.Trim(string(s.Default), `"`))
	}
	if strings.Contains(about, "(jig docs ") { // the section is this one value
		about = ""
	}
	return row(code(path), valueOf(s), fallback, s.Comment, about)
}

func valueOf(s *jsonschema.Schema) string {
	switch {
	case s.Enum != nil:
		return code(strings.Fields(strings.Trim(fmt.Sprint(s.Enum), "[]"))...)
	case s.Maximum != nil:
		return fmt.Sprintf("%.0f to %.0f", *s.Minimum, *s.Maximum)
	case s.MaxLength != nil:
		return fmt.Sprintf("text, up to %d characters", *s.MaxLength)
	case s.Items != nil && s.Types != nil:
		return "text, or a list of it"
	case s.Items != nil:
		return "list of " + valueOf(s.Items)
	}
	return cmp.Or(map[string]string{"string": "text", "boolean": code("true", "false")}[s.Type], "text, a number, "+code("true", "false"))
}
