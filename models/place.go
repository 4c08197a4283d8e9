package models

// Place is where in a worker a person can go.
type Place string

// The places. The shell and the editor are the person's own, in the worker's worktree.
const (
	InTerminal Place = "terminal"
	InShell    Place = "shell"
	InEditor   Place = "editor"
)

// AtOnce is how many workers a bulk action works on at a time. An agent that
// starts keeps a processor busy for seconds.
const AtOnce = 3
