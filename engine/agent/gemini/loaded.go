package gemini

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

const defaultContextName = "GEMINI.md"

// Bare implements agent.Loading.
func (Agent) Bare(home string, getenv func(string) string) bool {
	state := getenv(envScript)
	return state == scriptGiven || state == "" && getenv(envUserHome) == "" && fspath.Exists(installedPreload(home, getenv))
}

// Loads implements agent.Loading. The instructions of a subfolder, and the body
// of a skill, are left out: they come in a call's result, which is cleaned.
func (Agent) Loads(report agent.Report, home string, getenv func(string) string) agent.Loaded {
	user, project := userHome(home, getenv), report.Call.Cwd
	extensions := agent.Entries(filepath.Join(user, configName, extensionsName))
	files := contextFiles(user, project)
	for _, extension := range extensions {
		var manifest layer
		_ = readJSON(filepath.Join(extension, "gemini-extension.json"), &manifest.root) // without one, Gemini loads none of it
		files = append(files, agent.Resolve(user, extension, append(manifest.list("contextFileName"), defaultContextName)...)...)
	}
	if report.Transcript != "" { // which is in the folder chats, beside the project's memory
		files = append(files, filepath.Join(report.Transcript, "..", "..", "memory", "MEMORY.md"))
	}

	loaded := agent.Loaded{Files: agent.ReadInstructions(user, files), Named: inlined(report)}
	for _, parent := range append(extensions, agent.Resolve(user, project, configName, ".agents", "~/"+configName, "~/.agents")...) {
		loaded.AddSummaries(filepath.Join(parent, "skills"))
	}
	if getenv(envUserHome) == "" {
		loaded.Restart = "NODE_OPTIONS=" + proc.Quote(requireOption(installedPreload(home, getenv))) + " " + name
	}
	return loaded
}

// inlined returns what Gemini has put into a prompt: each file that it names, or all that a command stands for.
func inlined(report agent.Report) map[string]string {
	if typed := lastTyped(report); strings.HasPrefix(typed, "/") && !strings.HasPrefix(report.Prompt, typed) {
		return map[string]string{strings.Fields(typed)[0]: report.Prompt}
	}
	_, files, _ := strings.Cut(report.Prompt, "\n--- Content from referenced files ---")
	heading := regexp.MustCompile(`\nContent from @(.+):\n`)
	texts, names := heading.Split(files, -1), heading.FindAllStringSubmatch(files, -1)
	named := map[string]string{"@": texts[0]}
	for i, found := range names {
		named[found[1]] += texts[i+1]
	}
	return named
}

// lastTyped reads Gemini's history of what was entered at its prompt. A headless session has none.
func lastTyped(report agent.Report) (typed string) {
	var history []struct{ SessionID, Message string }
	_ = json.Unmarshal([]byte(agent.ReadLoaded(filepath.Join(report.Transcript, "..", "..", "logs.json"))), &history)
	for _, entry := range history {
		if entry.SessionID == report.Session {
			typed = entry.Message
		}
	}
	return typed
}

// contextFiles returns where the user's and the project's instructions may be.
func contextFiles(user, project string) (files []string) {
	names, folders := []string{defaultContextName}, append(upToRoot(project), filepath.Join(user, configName))
	for _, dir := range []string{user, project} {
		var given layer
		_ = readJSON(settingsFile(dir), &given.root) // Gemini does not start with one that is damaged
		names = append(names, given.list("context", "fileName")...)
		for _, included := range agent.Resolve(user, project, given.list("context", "includeDirectories")...) {
			folders = append(folders, upToRoot(included)...)
		}
	}
	for _, folder := range folders {
		files = append(files, agent.Resolve(user, folder, names...)...)
	}
	return files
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

// list reads a setting that is a string or a list of them.
func (y layer) list(keys ...string) (values []string) {
	var one string
	if json.Unmarshal(y.value(keys...), &one) == nil {
		return []string{one}
	}
	_ = json.Unmarshal(y.value(keys...), &values) // anything else names nothing
	return values
}
