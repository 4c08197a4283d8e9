package config

import (
	"strconv"
	"strings"
)

// Memory says how tickets are named, kept and recalled.
type Memory struct {
	// TicketPattern is a valid regular expression, or empty for none.
	TicketPattern string
	// Folder is absolute, or empty for the default.
	Folder string
	Recall Recall
}

// Recall says what is brought back from earlier tickets.
type Recall struct {
	Enabled  bool
	Max      int
	MinScore float64
	// Notes lets automatic recall use tickets that have no card.
	Notes bool
	// MaxNotes is at most Max.
	MaxNotes int
}

func (d *decoder) memory(n *node) {
	settle(d, n, &d.cfg.Memory, []string{"ticket_pattern", "folder", "recall"}, func(m *Memory, key string, value *node) {
		switch {
		case key == "ticket_pattern":
			m.TicketPattern = d.pattern(value)
		case key == "recall":
			d.recall(value, &m.Recall)
		case d.repo:
			d.usersOnly(value)
		default:
			m.Folder = d.folder(value)
		}
	})
}

func (d *decoder) recall(n *node, r *Recall) {
	var maxNotes *node
	ok := d.table(n, []string{"enabled", "max", "min_score", "notes", "max_notes"}, func(key string, value *node) {
		switch key {
		case "enabled":
			r.Enabled = d.flag(value)
		case "max":
			r.Max = d.number(value, 10)
		case "min_score":
			r.MinScore = d.score(value)
		case "notes":
			r.Notes = d.flag(value)
		default:
			maxNotes = value
		}
	})
	if ok && maxNotes != nil {
		outer := d.prefix
		d.prefix = d.keyOf(n)
		r.MaxNotes = d.within(maxNotes, 0, r.Max)
		d.prefix = outer
	}
	r.MaxNotes = min(r.MaxNotes, r.Max)
}

func (d *decoder) score(n *node) float64 {
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	if inRange := value >= 0 && value <= 1000; err != nil || !inRange || n.shape != anInteger && n.shape != aFraction {
		d.fault(n, "is not a score; write a number from 0 to 1000, without quotes")
	}
	return value
}
