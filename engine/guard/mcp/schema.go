package mcp

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// fits reports whether clients will accept cleaned structured content under a
// tool's output schema. When in doubt, they will not.
func fits(schema, clean, original raw) bool {
	was := map[string]bool{}
	eachString(original, func(text string) { was[text] = true })
	var changed []string
	eachString(clean, func(text string) {
		if !was[text] {
			was[text], changed = true, append(changed, text)
		}
	})
	if len(changed) > 0 {
		schema = withoutFormats(schema, raw(nil).With("enum", encode(changed)))
	}
	var (
		parsed   jsonschema.Schema
		instance any
	)
	if json.Unmarshal(schema, &parsed) != nil || json.Unmarshal(clean, &instance) != nil {
		return false
	}
	resolved, err := parsed.Resolve(nil)
	return err == nil && resolved.Validate(instance) == nil
}

// withoutFormats has each format rule the changed strings out. The validator
// here ignores formats, and those in clients do not: email#1a2b3c is no email.
func withoutFormats(schema, changed raw) raw {
	schema = schema.Edit(func(_ string, value raw) raw { return withoutFormats(value, changed) })
	if schema.Get("format").IsString() {
		return schema.With("not", changed)
	}
	return schema
}

func eachString(value raw, visit func(string)) {
	if value.IsString() {
		visit(value.Text())
	}
	for _, member := range value.Members() {
		eachString(member, visit)
	}
}
