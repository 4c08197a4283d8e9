package sandbox

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// loginsInFolders are the files of a secret folder that hold its logins.
var loginsInFolders = []string{"credentials", "hosts.yml", "config.yml", "application_default_credentials.json"}

// SecretFiles returns the text of the project's .env and key files, of the hidden logins
// and of the agents' MCP secrets, whose values a result must not repeat. templates holds the text of
// the examples beside the .env files, whose values are no secret.
func (s Spec) SecretFiles(ctx context.Context, env []string) (texts, templates []string) {
	seen := disk{}
	s = s.resolved(seen)
	paths := append(s.secrets(env), s.startupFiles(seen, env)...)
	for _, dir := range s.Secret {
		if seen.find(dir).dir {
			paths = append(paths, below(dir, loginsInFolders...)...)
		}
	}
	for _, r := range registries {
		paths = append(paths, s.filesOf(r, env)...)
	}
	var examples []string
	for _, tree := range s.trees() {
		if within(s.Home, tree) { // no project, and too large to search
			continue
		}
		files, _ := s.quickSearch(ctx, tree)
		names := slices.DeleteFunc(slices.SortedFunc(maps.Keys(files), nearerTheTop), func(name string) bool { return files[name].Visible })
		for _, path := range below(tree, names[:min(len(names), maxProjectFiles)]...) {
			paths = append(paths, path)
			if strings.HasPrefix(filepath.Base(path), ".env") {
				examples = append(examples, below(filepath.Dir(path), ".env.example", ".env.sample", ".env.template", ".env.dist")...)
			}
		}
	}
	read := func(paths []string) (texts []string) {
		for _, path := range sortedSet(paths) {
			if text, ok := seen.read(path); ok {
				texts = append(texts, text)
			}
		}
		return sortedSet(texts)
	}
	texts = read(paths)
	for _, path := range s.serverFiles(env, s.trees()...) {
		if secrets := readServerFile(path).secrets; secrets != "" {
			texts = append(texts, secrets)
		}
	}
	return texts, read(examples)
}
