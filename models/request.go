package models

import (
	"cmp"
	"time"
)

// MaxReason is the longest reason, in characters, that goes with a decline.
const MaxReason = 500

// Request is a call that waits for a person, less its bulky arguments.
type Request struct {
	// ID is random, and chosen by the hook that waits.
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// WorkerID is empty for an agent that jig did not start.
	WorkerID string `json:"workerId,omitempty"`
	// Host is the machine on which it waits, or "" for this one. Stale, if set, is when that last answered.
	Host  string    `json:"host,omitempty"`
	Stale time.Time `json:"stale,omitzero"`
	// Who is the worker's name, or else the agent's folder.
	Who   string `json:"who"`
	Agent string `json:"agent"`
	Repo  Repo   `json:"repo"`
	// Root is the worktree that the agent works in.
	Root string `json:"root"`
	Tool string `json:"tool"`
	// Subject is the whole command line, or the path or address.
	Subject   string     `json:"subject,omitempty"`
	Approval  Approval   `json:"approval"`
	Asks      []Finding  `json:"asks,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	// Plan is set if the agent asks to go on with a plan, which the preview holds.
	Plan bool `json:"plan,omitempty"`
	// Warning says what allowing it means beyond this one call.
	Warning string `json:"warning,omitempty"`
}

// Asker names who waits, with the host, since a name alone could be another machine's.
func (r Request) Asker() string {
	if r.Host == "" {
		return r.Who
	}
	return OnHost(r.Host, cmp.Or(r.Who, "?"))
}

// Grants returns what "allow for the session" would remember, or nil if some
// part of the call would ask again all the same.
func (r Request) Grants() []Grant {
	return everyAsk(r.Asks, func(f Finding) *Grant { return f.Grant })
}

// Rules returns what "allow always" would write, or nil as Grants does.
func (r Request) Rules() []Rule {
	return everyAsk(r.Asks, func(f Finding) *Rule { return f.Always })
}

func everyAsk[T comparable](asks []Finding, pick func(Finding) *T) []T {
	var all []T
	seen := map[T]bool{}
	for _, ask := range asks {
		one := pick(ask)
		if one == nil {
			return nil
		}
		if !seen[*one] {
			all, seen[*one] = append(all, *one), true
		}
	}
	return all
}

// Choice is a person's decision on a request.
type Choice string

// The choices. Submitting a form is AllowOnce, and cancelling it is Decline.
const (
	AllowOnce    Choice = "allow"
	AllowSession Choice = "allow-session"
	AllowAlways  Choice = "allow-always"
	Decline      Choice = "decline"
)

// Allows reports whether the call may run. An unknown choice does not allow.
func (c Choice) Allows() bool { return c == AllowOnce || c == AllowSession || c == AllowAlways }

// Scope widens or narrows an answer for the session or for always.
type Scope struct {
	Breadth Breadth `json:"breadth,omitempty"`
	// Here limits a rule to the request's repository.
	Here bool `json:"here,omitempty"`
}

// Answer settles one request.
type Answer struct {
	Request string `json:"request"`
	Choice  Choice `json:"choice"`
	Scope   Scope  `json:"scope,omitzero"`
	// Reason goes to the model with a decline, and is never stored.
	Reason string `json:"reason,omitempty"`
	// Replies holds a form's reply to each question, in order.
	Replies []string `json:"replies,omitempty"`
	// Seen is the fingerprint of the preview that the person looked at.
	Seen string `json:"seen,omitempty"`
}
