package models

import "time"

// Loan is a part of an allowed command line that may be lent the credentials
// that the sandbox hides from the rest of the line.
type Loan struct {
	// Text is the part as it was written, and Argv its words without wrappers.
	// Unless Literal is set, some words are as written, to be computed at run time.
	Text    string   `json:"text"`
	Argv    []string `json:"argv"`
	Literal bool     `json:"literal,omitempty"`
	// Action is its program and subcommand, such as "git push --force".
	Action string `json:"action"`
	// Dir is where it acts, or empty if that is not known.
	Dir    string `json:"dir,omitempty"`
	Effect Effect `json:"effect"`
	// External is set when it reaches beyond this machine.
	External bool `json:"external,omitempty"`
	// Seen is set when a person allowed this very call, and not a table or rule.
	Seen bool `json:"seen,omitempty"`
}

// NeedKind is something that a running command can want of its sandbox.
type NeedKind string

// The needs. They are the actions of ToolSandbox.
const (
	NeedConnect NeedKind = "connect" // to a host
	NeedWrite   NeedKind = "write"   // in a toolchain's folder
	NeedLogin   NeedKind = "login"   // to a package registry
)

// Need is what the sandbox asks a person for.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Target is a host name or address, an absolute folder, or a package manager.
	Target string `json:"target"`
}

// Task is a command that an agent runs in the background.
type Task struct {
	V int `json:"v"`
	// Action names it without its arguments.
	Action  string    `json:"action"`
	Started time.Time `json:"started"`
	// Ended is zero while it runs. Code is -1 if jig did not see it end.
	Ended time.Time `json:"ended,omitzero"`
	Code  int       `json:"code"`
}
