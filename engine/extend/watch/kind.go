// Package watch polls what somebody waits for, and tells them once. A watch is
// its file: any process may write one, under its lock, and the daemon
// follows the folder. So nothing is lost when the daemon is killed.
package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// Kind is one thing that can be waited for.
type Kind interface {
	Describe() models.WatchKind
	// Settle checks a spec that is given in dir, makes it say the same from
	// anywhere and at any time, and returns a title for it.
	Settle(ctx context.Context, spec Spec, dir string) (title string, err error)
	// Reach says what a poll does, for the gate and the sandbox to judge.
	Reach(Spec) Reach
	// Poll looks once. What is not ready yet is no error.
	Poll(context.Context, Probe) (Report, error)
}

// Reach is a poll in the terms of an agent's own tools.
type Reach struct {
	// Call names no tool if there is nothing to judge.
	Call models.Call
	// Address is the host and port that Probe.Dial is to reach.
	Address string
	// Online is set if the engine itself asks a service.
	Online bool
}

// Probe is what a poll works with.
type Probe struct {
	Watch models.Watch
	Spec  Spec
	// Last is set for the poll at the deadline.
	Last bool
	Access
}

// Access is the network and the shell, limited to what the watch's owner may use.
type Access struct {
	// Dial is nil unless the owner's network is confined.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// Run runs the command of the watch's Reach, and returns the end of its output.
	Run func(context.Context) (code int, output string, err error)
	// Redact takes out secrets. Mask also takes out personal data, where policy says so.
	Redact, Mask func(string) (string, error)
}

// Report is what a poll found.
type Report struct {
	models.WatchResult
	State json.RawMessage
	// Next is how long to wait, and counts beside an error too.
	Next time.Duration
}

// ErrDenied is wrapped by the error of a poll that policy forbids.
var ErrDenied = errors.New("jig does not allow this watch")

// Kinds is the kinds that this jig has.
type Kinds []Kind

// Family is an element of Kinds that stands for a changing set of them, such as
// the plugins'. Its own Kind is nil.
type Family struct {
	Kind
	Members func() Kinds
}

// Find returns nil for an unknown name.
func (ks Kinds) Find(name string) Kind {
	for _, k := range ks {
		if family, ok := k.(Family); ok {
			k = family.Members().Find(name)
		}
		if k != nil && k.Describe().Name == name {
			return k
		}
	}
	return nil
}

// Describe describes each kind.
func (ks Kinds) Describe() (all []models.WatchKind) {
	for _, k := range ks {
		if family, ok := k.(Family); ok {
			all = append(all, family.Members().Describe()...)
		} else {
			all = append(all, k.Describe())
		}
	}
	return all
}

// Spec holds a watch's values as text. One that is not a JSON string keeps its JSON.
type Spec map[string]string

// ReadSpec reads a JSON object.
func ReadSpec(data json.RawMessage) (Spec, error) {
	var fields map[string]json.RawMessage
	if len(data) > 0 && json.Unmarshal(data, &fields) != nil {
		return nil, errors.New("spec must be a JSON object")
	}
	spec := Spec{}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		if text != "" {
			spec[name] = text
		}
	}
	return spec, nil
}

// fits checks a spec's keys against a kind's.
func (s Spec) fits(kind models.WatchKind) error {
	var names []string
	for _, p := range kind.Params {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("a %s watch has no %q; it takes %s", kind.Name, name, strings.Join(names, ", "))
		}
		if strings.ContainsRune(s[name], 0) {
			return fmt.Errorf("%s holds a NUL character; take it out", name)
		}
	}
	for _, p := range kind.Params {
		if !p.Optional && strings.TrimSpace(s[p.Name]) == "" {
			return fmt.Errorf("a %s watch needs %s: %s", kind.Name, p.Name, p.Help)
		}
	}
	return nil
}
