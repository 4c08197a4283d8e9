package models

import (
	"encoding/json"
	"time"
)

// WatchStatus is where a watch stands.
type WatchStatus string

// The statuses. WatchWaiting is never stored: it is how a watch is shown whose
// kind this jig does not have.
const (
	WatchOpen     WatchStatus = "open"
	WatchPaused   WatchStatus = "paused"
	WatchFinished WatchStatus = "finished"
	WatchWaiting  WatchStatus = "waiting"
)

// WatchOutcome is how a watch ended.
type WatchOutcome string

// The outcomes. WatchDenied is for an agent's watch that policy no longer allows.
const (
	WatchSucceeded WatchOutcome = "succeeded"
	WatchFailed    WatchOutcome = "failed"
	WatchTimedOut  WatchOutcome = "timed-out"
	WatchStopped   WatchOutcome = "stopped"
	WatchDenied    WatchOutcome = "denied"
)

// Watch is something that the daemon polls until it is done. It is a stored format.
type Watch struct {
	V     int    `json:"v"`
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// Spec says what is watched, and State is the kind's own. Neither holds a secret.
	Spec  json.RawMessage `json:"spec"`
	State json.RawMessage `json:"state,omitempty"`
	// Dir is the folder that it was started in, and Path the PATH there.
	Dir  string `json:"dir"`
	Path string `json:"path,omitempty"`
	Repo Repo   `json:"repo,omitzero"`
	// WorkerID and Worker name who gets the result. Without them, the person does.
	WorkerID string `json:"workerId,omitempty"`
	Worker   string `json:"worker,omitempty"`
	// Consent is set if an agent started it.
	Consent *Consent `json:"leave,omitempty"`

	Status       WatchStatus `json:"status"`
	Created      time.Time   `json:"created"`
	Deadline     time.Time   `json:"deadline"`
	StallMinutes float64     `json:"stallMinutes"`
	Polled       time.Time   `json:"polled,omitzero"`
	Next         time.Time   `json:"next,omitzero"`
	// Changed is when a poll last found something new. Stalled is set once the
	// person has been told that this is long ago.
	Changed time.Time `json:"changed"`
	Stalled bool      `json:"stalled,omitempty"`
	// Failures counts the polls in a row that failed, and Problem is the last one's error.
	Failures int    `json:"failures,omitempty"`
	Problem  string `json:"problem,omitempty"`
	// Halted is when it was paused, or finished.
	Halted time.Time `json:"halted,omitzero"`
	// WatchResult is what the last poll found. Late is set if it was the first
	// after a time in which nothing polled.
	WatchResult
	Late bool `json:"late,omitempty"`

	// Untold is set while the worker has yet to hear that it was paused, or has
	// finished. Told is when it last heard.
	Untold *Untold   `json:"untold,omitempty"`
	Told   time.Time `json:"told,omitzero"`

	// Stale is when its host last answered, while that is out of reach.
	Stale time.Time `json:"-"`
}

// WatchResult is what a poll found. Outcome is empty while there is more to wait for.
type WatchResult struct {
	Outcome WatchOutcome `json:"outcome,omitempty"`
	Summary string       `json:"summary,omitempty"`
	Details []string     `json:"details,omitempty"`
	Links   []string     `json:"links,omitempty"`
	Facts   []Fact       `json:"facts,omitempty"`
}

// Untold counts the tries at typing a message. Prompts is how many prompts the
// agent had had before the last: one more means that it took the message.
type Untold struct {
	Tries   int `json:"tries,omitempty"`
	Prompts int `json:"prompts,omitempty"`
}

// Consent is the gate's consent to a call that an agent wants repeated.
type Consent struct {
	Agent   string `json:"agent"`
	Session string `json:"session,omitempty"`
	// Root is the project that the agent works in.
	Root string `json:"root"`
	// Asked stands for each part that needed a person, and had their consent.
	Asked []string `json:"asked,omitempty"`
	// Hosts are those that the sandbox would ask about, and that were allowed.
	Hosts []string `json:"hosts,omitempty"`
}

// Host names the machine that polls it, or is empty for this one.
func (w Watch) Host() string {
	host, _ := SplitHost(w.ID)
	return host
}

// Owner says who gets the result.
func (w Watch) Owner() string {
	if w.Worker == "" {
		return "you"
	}
	return OnHost(w.Host(), w.Worker)
}

// Label is the outcome of a finished watch, and the status of any other.
func (w Watch) Label() string {
	if w.Status == WatchFinished {
		return string(w.Outcome)
	}
	return string(w.Status)
}

// NewWatch asks for a watch. Empty fields take their defaults.
type NewWatch struct {
	Kind  string          `json:"kind"`
	Spec  json.RawMessage `json:"spec"`
	Title string          `json:"title,omitempty"`
	// Worker names who gets the result.
	Worker         string  `json:"worker,omitempty"`
	TimeoutMinutes float64 `json:"timeoutMinutes,omitempty"`
	StallMinutes   float64 `json:"stallMinutes,omitempty"`
}

// WatchKind describes a kind of watch. The command line, the tool's
// description and the form all come from it.
type WatchKind struct {
	Name string
	// Until completes "wait until".
	Until  string
	Params []WatchParam
}

// WatchParam is one key of a spec.
type WatchParam struct {
	// Word stands for its value in a usage line, and Label names it in a form.
	Name, Word, Label, Help string
	// On the command line, a Flag is named, and Rest takes all the words that are left.
	Optional, Flag, Rest bool
}
