package gate

import (
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
)

// credentials asks before a project's own secrets are read into a conversation.
func (s *site) credentials(t touch) concern {
	if t.Access != shell.Reads {
		return concern{}
	}
	for _, name := range t.names {
		if holdsCredentials(name) || t.globs && s.globsCredentials(name) {
			if t.Computed {
				name = t.Path
			}
			return asks("reads " + s.short(name) + ", which may hold credentials")
		}
	}
	return concern{}
}

// globsCredentials tries a glob on the usual names. A bare * is not after them.
func (s *site) globsCredentials(pattern string) bool {
	dir, word := path.Split(pattern)
	aimed := strings.HasPrefix(word, ".e") || strings.HasPrefix(word, "id_")
	return strings.Trim(word, "*") != "" && slices.ContainsFunc(
		[]string{".env", ".env.local", ".env.development", ".env.production", "id_rsa", "id_ed25519"},
		func(name string) bool { return expandsTo(word, name) && (aimed || !s.missing(dir+name)) },
	)
}

func holdsCredentials(name string) bool {
	base := strings.ToLower(path.Base(name))
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	has := func(some ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	if has("example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "pub", "public") {
		return false
	}
	switch path.Ext(base) {
	case ".env", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk":
		return true
	case ".pem":
		return has("key", "privkey", "private") || !has("cert", "certs", "certificate", "crt", "chain", "fullchain", "ca", "cacert", "csr")
	case ".md", ".js", ".ts", ".mjs", ".go", ".py":
		return false
	}
	switch base {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".pgpass", ".dev.vars":
		return true
	}
	return strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-") || strings.HasPrefix(base, ".env_") ||
		name == "/etc/shadow" || base == "environ" && strings.HasPrefix(name, "/proc/")
}
