package models

import "path/filepath"

// Tally sums records.
type Tally struct {
	Calls    int   `json:"calls"`
	Errors   int   `json:"errors"`
	Blocks   int   `json:"blocks"`
	Asks     int   `json:"asks"`
	WaitedMs int64 `json:"waitedMs"`
	Turns    int   `json:"turns"`
	// Tokens counts input, output and cache tokens together.
	Tokens int64 `json:"tokens"`
}

// WorkerTally is one worker's share of a day. Agents that jig did not start
// are summed by repository, with no worker name.
type WorkerTally struct {
	Worker string `json:"worker"`
	Repo   string `json:"repo"`
	Tally
}

// Label names the row as REPO/NAME.
func (w WorkerTally) Label() string {
	name := w.Worker
	if name == "" {
		name = "(not a worker)"
	}
	if w.Repo == "" {
		return name
	}
	return filepath.Base(w.Repo) + "/" + name
}

// Day sums the records of one day on the local clock.
type Day struct {
	Date    string        `json:"date"`
	Total   Tally         `json:"total"`
	Workers []WorkerTally `json:"workers"`
	Hours   [24]Tally     `json:"hours"`
}
