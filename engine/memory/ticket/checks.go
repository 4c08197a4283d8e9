package ticket

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"jig/engine/memory/recall/terms"
	"jig/models"
)

const (
	// MaxOpenChecks is the most checks that can be open at once.
	MaxOpenChecks = 20
	// maxCheckText is the most characters in a check's text or outcome.
	maxCheckText = 200
	emptyChecks  = "{\n  \"version\": 1,\n  \"checks\": []\n}\n"
)

// checklist is checks.json. Closed checks stay in it, so no id is used twice.
type checklist struct {
	file   object
	items  []object
	checks []models.TicketCheck
}

// looseTime is zero unless it is an ISO time. Nothing depends on a check's times,
// and they are written back as they were, so an odd one is no fault.
type looseTime time.Time

func (t *looseTime) UnmarshalJSON(data []byte) error {
	_ = (*time.Time)(t).UnmarshalJSON(data)
	return nil
}

func (d dir) checklist() (l checklist, err error) {
	var known struct {
		Checks []struct {
			models.TicketCheck
			OpenedAt looseTime `json:"openedAt"`
			ClosedAt looseTime `json:"closedAt"`
		}
	}
	if l.file, err = d.readObject(checksFile, &known); errors.Is(err, fs.ErrNotExist) {
		return checklist{file: object{"version": encode(formatVersion)}}, nil
	}
	if err != nil {
		return checklist{}, err
	}
	if json.Unmarshal(l.file["checks"], &l.items) != nil || len(l.items) != len(known.Checks) {
		return checklist{}, d.malformed(checksFile, `it has no list called "checks"`)
	}
	seen := map[models.CheckID]bool{}
	for i, read := range known.Checks {
		c := read.TicketCheck
		c.OpenedAt, c.ClosedAt = time.Time(read.OpenedAt), time.Time(read.ClosedAt)
		c.Status = models.CheckStatus(strings.ToLower(strings.TrimSpace(string(c.Status))))
		switch {
		case c.ID == "" || seen[c.ID]:
			return checklist{}, d.malformed(checksFile, fmt.Sprintf("check %d in the list needs an id of its own", i+1))
		case strings.TrimSpace(c.Text) == "":
			return checklist{}, d.malformed(checksFile, fmt.Sprintf("check %d in the list has no text", i+1))
		case c.Status != models.CheckOpen && c.Status != models.CheckClosed:
			return checklist{}, d.malformed(checksFile, fmt.Sprintf(`the status of check %d in the list is neither "open" nor "closed"`, i+1))
		}
		seen[c.ID], l.checks = true, append(l.checks, c)
	}
	return l, nil
}

// Checks returns every check, the oldest first, with text that is one short,
// clean line however the file was edited.
func (t Ticket) Checks() (all []models.TicketCheck, err error) {
	err = t.in(func(d dir) error {
		l, err := d.checklist()
		all = l.checks
		return err
	})
	for i := range all {
		all[i].Text, all[i].Outcome = terms.Shorten(terms.OneLine(all[i].Text), maxCheckText), terms.Shorten(terms.OneLine(all[i].Outcome), maxCheckText)
	}
	return all, err
}

// OpenChecks returns the checks that are open.
func (t Ticket) OpenChecks() ([]models.TicketCheck, error) {
	all, err := t.Checks()
	return onlyOpen(all), err
}

func onlyOpen(all []models.TicketCheck) []models.TicketCheck {
	return slices.DeleteFunc(slices.Clone(all), func(c models.TicketCheck) bool { return c.Status != models.CheckOpen })
}

// AddCheck opens a check.
func (t Ticket) AddCheck(text string) (c models.TicketCheck, err error) {
	if text, err = checkLine("text", text); err != nil {
		return c, err
	}
	if text == "" {
		return c, errors.New("the check has no text; say what must be verified")
	}
	err = t.changeChecks(func(l *checklist) error {
		if len(onlyOpen(l.checks)) >= MaxOpenChecks {
			return fmt.Errorf("%s has %d open checks, which is the limit; close one first", t.Key, MaxOpenChecks)
		}
		c = models.TicketCheck{ID: l.nextID(), Text: text, Status: models.CheckOpen, OpenedAt: stamp()}
		var item object
		err := json.Unmarshal(encode(c), &item)
		l.items = append(l.items, item)
		return err
	})
	return c, err
}

func (l *checklist) nextID() models.CheckID {
	last := int64(0)
	for _, c := range l.checks {
		if n, err := strconv.ParseInt(string(c.ID), 10, 63); err == nil {
			last = max(last, n)
		}
	}
	return models.CheckID(strconv.FormatInt(last+1, 10))
}

// CloseCheck closes an open check, with an outcome that may be empty.
func (t Ticket) CloseCheck(id models.CheckID, outcome string) (c models.TicketCheck, err error) {
	if outcome, err = checkLine("outcome", outcome); err != nil {
		return c, err
	}
	err = t.changeChecks(func(l *checklist) error {
		at := slices.IndexFunc(l.checks, func(c models.TicketCheck) bool { return c.ID == id })
		if at < 0 {
			return fmt.Errorf("%s has no check %.40q; list the checks to see their ids", t.Key, id)
		}
		if c = l.checks[at]; c.Status == models.CheckClosed {
			return fmt.Errorf("check %s is already closed", id)
		}
		c.Status, c.ClosedAt, c.Outcome = models.CheckClosed, stamp(), outcome
		l.items[at].set("status", c.Status)
		l.items[at].set("closedAt", c.ClosedAt)
		if outcome != "" {
			l.items[at].set("outcome", outcome)
		}
		return nil
	})
	return c, err
}

func (t Ticket) changeChecks(change func(*checklist) error) error {
	return t.locked(func(d dir) error {
		l, err := d.checklist()
		if err == nil {
			err = change(&l)
		}
		if err != nil {
			return err
		}
		l.file.set("checks", l.items)
		return d.write(checksFile, encode(l.file))
	})
}

func checkLine(what, text string) (string, error) {
	if size := utf8.RuneCountInString(strings.TrimSpace(text)); size > maxCheckText {
		return "", fmt.Errorf("the %s has %d characters; shorten it to %d or fewer", what, size, maxCheckText)
	}
	return terms.OneLine(text), nil
}

func stamp() time.Time { return time.Now().UTC().Truncate(time.Second) }
