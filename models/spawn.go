package models

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Origin is what is fixed about a worker when it is spawned.
type Origin struct {
	Name     string `json:"name"`
	Repo     Repo   `json:"repo"`
	Branch   string `json:"branch"`
	Worktree string `json:"worktree"`
	Base     string `json:"base"`
	// Agent names an adapter. It is empty for a worker that runs Command.
	Agent   string   `json:"agent,omitempty"`
	Command []string `json:"command,omitempty"`
	Task    string   `json:"task,omitempty"`
	// Issue is the key of the issue that the task came from, and IssueURL its address.
	Issue    string `json:"issue,omitempty"`
	IssueURL string `json:"issueUrl,omitempty"`
	// Model is the one that was asked for. It is empty for the agent's default.
	Model string `json:"model,omitempty"`
	// Plan is set if the agent starts in plan mode. AgentArgs are more flags for it.
	Plan      bool     `json:"plan,omitempty"`
	AgentArgs []string `json:"agentArgs,omitempty"`
	// Port is the first of the worker's ten ports, or 0 if it has none.
	Port int `json:"port,omitempty"`
}

// Spawn asks for a new worker. Empty fields take their defaults.
type Spawn struct {
	Name, Agent, Task, Base string
	Command                 []string
	// Model and Plan replace the agent's defaults in the config, and AgentArgs add to its flags there.
	Model     string
	Plan      *bool
	AgentArgs []string
	// Issue, if set, gives the task, which Task then adds to, and a default name.
	Issue *Issue
	// Dir is a folder inside the repository; the default is where jig started.
	Dir string
	// Auto is set if no person asked for it, so it does not track the repository.
	Auto bool
}

// SuggestName makes a worker's name of an issue's key, if there is one, and the
// first telling words of a text.
func SuggestName(key, text string) string {
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s[:min(len(s), 200)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	own := split(key)
	words := slices.DeleteFunc(split(text), func(word string) bool {
		return slices.Contains(strings.Fields("a an the to of in on for and please"), word) || slices.Contains(own, word)
	})
	name := []rune(cmp.Or(strings.Join(append(own, words[:min(len(words), 3)]...), "-"), "worker"))
	return strings.TrimRight(string(name[:min(len(name), 48)]), "-")
}
