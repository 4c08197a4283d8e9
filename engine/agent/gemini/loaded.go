package gemini

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

const (
	defaultContextName = "GEMINI.md"
	maxContextBytes    = 8 << 20
	// maxImportDepth is Gemini's own limit.
	maxImportDepth = 5
)

// Loads implements agent.Loading. The instructions of a subfolder, and the body
// of a skill, are left out: they come in a call's result, which is cleaned.
func (Agent) Loads(report agent.Report, home string, getenv func(string) string) *agent.Loaded {
	if getenv(envScript) != "" {
		return nil
	}
	loaded := &agent.Loaded{Files: map[string]string{}}
	if script := installedPreload(home, getenv); getenv(envUserHome) == "" && fspath.Exists(script) {
		loaded.Restart = "NODE_OPTIONS=" + proc.Quote(requireOption(script)) + " " + name
	}
	user, project := userHome(home, getenv), report.Call.Cwd
	config, extensions := filepath.Join(user, configName), subfolders(filepath.Join(user, configName, extensionsName))

	names, folders := contextSettings(user, project)
	var files []string
	for _, folder := range append(folders, config) {
		files = append(files, resolveAll(folder, names)...)
	}
	for _, extension := range extensions {
		var manifest layer
		_ = readJSON(filepath.Join(extension, "gemini-extension.json"), &manifest.root) // without it, Gemini loads none of this
		files = append(files, resolveAll(extension, append(manifest.list("contextFileName"), defaultContextName))...)
	}
	if report.Transcript != "" { // which is in chats, beside the project's memory
		files = append(files, filepath.Join(report.Transcript, "..", "..", "memory", "MEMORY.md"))
	}
	readWithImports(loaded.Files, files)

	for _, parent := range slices.Concat(extensions, resolveAll(user, skillParents), resolveAll(project, skillParents)) {
		for _, skill := range subfolders(filepath.Join(parent, "skills")) {
			file := filepath.Join(skill, "SKILL.md")
			if front, _, closed := strings.Cut(string(store.ReadSmall(file, maxContextBytes)), "\n---"); closed && loaded.Files[file] == "" {
				loaded.Files[file] = front
			}
		}
	}
	return loaded
}

var skillParents = []string{configName, ".agents"}

// contextSettings returns the names of instruction files, and the folders of a project that may hold them.
func contextSettings(user, project string) (names, folders []string) {
	names, starts := []string{defaultContextName}, []string{project}
	for _, dir := range []string{user, project} {
		var given layer
		_ = readJSON(settingsFile(dir), &given.root) // Gemini does not start with one that is damaged
		names = append(names, given.list("context", "fileName")...)
		for _, included := range given.list("context", "includeDirectories") {
			if rest, inHome := strings.CutPrefix(included, "~/"); inHome {
				included = filepath.Join(user, rest)
			}
			starts = append(starts, resolveAll(project, []string{included})...)
		}
	}
	for _, start := range starts {
		folders = append(folders, upToRoot(start)...)
	}
	return names, folders
}

// upToRoot returns a folder with those above it in its repository, if it is in one.
func upToRoot(start string) (folders []string) {
	for dir := start; ; dir = filepath.Dir(dir) {
		folders = append(folders, dir)
		switch {
		case fspath.Exists(filepath.Join(dir, ".git")):
			return folders
		case dir == filepath.Dir(dir):
			return folders[:1]
		}
	}
}

// readWithImports reads files, and then those that they name with @.
func readWithImports(texts map[string]string, files []string) {
	mention := regexp.MustCompile(`(?:^|\s)@([./A-Za-z]\S*)`)
	for range maxImportDepth + 1 {
		var imported []string
		for _, file := range files {
			if texts[file] != "" {
				continue
			}
			text := string(store.ReadSmall(file, maxContextBytes))
			if text == "" {
				continue
			}
			texts[file] = text
			for _, found := range mention.FindAllStringSubmatch(text, -1) {
				imported = append(imported, resolveAll(filepath.Dir(file), found[1:])...)
			}
		}
		files = imported
	}
}

// resolveAll resolves paths against a folder.
func resolveAll(dir string, paths []string) (resolved []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		resolved = append(resolved, path)
	}
	return resolved
}

func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// list reads a setting that is a string or a list of them.
func (y layer) list(keys ...string) (values []string) {
	var one string
	if json.Unmarshal(y.value(keys...), &one) == nil {
		return []string{one}
	}
	_ = json.Unmarshal(y.value(keys...), &values) // anything else names nothing
	return values
}
