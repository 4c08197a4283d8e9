package ticket

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
	"jig/models"
)

const sections = "## Problem\nIt hung.\n## Cause\nA leak.\n## Fix\nClose it.\n"

func worked(t *testing.T) Ticket {
	ticket := made(t)
	testkit.Write(t, ticket.File(page.NotesFile), "## Now\nOrderService hangs, as in OPS-4\n")
	testkit.Must(t, errors.Join(ticket.Bind("/a/shop"), ticket.Bind("/b/shop"), second(ticket.SaveEvidence("bash", "", "ERROR the pool is exhausted\n"))))
	return ticket
}

func TestOnlyATicketWithNotesOrEvidenceGetsADraft(t *testing.T) {
	ticket := made(t)
	if _, err := ticket.Draft(plainly); !errors.Is(err, errUnchanged) {
		t.Fatal(err)
	}
	testkit.Must(t, second(ticket.SaveEvidence("bash", "", "something")))
	testkit.Must(t, second(ticket.Draft(plainly)))
}

func TestAFilledDraftBecomesTheCardUnderFreshFrontMatter(t *testing.T) {
	ticket := worked(t)
	draft, err := ticket.Draft(plainly)
	testkit.Must(t, err)
	if _, err := ticket.FileDraft(plainly); !errors.As(err, new(*page.CardError)) {
		t.Fatalf("placeholders gave %v", err)
	}
	testkit.Write(t, draft, "---\nticket: [\n---\n"+sections)
	testkit.Must(t, second(ticket.Draft(plainly))) // asking again must not undo that
	testkit.Must(t, second(ticket.FileDraft(plainly)))
	card, _, err := ticket.Card()
	got := slices.Concat(card.Repositories, card.Keys, card.Identifiers, card.Errors, []string{card.Fix})
	if want := []string{"shop", "OPS-4", "OrderService", "ERROR the pool is exhausted", "Close it."}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ticket.FileDraft(plainly); !errors.Is(err, ErrNoDraft) {
		t.Errorf("filing twice gave %v", err)
	}
}

func TestAMalformedCardIsNeverOverwritten(t *testing.T) {
	ticket, broken := worked(t), "---\nticket: [\n---\n"+sections
	testkit.Write(t, ticket.File(page.DraftFile), sections)
	testkit.Write(t, ticket.File(page.CardFile), broken)
	testkit.Refused(t, second(ticket.Draft(plainly)), "does not overwrite")
	testkit.Refused(t, second(ticket.FileDraft(plainly)), "does not overwrite")
	testkit.Refused(t, ticket.Finish(plainly, time.Time{}), "not YAML")
	if got := testkit.Read(t, ticket.File(page.CardFile)); got != broken {
		t.Errorf("it became %q", got)
	}
}

func TestAPersonsOwnCardClosesTheTicketUnlessItIsFromBefore(t *testing.T) {
	ticket := worked(t)
	if name, err := ticket.Editable(models.CardPage, plainly); name != page.DraftFile || err != nil {
		t.Fatalf("would edit %q: %v", name, err)
	}
	testkit.Refused(t, ticket.Verify(page.DraftFile, plainly), "placeholder")
	testkit.Write(t, ticket.File(page.CardFile), bom+strings.ReplaceAll(sections, "\n", "\r\n"))
	testkit.Must(t, ticket.Finish(plainly, time.Time{}))
	testkit.Contains(t, testkit.Read(t, ticket.File(page.CardFile)), "ticket: ENG-1", "It hung.")
	if _, err := os.Stat(ticket.File(page.DraftFile)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the draft is left: %v", err)
	}
	if err := ticket.Finish(plainly, time.Now().Add(time.Second)); !errors.Is(err, ErrNoDraft) {
		t.Errorf("reopened, it gave %v", err)
	}
}
