package agent

import "regexp"

// Saving is an agent that puts parts of an MCP result in files before any hook
// runs, and names them to its model.
type Saving interface {
	// Saved matches the path of such a file, and of no other.
	Saved(home string, getenv func(string) string) *regexp.Regexp
}
