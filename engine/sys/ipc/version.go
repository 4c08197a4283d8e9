package ipc

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"jig/engine/guard/gate"
	"jig/models"
)

// A message carries the oldest protocol that reads it rightly, and its replies
// carry the same. version rises when either side could misread the other, even
// by dropping a field: an old screen would leave out a warning.
const (
	first   = 1
	version = 2
)

var (
	// ErrOlderHost reports a host that would misread a message.
	ErrOlderHost = errors.New("the jig that is running is older than this one; quit its app or run `jig daemon stop`, and start it again")
	errNewerHost = errors.New("the jig that is running is newer than this one; quit this one, and start jig again")
)

// lasting reports whether every host takes the op from every earlier jig. So an
// old daemon can be stopped, and agents go on asking through an upgrade.
func (o op) lasting() bool { return o == opAsk || o == opStatus || o == opStop }

// needs returns the oldest protocol that reads the message rightly.
func (m message) needs() int {
	if m.Op.lasting() && (m.Op != opAsk || firstShows(*m.Request, *m.Call)) {
		return first
	}
	return version
}

// refusal says why this host does not take a message, if it does not.
func (m message) refusal() error {
	switch {
	case m.V > version:
		return ErrOlderHost
	case m.V < first, m.V < version && !m.Op.lasting():
		return errNewerHost
	}
	return nil
}

// firstShows reports whether a host of the first protocol would show a request
// whole. It lists what that knows, so a field added later counts as unknown.
func firstShows(r models.Request, c models.Call) bool {
	request := models.Request{
		ID: r.ID, Since: r.Since, Who: r.Who, WorkerID: r.WorkerID, Agent: r.Agent, Repo: r.Repo, Root: r.Root,
		Tool: r.Tool, Subject: r.Subject, Approval: r.Approval, Asks: r.Asks, Questions: r.Questions,
	}
	call := models.Call{
		ID: c.ID, Tool: c.Tool, Input: c.Input, Cwd: c.Cwd, Command: c.Command, Path: c.Path, Glob: c.Glob, URL: c.URL,
		Content: c.Content, Edits: c.Edits, Questions: c.Questions,
		Background: c.Background, Hints: c.Hints, // no screen shows these
	}
	return reflect.DeepEqual(r, request) && reflect.DeepEqual(c, call) && !strings.HasPrefix(c.Tool, models.OwnToolPrefix) &&
		!slices.ContainsFunc(c.Edits, func(e models.Edit) bool { return e.Fuzzy }) &&
		!slices.ContainsFunc(r.Asks, func(f models.Finding) bool { return f.Action == gate.ActionOutside })
}
