// Package schema holds the JSON Schema of jig's config files.
package schema

import _ "embed"

// Config is written by a test of package config, from what its decoder accepts.
//
//go:generate go test jig/config -run TestSchemaIsWhatTheDecoderAccepts -update-schema
//go:embed config.json
var Config []byte
