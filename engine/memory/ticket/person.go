package ticket

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"jig/config/textfile"
	"jig/engine/memory/ticket/page"
	"jig/models"
)

// Finish closes a ticket with what is already written: a filled draft, or a card
// saved later than both the draft and since. Otherwise the error is FileDraft's.
func (t Ticket) Finish(how Filing, since time.Time) error {
	if _, err := t.FileDraft(how); err == nil || !t.cardIsNewer(since) {
		return err
	}
	if err := t.adopt(how); err != nil {
		return err
	}
	return t.locked(func(d dir) error {
		if _, exists := d.stat(page.DraftFile); !exists {
			return nil
		}
		return d.retire(page.DraftFile)
	})
}

func (t Ticket) cardIsNewer(since time.Time) (newer bool) {
	_ = t.in(func(d dir) error { // a folder that cannot be opened has no card
		card, exists := d.stat(page.CardFile)
		draft, _ := d.stat(page.DraftFile)
		newer = exists && !card.changed.Before(since) && !card.changed.Before(draft.changed)
		return nil
	})
	return newer
}

// adopt checks a card that a person wrote, with errors as for Card. One that is
// only the three sections is given its front matter.
func (t Ticket) adopt(how Filing) error {
	return t.locked(func(d dir) error {
		data, err := d.head(page.CardFile, page.MaxCard+1)
		if err != nil {
			return err
		}
		if text, _ := textfile.Decode(data); !strings.HasPrefix(strings.TrimSpace(text), "#") {
			_, err = d.card(t.Key)
			return err
		}
		card, err := t.complete(page.CardFile, data, how)
		if err != nil {
			return err
		}
		return d.write(page.CardFile, card.Bytes())
	})
}

// Editable returns the name of a page's file for a person's editor, making the
// file if need be. It refuses a link, through which they would edit another file.
func (t Ticket) Editable(which models.TicketPage, how Filing) (name string, err error) {
	missing := false
	err = t.in(func(d dir) (err error) {
		switch which {
		case models.PlanPage:
			name, err = planFile, d.create(planFile, []byte(planTemplate))
		case models.ChecksPage:
			name, err = checksFile, d.create(checksFile, []byte(emptyChecks))
		case models.CardPage:
			name = d.cardFile()
		default:
			name, err = page.NotesFile, d.create(page.NotesFile, []byte(page.NotesTemplate))
		}
		if err == nil {
			_, err = d.head(name, 0)
		}
		missing = errors.Is(err, fs.ErrNotExist)
		return err
	})
	if missing && which == models.CardPage {
		_, err = t.Draft(how)
		return page.DraftFile, err
	}
	return name, err
}

// cardFile names the draft, unless there is none or the card is newer.
func (d dir) cardFile() string {
	card, _ := d.stat(page.CardFile)
	if draft, exists := d.stat(page.DraftFile); exists && !card.changed.After(draft.changed) {
		return page.DraftFile
	}
	return page.CardFile
}

// Verify says what is wrong with a file that Editable named.
func (t Ticket) Verify(name string, how Filing) error {
	switch name {
	case page.CardFile:
		return t.adopt(how)
	case page.DraftFile:
		return t.in(func(d dir) error {
			data, err := d.head(name, page.MaxCard+1)
			if err != nil {
				return err
			}
			_, err = page.ReadDraft(data)
			return d.fail(name, err)
		})
	case checksFile:
		_, err := t.Checks()
		return err
	}
	return nil
}
