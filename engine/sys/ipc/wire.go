// Package ipc is the daemon's socket. A connection carries one message to the
// daemon and its replies back, and closing it cancels the request.
package ipc

import (
	"errors"

	"jig/models"
)

// version rises whenever either side could misread the other, even by dropping a field.
const version = 3

var (
	// ErrNoDaemon reports that no daemon is listening, or that it went away.
	ErrNoDaemon = errors.New("jig is not open")
	// ErrOtherVersion reports a daemon whose version is not this program's.
	ErrOtherVersion = errors.New("another version of jig is running; quit its app or run `jig daemon stop`, and start it again")
)

type op string

const (
	opAsk     op = "ask"
	opWatch   op = "watch"
	opPreview op = "preview"
	opAnswer  op = "answer"
	opStatus  op = "status"
	opStop    op = "stop"
	opPanel   op = "panel"
	opHost    op = "host"
)

// unversioned marks the two messages that any version takes, so that a daemon can always be found and stopped.
const unversioned = 1

func (o op) version() int {
	if o == opStatus || o == opStop {
		return unversioned
	}
	return version
}

type message struct {
	V  int `json:"v"`
	Op op  `json:"op"`

	Request *models.Request `json:"request,omitempty"`
	Call    *models.Call    `json:"call,omitempty"`
	ID      string          `json:"id,omitempty"`
	Answer  *models.Answer  `json:"answer,omitempty"`
	Panel   *PanelMessage   `json:"panel,omitempty"`
}

type reply struct {
	V     int    `json:"v"`
	Error string `json:"error,omitempty"`
	// Speaks comes with a status, and is the daemon's version.
	Speaks int `json:"speaks,omitempty"`

	Answer   *models.Answer       `json:"answer,omitempty"`
	Snapshot *models.Snapshot     `json:"snapshot,omitempty"`
	Preview  *models.Preview      `json:"preview,omitempty"`
	Status   *models.DaemonStatus `json:"status,omitempty"`
	Panel    *PanelReply          `json:"panel,omitempty"`
}
