package gate

import (
	"path"
	"slices"
	"strings"

	"jig/engine/guard/shell"
	"jig/models"
)

// credentials asks before a project's own secrets are read into a conversation.
func (s *fileSystem) credentials(sub *subject, t touch) concern {
	if t.Access != shell.Reads || s.loadsOwnEnv(sub, t) {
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

// loadsOwnEnv reports whether a worker only sources a file of its own worktree, as any of its programs may.
func (s *fileSystem) loadsOwnEnv(sub *subject, t touch) bool {
	sources := sub.tool == models.ToolBash && len(sub.Argv) == 2 && (sub.Argv[0] == "source" || sub.Argv[0] == ".")
	return sources && strings.Contains(path.Base(t.Path), ".env") && !t.Computed && !t.globs &&
		s.at.Checkpointed && s.root() != s.checkout() && s.inWorktree(t.reals[0])
}

// globsCredentials reports whether a glob matches one of the usual credential files. A bare * does not count.
func (s *fileSystem) globsCredentials(pattern string) bool {
	dir, word := path.Split(pattern)
	aimed := strings.HasPrefix(word, ".e") || strings.HasPrefix(word, "id_")
	return strings.Trim(word, "*") != "" && slices.ContainsFunc(
		[]string{".env", ".env.local", ".env.development", ".env.production", "id_rsa", "id_ed25519"},
		func(name string) bool { return expandsTo(word, name) && (aimed || !s.missing(dir+name)) },
	)
}

// holdsCredentials adds two of the system's files to models.IsSecretFile, and leaves out certificates.
func holdsCredentials(name string) bool {
	base := strings.ToLower(path.Base(name))
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	certificate := path.Ext(base) == ".pem" && !hasAny(words, "key privkey private") &&
		hasAny(words, "cert certs certificate crt chain fullchain ca cacert csr")
	return models.IsSecretFile(base) && !certificate || name == "/etc/shadow" || base == "environ" && strings.HasPrefix(name, "/proc/")
}
