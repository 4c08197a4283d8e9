// Package models holds the plain data that crosses a boundary: between
// packages, over the socket, or onto disk. It imports the standard library only.
package models

import "encoding/json"

// The names that every agent's own tools map to, so one rule serves all agents.
// An MCP tool keeps its mcp__server__tool name.
const (
	ToolBash     = "bash"
	ToolRead     = "read"
	ToolWrite    = "write"
	ToolEdit     = "edit"
	ToolGrep     = "grep"
	ToolFind     = "find"
	ToolList     = "ls"
	ToolFetch    = "fetch"
	ToolSearch   = "search"
	ToolPlan     = "plan"
	ToolTodo     = "todo"
	ToolQuestion = "question"
	ToolSubagent = "subagent"
)

// OwnToolPrefix starts the name of each tool that `jig mcp` serves, a plugin's too.
const OwnToolPrefix = "mcp__jig__"

// The tools that are jig's own.
const (
	ToolTicket = OwnToolPrefix + "ticket"
	ToolWatch  = OwnToolPrefix + "watch"
	// ToolPanel checks and offers a panel. It runs nothing.
	ToolPanel = OwnToolPrefix + "panel"
	// ToolFindTools finds the tools that tools.deferred hides.
	ToolFindTools = OwnToolPrefix + "find_tools"
)

// OwnTools returns the names that no plugin's tool can have.
func OwnTools() []string { return []string{ToolTicket, ToolWatch, ToolPanel, ToolFindTools} }

// ToolSandbox names the requests that the sandbox makes for a running command.
const ToolSandbox = "sandbox"

// Call is one tool call, in terms that no agent owns.
type Call struct {
	// ID is the agent's id for the call. Some agents give none.
	ID   string `json:"id,omitempty"`
	Tool string `json:"tool"`
	// Input is the tool's arguments, a JSON object as the agent sent it.
	Input json.RawMessage `json:"input,omitempty"`
	// Cwd is the absolute directory that relative paths start from.
	Cwd string `json:"cwd"`
	// Command is the command line of a bash call.
	Command string `json:"command,omitempty"`
	// Background is set for a command that the agent leaves running.
	Background bool `json:"background,omitempty"`
	// Path is what a file tool acts on, as the agent wrote it.
	Path string `json:"path,omitempty"`
	// Glob picks the files that a grep or find call looks at.
	Glob string `json:"glob,omitempty"`
	// URL is what a fetch call reads.
	URL string `json:"url,omitempty"`
	// Content is the whole new text of a write call.
	Content   string     `json:"content,omitempty"`
	Edits     []Edit     `json:"edits,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	// Plan is one that the agent wants a person to approve, in Markdown.
	Plan string `json:"plan,omitempty"`
	// Changes, if set, stands for Path in an edit of several files, and Patch
	// shows that edit as a unified diff.
	Changes []Change `json:"changes,omitempty"`
	Patch   string   `json:"patch,omitempty"`
	// Paths are further files or globs that a read call takes, beside Path.
	Paths []string `json:"paths,omitempty"`
	// Need is set for a request of ToolSandbox.
	Need *Need `json:"need,omitempty"`
	// Hints is what an MCP server says of the tool, if jig has heard it.
	Hints *Hints `json:"hints,omitempty"`
}

// Change is one file that a patch writes or deletes.
type Change struct {
	Path    string `json:"path"`
	Deletes bool   `json:"deletes,omitempty"`
}

// Hints are a tool's MCP annotations, each set only if the server stated it as true.
type Hints struct {
	ReadOnly    bool `json:"readOnly,omitempty"`
	Destructive bool `json:"destructive,omitempty"`
	OpenWorld   bool `json:"openWorld,omitempty"`
}

// Edit replaces Old with New in a file: once, or everywhere with All.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
	// Fuzzy is set if the tool also replaces text that is only like Old.
	Fuzzy bool `json:"fuzzy,omitempty"`
}

// Question is an agent's multiple-choice question to its person.
type Question struct {
	Text    string   `json:"text"`
	Header  string   `json:"header,omitempty"`
	Options []Option `json:"options"`
	Multi   bool     `json:"multi,omitempty"`
}

// Option is one choice of a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// ChangesFile reports whether the call is one of a file tool that changes a file.
func (c Call) ChangesFile() bool { return c.Tool == ToolWrite || c.Tool == ToolEdit }
