// Package ipc is the engine's socket. A connection carries one JSON message to
// the host and its replies back, and closing it withdraws the message.
package ipc

import (
	"encoding/json"
	"errors"
	"io"

	"jig/models"
)

// maxMessage leaves room for the largest hook payload, whose arguments travel
// both as they came and as jig read them, and may grow when escaped.
const maxMessage = 256 << 20

// ErrNoDaemon reports that no engine is listening, or that it went away.
var ErrNoDaemon = errors.New("jig is not open")

type op string

const (
	opAsk     op = "ask"
	opWatch   op = "watch"
	opPreview op = "preview"
	opAnswer  op = "answer"
	opStatus  op = "status"
	opStop    op = "stop"
	opPanel   op = "panel"
)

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
	// Speaks comes with a status, and is the host's newest protocol.
	Speaks int `json:"speaks,omitempty"`

	Answer   *models.Answer       `json:"answer,omitempty"`
	Snapshot *models.Snapshot     `json:"snapshot,omitempty"`
	Preview  *models.Preview      `json:"preview,omitempty"`
	Status   *models.DaemonStatus `json:"status,omitempty"`
	Panel    *PanelReply          `json:"panel,omitempty"`
}

// encode leaves <, > and & alone, so that a tool's JSON arrives as it was written.
func encode(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
