package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jig/engine/sys/store"
)

const (
	maxLoadedBytes = 8 << 20
	// maxImportDepth is the limit of the agents that follow imports.
	maxImportDepth = 5
)

// Loading is an agent that needs code of jig's inside it to clean what it loads
// by itself. Without that code, a prompt that would send a secret is refused.
type Loading interface {
	// Bare reports whether a hook's environment is of a session that was given that
	// code and has not loaded it. One that an earlier release set up was given none.
	Bare(home string, getenv func(string) string) bool
	// Loads tells what such a session would send with a Prompted report.
	Loads(report Report, home string, getenv func(string) string) Loaded
}

// Reloading is a Loading agent that reads instructions anew for each conversation, a subagent's too.
type Reloading interface {
	// Reloads returns, by path, the texts that a SessionBegan report has loaded, or that a BeforeCall report would.
	Reloads(report Report, getenv func(string) string) map[string]string
}

// Loaded is what an agent has read for its model.
type Loaded struct {
	// Files holds, by path, the texts that it keeps for the whole session.
	Files map[string]string
	// Named holds, by name, what it has read for this prompt alone. What a person typed is no part of it.
	Named map[string]string
	// Heard is set if the agent has put Files in the conversation already, where a restart would find them.
	Heard bool
	// Restart, if set, is a command line that starts the agent with jig's code.
	Restart string
}

// ReadInstructions returns the files that exist, with those that they import with @.
func ReadInstructions(home string, files []string) map[string]string {
	texts := map[string]string{}
	for range maxImportDepth + 1 {
		var imported []string
		for _, file := range files {
			if texts[file] != "" {
				continue
			}
			if text := ReadLoaded(file); text != "" {
				texts[file] = text
				imported = append(imported, Resolve(home, filepath.Dir(file), Mentions(text)...)...)
			}
		}
		files = imported
	}
	return texts
}

// AddSummaries adds the front matter of each skill in a folder, which is all that is sent of one until it is used.
func (l Loaded) AddSummaries(skills string) {
	for _, skill := range Entries(skills) {
		file := filepath.Join(skill, "SKILL.md")
		if front, _, closed := strings.Cut(ReadLoaded(file), "\n---"); closed && l.Files[file] == "" {
			l.Files[file] = front
		}
	}
}

// ReadLoaded returns a file's text, or nothing if an agent would not load it.
func ReadLoaded(file string) string { return string(store.ReadSmall(file, maxLoadedBytes)) }

// Mentions returns the paths that a text names with @, bare or in quotes, without any #lines.
func Mentions(text string) (paths []string) {
	for _, found := range regexp.MustCompile(`(?:^|\s)@(?:"([^"#]+)|([^\s#]+))`).FindAllStringSubmatch(text, -1) {
		path := found[1] + found[2]
		paths = append(paths, path)
		if trimmed := strings.TrimRight(path, ".,;:!?)"); trimmed != path {
			paths = append(paths, trimmed)
		}
	}
	return paths
}

// Resolve makes paths absolute, from a folder or from ~.
func Resolve(home, dir string, paths ...string) (resolved []string) {
	for _, path := range paths {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(home, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		resolved = append(resolved, path)
	}
	return resolved
}

// Entries returns the path of everything in a folder, if there is one.
func Entries(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
