package models

import "time"

// Hit is an earlier ticket that recall found. Its text has no control
// characters other than newlines and tabs.
type Hit struct {
	Key   string  `json:"key"`
	Score float64 `json:"score"`
	// Reason says in one line what the ticket and the query share.
	Reason string `json:"reason"`
	// Card is false for a ticket that is known only by its notes.
	Card bool `json:"card"`
	// Date is when the card was closed, or the notes last changed.
	Date time.Time `json:"date"`
	// Title is the first line of the card's Problem, or of the notes.
	Title string `json:"title"`
	// A card has Cause and Fix, and notes have an Excerpt.
	Cause   string `json:"cause,omitempty"`
	Fix     string `json:"fix,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	// Terms are the matches to highlight, as the hit spells them, longest first.
	Terms []string `json:"terms,omitempty"`
}
