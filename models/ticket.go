package models

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// Ticket is a line in a list of tickets. Its text is as agents wrote it, and
// must be cleaned before it is shown.
type Ticket struct {
	Key string `json:"key"`
	// Now is the first line of the notes, or of the Problem on a closed ticket's card.
	Now string `json:"now"`
	// Changed is when the notes or the card were last saved.
	Changed time.Time `json:"changed"`
	// Card is set if it has a card, valid or not.
	Card bool `json:"card"`
	// Workers names those that have it active.
	Workers []string `json:"workers"`
}

// TicketPage names a file of a ticket that a person can edit.
type TicketPage string

// The pages. The card's file is the draft for as long as there is one.
const (
	NotesPage  TicketPage = "notes"
	PlanPage   TicketPage = "plan"
	ChecksPage TicketPage = "checks"
	CardPage   TicketPage = "card"
)

// TicketDetail is all that is shown of one ticket.
type TicketDetail struct {
	Ticket
	Folder       string
	Repositories []string
	// Notes and Plan are Markdown.
	Notes, Plan string
	Checks      []TicketCheck
	// Evidence is the newest first.
	Evidence []Evidence
	// CardText is the card, or else its draft, as Markdown.
	CardText string
	Draft    bool
	// Workflow is workflow.json as a Markdown outline, if there is one.
	Workflow string
	// Problems names the files that are empty or cannot be used, and what to do.
	Problems []string
}

// TicketCheck is something that must be verified before a ticket's work goes on.
type TicketCheck struct {
	ID       CheckID     `json:"id"`
	Text     string      `json:"text"`
	Status   CheckStatus `json:"status"`
	OpenedAt time.Time   `json:"openedAt,omitzero"`
	ClosedAt time.Time   `json:"closedAt,omitzero"`
	Outcome  string      `json:"outcome,omitempty"`
}

// CheckStatus says whether a check is still to be made.
type CheckStatus string

// The statuses.
const (
	CheckOpen   CheckStatus = "open"
	CheckClosed CheckStatus = "closed"
)

// CheckID is a number where jig chose it. Other programs may have chosen text.
type CheckID string

// MarshalJSON writes a number as a number.
func (id CheckID) MarshalJSON() ([]byte, error) {
	if n, err := strconv.Atoi(string(id)); err == nil && strconv.Itoa(n) == string(id) {
		return []byte(id), nil
	}
	return json.Marshal(string(id))
}

// UnmarshalJSON reads a number or a string.
func (id *CheckID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*id = CheckID(strings.TrimSuffix(string(number), ".0"))
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

// Evidence is a line of a ticket's evidence index.
type Evidence struct {
	Time               time.Time
	Tool, Action, File string
	// Gist is its first error line, or else its first line. Only the newest have one.
	Gist string
}

// Closing says how far an attempt to close a ticket got. With neither Closed
// nor Asked, a draft is waiting for a person to fill it in.
type Closing struct {
	Closed bool
	// Asked names the worker whose agent was asked to fill in the draft.
	Asked string
	// File is the path of the card, or of its draft.
	File string
}

// TicketView is what the Tickets pane shows.
type TicketView struct {
	// Tickets has those with workers first, then the last changed.
	Tickets []Ticket
	// Detail is of the ticket asked for, or nil if there is no such ticket.
	Detail *TicketDetail
}

// TicketFeed returns the next view: at once on the first call and when key is
// another than last time, and otherwise when a file has changed. It takes one
// call at a time.
type TicketFeed func(ctx context.Context, key string) (TicketView, error)

// Searcher recalls by text whose last word may be unfinished. It takes one call
// at a time.
type Searcher func(text string) ([]Hit, error)
