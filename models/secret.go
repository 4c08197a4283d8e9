package models

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsSecretFile reports whether a file's name is that of a .env or key file, and not of a template.
func IsSecretFile(name string) bool {
	name = strings.ToLower(name)
	switch filepath.Ext(name) {
	case ".md", ".js", ".ts", ".mjs", ".go", ".py":
		return false
	case ".env", ".pem", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk":
	default:
		if !slices.Contains([]string{".env.", ".env-", ".env_"}, name[:min(len(name), 5)]) &&
			!slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".pgpass", ".dev.vars"}, name) {
			return false
		}
	}
	return !slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }), func(word string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public"}, word)
	})
}
