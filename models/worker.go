package models

import "time"

// State is where a worker stands.
type State string

// The states.
const (
	Starting State = "starting"
	Running  State = "running"
	Asking   State = "asking"
	Idle     State = "idle"
	Stalled  State = "stalled"
	Exited   State = "exited"
	Failed   State = "failed"
)

// Ended reports whether the worker has no program running.
func (s State) Ended() bool { return s == Exited || s == Failed }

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
}

// Worker is one agent in its own worktree and terminal, as it stands now.
type Worker struct {
	// ID is the name of its folder in the state: a function of repository and name.
	ID string `json:"id"`
	Origin
	// RepoLabel is the repository's name, with as many parent folders as it
	// takes to tell it from the others that have workers.
	RepoLabel string    `json:"repoLabel"`
	Created   time.Time `json:"created"`
	State     State     `json:"state"`
	Since     time.Time `json:"since"`
	// Note explains the state where that helps: an exit code, an error.
	Note string `json:"note,omitempty"`
	// Ungoverned is set for a live program whose hooks have not reported.
	Ungoverned bool `json:"ungoverned,omitempty"`
	// Progress is nil until git has been asked, and when it could not say.
	Progress *Progress `json:"progress,omitempty"`
	// Events counts the lines of its log, so that a view knows when to reread.
	Events int `json:"events"`
}

// Spawn asks for a new worker. Empty fields take their defaults.
type Spawn struct {
	Name, Agent, Task, Base string
	Command                 []string
	// Dir is a folder inside the repository; the default is where jig started.
	Dir string
}

// Removal says what became of a removed worker's files.
type Removal struct {
	// Saved can be brought back by a restore. Dropped is ignored folders.
	Saved, Dropped []string
}

// Snapshot is everything that the screen shows live. The newest one wins:
// any earlier snapshot may be skipped.
type Snapshot struct {
	// Workers has those who need a person first; Requests, the oldest first.
	Workers  []Worker  `json:"workers"`
	Requests []Request `json:"requests"`
	// Host is the process that holds the engine's socket.
	Host int `json:"host"`
	// Trouble, if set, says why the snapshot may be incomplete.
	Trouble string `json:"trouble,omitempty"`
}
