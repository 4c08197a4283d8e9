package models

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// PanelPlace identifies a panel: one folder, at work in one directory. Both
// paths are absolute and free of links.
type PanelPlace struct {
	Folder string `json:"folder"`
	Dir    string `json:"dir"`
}

// PanelState says how far a panel is from running.
type PanelState string

// The states of a panel. One that is closed may still have jobs, from `jig panel run`.
const (
	PanelClosed  PanelState = "closed"
	PanelOffered PanelState = "offered"
	PanelWaiting PanelState = "waiting"
	PanelOpen    PanelState = "open"
)

// PanelListing is one line of the list of panels.
type PanelListing struct {
	PanelPlace
	Title string     `json:"title"`
	State PanelState `json:"state"`
	// From is the agent that offered it, or the kind of folder that it was found in.
	From string `json:"from,omitempty"`
	// Problem is what is wrong with its panel.json.
	Problem string `json:"problem,omitempty"`
	// Asked is when `jig panel open` last asked for it to be shown.
	Asked time.Time `json:"asked,omitzero"`
	Jobs  []Job     `json:"jobs,omitempty"`
}

// Panel is a panel as it was at opening.
type Panel struct {
	PanelPlace
	Title string      `json:"title"`
	Tools []PanelTool `json:"tools"`
	Views []PanelView `json:"views"`
	// Fingerprint stands for all that an approval would cover.
	Fingerprint string `json:"fingerprint"`
	Approved    bool   `json:"approved"`
	// Changes says how it differs from what was approved before.
	Changes []string `json:"changes,omitempty"`
}

// PanelTool is what a person reads before allowing a tool.
type PanelTool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Command is as declared, quoted so that the ends of its words show.
	Command string `json:"command"`
	// Program is the file that runs, and Files are those that its arguments name.
	Program string   `json:"program,omitempty"`
	Files   []string `json:"files,omitempty"`
	// Problem is why it cannot run.
	Problem string `json:"problem,omitempty"`
}

// ViewKind is a way to show a tool's output.
type ViewKind string

// The kinds of view.
const (
	TableView ViewKind = "table"
	TextView  ViewKind = "text"
	LogView   ViewKind = "log"
)

// PanelView is one part of a panel's screen.
type PanelView struct {
	Kind  ViewKind        `json:"kind"`
	Title string          `json:"title,omitempty"`
	Tool  string          `json:"tool,omitempty"`
	Args  json.RawMessage `json:"args,omitempty"`
	// Text is the Markdown of a text view that has no tool.
	Text string `json:"text,omitempty"`
	// Rows and each of Columns name a field; a dot leads into an object.
	Rows    string        `json:"rows,omitempty"`
	Columns []string      `json:"columns,omitempty"`
	Refresh time.Duration `json:"refresh,omitempty"`
	Keys    []PanelKey    `json:"keys,omitempty"`
}

// PanelKey runs a tool. In Args, "{{field}}" stands for the chosen row's value.
type PanelKey struct {
	Key   string          `json:"key"`
	Label string          `json:"label"`
	Run   string          `json:"run"`
	Args  json.RawMessage `json:"args,omitempty"`
	// Job starts the tool as a job and shows its output.
	Job bool `json:"job,omitempty"`
}

// PanelApproval is a person's yes to the panel that they saw.
type PanelApproval struct {
	PanelPlace
	// Seen is the Fingerprint of the panel on their screen.
	Seen string `json:"seen"`
	// UntilQuit keeps the approval in memory, for as long as their app runs.
	UntilQuit bool `json:"until_quit,omitempty"`
}

// ToolCall names a panel's tool and its arguments: one JSON document, or nothing for {}.
type ToolCall struct {
	PanelPlace
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Digest is the same for calls of one tool with the same arguments.
func (c ToolCall) Digest() string {
	text, _ := json.Marshal([]any{c.Tool, c.Args}) // arguments that are not JSON start nothing
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// ToolResult is what a tool printed: a JSON object, or else text.
type ToolResult struct {
	JSON json.RawMessage `json:"json,omitempty"`
	Text string          `json:"text,omitempty"`
}

// Job is a tool that was started to be followed.
type Job struct {
	ID      string    `json:"id"`
	Tool    string    `json:"tool"`
	Started time.Time `json:"started"`
	// Call is the Digest of what started it.
	Call string `json:"call"`
	// Code is nil while it runs.
	Code *int `json:"code,omitempty"`
}

// The types of a job's events.
const (
	JobStdout = "stdout"
	JobStderr = "stderr"
	JobExit   = "exit"
)

// JobEvent is a chunk of a job's output, or its end. Seq counts from 1.
type JobEvent struct {
	Job  string `json:"job"`
	Seq  int    `json:"seq"`
	Type string `json:"type"`
	Data string `json:"data,omitempty"`
	Code *int   `json:"code,omitempty"`
	// Error says why jig ended the job, or could not start it.
	Error string `json:"error,omitempty"`
}
