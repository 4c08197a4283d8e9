package config

import (
	"strconv"
	"strings"
)

// Memory says how tickets are named, kept and recalled.
type Memory struct {
	// TicketPattern is a valid regular expression, or empty for none.
	TicketPattern string `config:"ticket_pattern,pattern"`
	// Folder is absolute, or empty for the default.
	Folder string `config:"folder,folder,user"`
	Recall Recall `config:"recall"`
}

// Recall says what is brought back from earlier tickets.
type Recall struct {
	Enabled  bool    `config:"enabled"`
	Max      int     `config:"max,1-10"`
	MinScore float64 `config:"min_score,score"`
	// Notes lets automatic recall use tickets that have no card.
	Notes bool `config:"notes"`
	// MaxNotes is at most Max.
	MaxNotes int `config:"max_notes,0-10"`
}

// fitNotes lowers MaxNotes to Max, unless the section itself sets it higher.
func (d *decoder) fitNotes(section *node, r *Recall) bool {
	if recall := child(section, "recall"); has(recall, "max_notes") && r.MaxNotes > r.Max {
		defer d.enter(section)()
		defer d.enter(recall)()
		d.within(child(recall, "max_notes"), 0, r.Max)
		return false
	}
	r.MaxNotes = min(r.MaxNotes, r.Max)
	return true
}

func (d *decoder) score(n *node) float64 {
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	if inRange := value >= 0 && value <= 1000; err != nil || !inRange || n.shape != anInteger && n.shape != aFraction {
		d.fault(n, "is not a score; write a number from 0 to 1000, without quotes")
	}
	return value
}
