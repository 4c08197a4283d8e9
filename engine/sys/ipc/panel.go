package ipc

import (
	"context"
	"errors"
	"fmt"

	"jig/models"
)

// PanelVerb is what a PanelMessage asks for.
type PanelVerb string

// The verbs. Only PanelOffer is open to a worker.
const (
	PanelOffer   PanelVerb = "offer"
	PanelList    PanelVerb = "list"
	PanelShow    PanelVerb = "show"
	PanelOpen    PanelVerb = "open"
	PanelApprove PanelVerb = "approve"
	PanelDecline PanelVerb = "decline"
	PanelClose   PanelVerb = "close"
	PanelForget  PanelVerb = "forget"
	PanelCall    PanelVerb = "call"
	PanelStart   PanelVerb = "start"
	PanelRun     PanelVerb = "run"
	PanelAttach  PanelVerb = "attach"
	PanelTail    PanelVerb = "tail"
	PanelCancel  PanelVerb = "cancel"
)

// PanelMessage holds what its verb needs.
type PanelMessage struct {
	Verb PanelVerb `json:"verb"`
	models.ToolCall
	// Env is the sender's environment, with NUL between entries: it need not be UTF-8.
	Env      []byte               `json:"env,omitempty"`
	Approval models.PanelApproval `json:"approval,omitzero"`
	From     string               `json:"from,omitempty"`
	Job      string               `json:"job,omitempty"`
	After    int                  `json:"after,omitempty"`
}

// PanelReply answers a PanelMessage. To run and attach, more follow until a job's exit.
type PanelReply struct {
	Listings []models.PanelListing `json:"listings,omitempty"`
	// Screens counts the apps that are open.
	Screens int               `json:"screens,omitempty"`
	Panel   models.Panel      `json:"panel,omitzero"`
	Result  models.ToolResult `json:"result,omitzero"`
	Job     string            `json:"job,omitempty"`
	Events  []models.JobEvent `json:"events,omitempty"`
	More    bool              `json:"more,omitempty"`
}

// Panel sends a message to the daemon's panels, and passes on each reply.
func (c Client) Panel(ctx context.Context, m PanelMessage, each func(PanelReply)) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	err = exchange(ctx, conn, message{Op: opPanel, Panel: &m}, func(r reply) bool {
		if r.Panel != nil {
			each(*r.Panel)
		}
		return r.Panel != nil && r.Panel.More
	})
	if errors.Is(err, ErrNoDaemon) {
		// Not ErrNoDaemon, after which a caller would try a call that may have run.
		return fmt.Errorf("jig hung up: it has quit, or this command read nothing for %s", ioTimeout)
	}
	return err
}
