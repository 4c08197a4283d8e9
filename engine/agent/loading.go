package agent

// Loading is an agent that can send files to its model in a way that no reply
// changes. A prompt is then refused if it, or one of those files, holds a secret.
type Loading interface {
	// Loads tells what would go with a Prompted report. It is nil for a session in which jig cleans it all.
	Loads(report Report, home string, getenv func(string) string) *Loaded
}

// Loaded is what an agent has read for its model.
type Loaded struct {
	// Files holds the text of each, by its path.
	Files map[string]string
	// Restart, if set, is a command line that starts the agent so that jig cleans them.
	Restart string
}
