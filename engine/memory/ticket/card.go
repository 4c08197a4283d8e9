package ticket

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"jig/config/textfile"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
)

// The reasons why a ticket cannot be closed that callers act on.
var (
	errUnchanged = errors.New("has no notes and no evidence, so there is nothing to put on a card")
	ErrNoDraft   = errors.New("has no draft of a card")
)

// Filing is what writing a card needs.
type Filing struct {
	// Pattern is memory.ticketPattern.
	Pattern string
	Redact  Redact
}

// Changed reports whether there is anything to write a card about: notes that
// say more than the template, or evidence.
func (t Ticket) Changed() (bool, error) {
	notes, err := t.Notes()
	if err != nil || !notes.Untouched() {
		return err == nil, err
	}
	evidence, err := t.evidenceText(1)
	return evidence != "", err
}

// Query returns the notes and the newest evidence, for recall to search by.
func (t Ticket) Query() (string, error) {
	notes, err := t.Notes()
	if err != nil {
		return "", err
	}
	now, decisions := notes.Prose()
	evidence, err := t.evidenceText(evidenceRead)
	// Evidence is mostly noise, so only what a card would keep of it counts.
	found := terms.Summarise(t.Key, nil, "", evidence)
	return strings.TrimSpace(strings.Join(slices.Concat([]string{now, decisions}, found.Errors, found.Identifiers, found.Keys), "\n")), err
}

// facts gathers a card's front matter.
func (t Ticket) facts(how Filing) (page.Facts, error) {
	var keys *regexp.Regexp
	if how.Pattern != "" {
		keys, _ = regexp.Compile(how.Pattern) // config has checked it
	}
	notes, err := t.Notes()
	if err != nil {
		return page.Facts{}, err
	}
	// A card is worth having even if these two cannot be read.
	evidence, _ := t.evidenceText(evidenceRead)
	paths, _ := t.Repositories()
	if notes.Text, err = how.Redact(notes.Text); err == nil {
		evidence, err = how.Redact(evidence)
	}
	if err != nil {
		return page.Facts{}, err
	}
	found := terms.Summarise(t.Key, keys, notes.Text, evidence)
	facts := page.Facts{Ticket: t.Key, ClosedAt: stamp(), Keys: found.Keys, Identifiers: found.Identifiers, Errors: found.Errors}
	for _, path := range paths {
		if name := filepath.Base(path); path != "" && !slices.Contains(facts.Repositories, name) {
			facts.Repositories = append(facts.Repositories, name)
		}
	}
	return facts, nil
}

// Card reads the card, and says when it was saved. The error is fs.ErrNotExist
// if there is none, and a *page.CardError if it is malformed.
func (t Ticket) Card() (card page.Card, saved time.Time, err error) {
	err = t.in(func(d dir) error {
		e, _ := d.stat(page.CardFile)
		saved = e.changed
		card, err = d.card(t.Key)
		return err
	})
	return card, saved, err
}

func (d dir) card(key string) (page.Card, error) {
	data, err := d.head(page.CardFile, page.MaxCard+1)
	if err != nil {
		return page.Card{}, err
	}
	card, err := page.ReadCard(key, data)
	return card, d.fail(page.CardFile, err)
}

// replaceable refuses to overwrite a card that cannot be read. Its error is not
// a *page.CardError, which callers would take for a fault in the draft.
func (d dir) replaceable(key string) error {
	if _, err := d.card(key); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errors.New(err.Error() + "; jig does not overwrite it, so mend it or move it away")
	}
	return nil
}

// Draft writes a card to be filled in, and returns its path. A draft that is
// already there is kept, since somebody may have begun it. The error is
// errUnchanged if the ticket has not Changed.
func (t Ticket) Draft(how Filing) (path string, err error) {
	changed, err := t.Changed()
	if err != nil {
		return "", err
	}
	if !changed {
		return "", fmt.Errorf("%s %w", t.Key, errUnchanged)
	}
	facts, err := t.facts(how)
	if err != nil {
		return "", err
	}
	return t.File(page.DraftFile), t.locked(func(d dir) error {
		if err := d.replaceable(t.Key); err != nil {
			return err
		}
		begun, err := optional(d.head(page.DraftFile, 1))
		if err != nil || len(begun) > 0 {
			return err
		}
		return d.write(page.DraftFile, page.Draft(facts))
	})
}

// FileDraft checks the draft and makes it the card, under fresh front matter.
// The error is ErrNoDraft if there is none, and a *page.CardError if its
// sections need correcting. Recall finds the card with no further step.
func (t Ticket) FileDraft(how Filing) (card page.Card, err error) {
	err = t.locked(func(d dir) error {
		data, err := d.head(page.DraftFile, page.MaxCard+1)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s %w", t.Key, ErrNoDraft)
		}
		if err != nil {
			return err
		}
		if card, err = t.complete(page.DraftFile, data, how); err != nil {
			return err
		}
		if err := d.replaceable(t.Key); err != nil {
			return err
		}
		if err := d.write(page.DraftFile, card.Bytes()); err != nil {
			return err
		}
		defer d.sync()
		return d.rename(page.DraftFile, page.CardFile)
	})
	return card, err
}

// complete makes a card of the sections in a file, redacted and under fresh front matter.
func (t Ticket) complete(name string, data []byte, how Filing) (page.Card, error) {
	text, unclean := textfile.Decode(data)
	text, err := how.Redact(text)
	if err != nil {
		return page.Card{}, err
	}
	if len(data) <= page.MaxCard && unclean == nil { // or else it must fail as it is
		data = []byte(text)
	}
	card, err := page.ReadDraft(data)
	if err != nil {
		return card, fmt.Errorf("%s: %w", t.File(name), err)
	}
	card.Facts, err = t.facts(how)
	return card, err
}
