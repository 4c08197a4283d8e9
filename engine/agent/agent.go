// Package agent is the contract between jig and a coding agent. Each adapter
// is a package below this one, and nothing else knows an agent's name or formats.
package agent

import (
	"context"
	"time"

	"jig/engine/sys/proc"
	"jig/models"
)

// HookTimeout is how long agents are told to let a hook run. The longest wait
// that the config accepts is shorter, so jig always answers first.
const HookTimeout = 24 * time.Hour

// ServerName is the name that agents know jig's own MCP server by.
const ServerName = "jig"

// Agent adapts one agent program.
type Agent interface {
	// Name is also the name of its program.
	Name() string
	Traits() Traits
	// Check returns nil if the agent can start, or says how to install it.
	Check() error
	// Launch returns the command that starts the agent with jig's hooks. It
	// writes only inside Launch.Dir and Launch.RepoDir.
	Launch(context.Context, Launch) (Start, error)

	// Parse reads a hook's payload. What it does not understand is an error,
	// beside as much of the report as it could read.
	Parse(payload []byte) (Report, error)
	// Encode gives the hook's reply, or nil to say nothing. A denial with the
	// zero Report must block whatever the event was.
	Encode(Report, Reply) []byte
	// Paths names the agent's own files, which no agent may touch.
	Paths(home string, getenv func(string) string) Paths

	// Read says what the agent's screen shows. It is never grounds to approve.
	Read(models.Screen) Reading
	// Plain returns text in a form in which the agent takes none of it as a command.
	Plain(text string) string
}

// Traits are the ways in which agents differ that shared code has to know.
type Traits struct {
	// Title is its name for people, and Tested the version that jig is tested with.
	Title, Tested string
	// MaxContext is how many bytes of Reply.Context reach the model whole.
	MaxContext int
	// Forgets is set for an agent that compacts its conversation without saying so.
	Forgets bool
	// Quiet is set for an agent that fires no hook before a prompt. Its Launch
	// must check that the hooks will run.
	Quiet bool
	// MissesEnter is set for an agent that, on a busy machine, can take the Enter
	// after a paste for a line break.
	MissesEnter bool
	// ScheduleFile, relative to a project, holds prompts that the agent must be running to act on, and does not report.
	ScheduleFile string
	// UserShell is set if it runs commands with $SHELL, and not always with bash.
	UserShell bool
}

// Start is an agent's command. Env adds to the user's environment.
type Start struct {
	Argv []string
	Env  map[string]string
	// OwnSandbox is set if the agent confines its commands itself. They then
	// cannot go through jig, and only a person lets one out of that sandbox.
	OwnSandbox bool
	// Opens is InDialog if the session will begin with a question that no hook reports.
	Opens models.Activity
}

// Launch is what an agent starts with.
type Launch struct {
	// Jig is the path of the program that hooks run.
	Jig string
	// Dir is a private folder for the adapter's files. RepoDir is one that all
	// workers of the repository share, and that outlasts them.
	Dir, RepoDir string
	// Worktree is where the agent starts, and Checkout the repository's main one.
	Home, Worktree, Checkout string
	// Environ is the user's environment, as the agent will get it.
	Environ []string
	// Env is what hooks and Server must see, whatever a repository's settings say.
	Env map[string]string
	// Server is the command of jig's own MCP server, to be known as ServerName.
	Server []string
	// Writable holds folders outside the worktree that the agent's file tools
	// must be able to reach. The gate still judges each call.
	Writable []string
	// Unconfined is set where jig has no sandbox, so the agent must keep any of its own.
	Unconfined bool
	// Session, if set, is the agent session to continue. Otherwise Prompt, if
	// set, is the first message.
	Session, Prompt string
	Choices
}

// Getenv reads the environment that the agent will get.
func (l Launch) Getenv(name string) string { return proc.Getenv(l.Environ, name) }

// Paths lists an agent's own files. Secret and Guarded are absolute;
// InProject is relative to any folder of a project.
type Paths struct {
	Secret, Guarded, InProject []string
	// Instructions are the parts of those that only hold text for a model, such as
	// skills, relative to a project or to home. A person may allow a change there.
	Instructions []string
	// Own, if set, returns the folders that are the agent's to write while it
	// works in a project: its plans, memory and scratch files. A * is any one name.
	Own func(project string) []string
	// Servers are the JSON or TOML files in which the user names MCP servers:
	// absolute, or relative to a project.
	Servers []string
}

// Reading is what a screen shows.
type Reading struct {
	Activity models.Activity
	// Typed is set when the input line holds text that was not submitted.
	Typed bool
	// Planning is set while the agent is in a plan mode that Choices.Plan can start it in.
	Planning bool
	// Blank is the start of the id of a session that has no conversation yet. It
	// comes from an agent that reports a cleared session only at its next prompt.
	Blank string
	// Error is what the model's API answered, if the agent shows that as its latest news and no hook reports it.
	Error string
}

// Prefixed is an agent that itself starts each shell command through jig, inside
// a longer line of its own, and so needs no Reply.Command.
type Prefixed interface {
	// Split finds the model's command in such a line.
	Split(line string) (Line, error)
}

// Line is a shell line that holds Command, as one word, between Before and After.
type Line struct {
	Before, Command, After string
	// Shell names the program that the line is written for, if that is known.
	Shell string
}

// Renaming is an agent whose own names for its tools are not those that rules use.
type Renaming interface {
	SharedName(tool string) (shared string, known bool)
}

// Abandoning is an agent that leaves a hook waiting when its person interrupts
// the call, and only notes that in its transcript.
type Abandoning interface {
	Cancels(line []byte) bool
}

// Cleaning is an agent with files of its own to put in order after each turn.
type Cleaning interface {
	CleanUp(getenv func(string) string)
}

// Metered is an agent whose transcript has a JSON line with each turn's tokens.
type Metered interface {
	// Turn reads one line. Several lines may describe one turn; the last counts.
	// One with no ID gives only the Window of the turn before it.
	Turn(line []byte) (Turn, bool)
}

// Turn is one reply of the model.
type Turn struct {
	ID    string       `json:"id"`
	Time  time.Time    `json:"time"`
	Usage models.Usage `json:"usage"`
	// Window is how many tokens the model's context holds, if the agent says.
	Window int64 `json:"window,omitempty"`
}

// Installer is an agent whose user settings can hold jig's hooks. Both methods
// keep every other setting, can be repeated, and return the file concerned.
type Installer interface {
	Install(jig, home string, getenv func(string) string) (file string, changed bool, err error)
	Uninstall(home string, getenv func(string) string) (file string, changed bool, err error)
	// Installed reports whether the settings hold jig's hooks.
	Installed(home string, getenv func(string) string) bool
	Traces(home string, getenv func(string) string) Traces
}

// Traces says where to look for an agent's hooks and its login.
type Traces struct {
	// HookFile is where `jig hooks install` puts jig.
	HookFile string
	// A login is any of these files, or any of these variables. The first variable is the usual one.
	LoginFiles, LoginVariables []string
	// Login is the command line with which a person logs in.
	Login string
}
