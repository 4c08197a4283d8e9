// Package agent is the contract between jig and a coding agent. Each adapter
// is a package below this one, and nothing else knows an agent's name or formats.
package agent

import (
	"time"

	"jig/models"
)

// HookTimeout is how long agents are told to let a hook run. The longest wait
// that the config accepts is shorter, so jig always answers first.
const HookTimeout = 24 * time.Hour

// Agent adapts one agent program.
type Agent interface {
	Name() string
	// Check returns nil if the agent can start, or says how to install it.
	Check() error
	// Launch returns the command that starts the agent with jig's hooks. It
	// writes only inside Launch.Dir.
	Launch(Launch) (argv []string, err error)

	// Parse reads a hook's payload. What it does not understand is an error.
	Parse(payload []byte) (Report, error)
	// Encode gives the hook's reply to a call, or nil to say nothing.
	Encode(Report, Reply) []byte
	// Paths names the agent's own files, which no agent may touch.
	Paths(home string, getenv func(string) string) Paths

	// Read says what the agent's screen shows. It is never grounds to approve.
	Read(models.Screen) Reading
	// Plain returns text in a form in which the agent takes none of it as a command.
	Plain(text string) string
}

// Launch is what an agent starts with.
type Launch struct {
	// Jig is the path of the program that hooks run.
	Jig string
	// Dir is a private folder for the adapter's files.
	Dir string
	// Env is what hooks must see, whatever a repository's settings say.
	Env map[string]string
	// Session, if set, is the agent session to continue. Otherwise Prompt, if
	// set, is the first message.
	Session, Prompt string
}

// Kind is what a hook reports.
type Kind string

// The kinds of report.
const (
	Other        Kind = "other" // understood, and of no interest
	SessionBegan Kind = "session"
	Prompted     Kind = "prompt"
	BeforeCall   Kind = "before"
	AfterCall    Kind = "after"
	DialogShown  Kind = "dialog"
	TurnEnded    Kind = "turn"
	SubagentDone Kind = "subagent"
	SessionEnded Kind = "end"
)

// Report is one hook event, in terms that no agent owns.
type Report struct {
	Kind    Kind        `json:"kind"`
	Session string      `json:"session"`
	Call    models.Call `json:"call"`
	// Tool is the agent's own name for Call.Tool.
	Tool string `json:"tool,omitempty"`
	// Subagent is set when a subagent makes the call.
	Subagent string `json:"subagent,omitempty"`
	// Error is set for a call or a turn that failed. It never holds a tool's output.
	Error    string        `json:"error,omitempty"`
	Duration time.Duration `json:"duration,omitempty"`
	// Transcript is the file that a Metered agent logs its turns to.
	Transcript string `json:"transcript,omitempty"`
}

// Reply is jig's answer to a call. With no Decision, the agent does what it
// would have done without jig.
type Reply struct {
	Decision models.Decision `json:"decision,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	// Replies answers the call's Questions, in order.
	Replies []string `json:"replies,omitempty"`
}

// Paths lists an agent's own files. Secret and Guarded are absolute;
// InProject is relative to any folder of a project.
type Paths struct{ Secret, Guarded, InProject []string }

// Reading is what a screen shows.
type Reading struct {
	Activity models.Activity
	// Typed is set when the input line holds text that was not submitted.
	Typed bool
}

// Metered is an agent whose transcript has a JSON line with each turn's tokens.
type Metered interface {
	// Turn reads one line. Several lines may describe one turn; the last counts.
	Turn(line []byte) (Turn, bool)
}

// Turn is one reply of the model.
type Turn struct {
	ID    string
	Time  time.Time
	Usage models.Usage
}

// Installer is an agent whose user settings can hold jig's hooks. Both methods
// keep every other setting, can be repeated, and return the file concerned.
type Installer interface {
	Install(jig, home string, getenv func(string) string) (file string, changed bool, err error)
	Uninstall(home string, getenv func(string) string) (file string, changed bool, err error)
	// Installed reports whether the settings hold jig's hooks.
	Installed(home string, getenv func(string) string) bool
}
