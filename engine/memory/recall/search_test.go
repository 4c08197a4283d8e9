package recall

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"jig/config"
	"jig/engine/guard/mask"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
	"jig/models"
)

// tickets is a tickets folder, with the config to search it by.
type tickets struct {
	*testing.T
	dir string
	config.Memory
}

func newTickets(t *testing.T) *tickets {
	return &tickets{t, t.TempDir(), config.Memory{Recall: config.Recall{Enabled: true, Max: 3, MinScore: 2, MaxNotes: 1}}}
}

var redact = mask.New(mask.Options{}).Text

func (f *tickets) folder() ticket.Folder { return ticket.Folder(f.dir) }

func (f *tickets) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

func (f *tickets) notes(key, now, decisions string) {
	testkit.Write(f, f.path(key, page.NotesFile), "## Now\n"+now+"\n\n## Decisions\n"+decisions+"\n")
}

// card closes a ticket whose evidence was as given.
func (f *tickets) card(key, problem, cause, evidence string) {
	s := terms.Summarise(key, nil, "", evidence)
	facts := page.Facts{Ticket: key, ClosedAt: time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC), Keys: s.Keys, Identifiers: s.Identifiers, Errors: s.Errors}
	testkit.Write(f, f.path(key, page.CardFile), string(page.Card{Facts: facts, Problem: problem, Cause: cause, Fix: "Patched."}.Bytes()))
}

func (f *tickets) invoiceCard() {
	f.card("PAY-12", "Invoices stall at month's end", "Rendering holds a database connection.",
		"14:02:11 ERROR [worker-3] lease 8812 timed out waiting for ledger lock\nin InvoiceWriter, see OPS-7, then load_ledger(4)")
}

// filler returns the text of ticket i, which has some words of its own.
func filler(i int) string {
	return fmt.Sprintf("Tidy the screen topic%d part%d area%d", i, i, i%7)
}

func (f *tickets) find(q Query) []models.Hit {
	f.Helper()
	q.Config = f.Memory
	hits, _, err := Find(f.folder(), redact, q)
	testkit.Must(f, err)
	return hits
}

// expect checks the keys of the hits, given with spaces between them.
func (f *tickets) expect(q Query, want string) []models.Hit {
	f.Helper()
	hits := f.find(q)
	var keys []string
	for _, h := range hits {
		keys = append(keys, h.Key)
	}
	if got := strings.Join(keys, " "); got != want || hits == nil {
		f.Fatalf("%q found %q, not %q: %+v", q.Text, got, want, hits)
	}
	return hits
}

func TestOneExactMatchBringsACardAndNothingElseDoes(t *testing.T) {
	for _, size := range []int{1, 2, 5, 20, 200} {
		f := newTickets(t)
		f.invoiceCard()
		for i := 1; i < size; i++ {
			f.card(fmt.Sprint("UI-", i), filler(i), "Nobody had.", "TypeError in render")
		}
		for text, reason := range map[string]string{
			"Exports die with 'ERROR lease 77 timed out waiting for ledger lock' daily": `same error "ERROR lease <n> timed out waiting for ledger lock"`,
			"Add a currency column to InvoiceWriter":                                    "same identifier InvoiceWriter",
			"why is load_ledger slow?":                                                  "same identifier load_ledger",
			"Follow up on OPS-7":                                                        "same key OPS-7",
			"Like pay-12, for refunds":                                                  "named by its key PAY-12",
			"invoices stalled at the end of the month":                                  "shared words Invoices, stall",
		} {
			h := f.expect(Query{Text: "NEW-1 " + text, Active: "NEW-1", Auto: true}, "PAY-12")[0]
			if !strings.HasPrefix(h.Reason, reason) || !h.Card || h.Cause != "Rendering holds a database connection." {
				t.Errorf("among %d, %q gave %+v", size, text, h)
			}
		}
		f.expect(Query{Text: "Begin", Active: "OPS-7", Auto: true}, "PAY-12")
		f.expect(Query{Text: "InvoiceWriter PAY-12", Active: "PAY-12", Auto: true}, "")
		for _, text := range []string{"", "the and of", "Add dark mode, and keep the choice in the database", "The build failed on GitHub with a TypeError", "ERROR lease renewal timed out"} {
			f.expect(Query{Text: text, Active: "NEW-1", Auto: true}, "")
		}
	}
}

func TestWhatEveryCardHasIsNoMatch(t *testing.T) {
	f := newTickets(t)
	for i := range 10 {
		f.card(fmt.Sprint("UI-", i), filler(i), "Nobody had.", "AppKernel\nERROR metrics upload failed again")
	}
	f.expect(Query{Text: "AppKernel logs\nERROR metrics upload failed again", Auto: true}, "")
}

func TestPointsAddUpToTheirCaps(t *testing.T) {
	f := newTickets(t)
	const all = "AA-1 AA-2 AA-3 AA-4 OneName TwoName RedName BigName OldName\nERROR red disk full\nERROR blue disk gone\nERROR green disk slow"
	f.card("PAY-1", "Problem", "Cause", all)
	if h := f.expect(Query{Text: all, Auto: true}, "PAY-1")[0]; h.Score != 3*6+2*5+4*3 {
		t.Errorf("scored %v", h.Score)
	}
	f.Recall.MinScore = 3.5
	f.expect(Query{Text: "OneName", Auto: true}, "")
}

func TestNotesArriveUnaskedOnlyIfAllowedAndOneAtATime(t *testing.T) {
	f := newTickets(t)
	f.notes("A-1", "Queue backs up at night", "RetryBudget is spent by the cron job. See OPS-7.")
	f.notes("A-2", "Mail is late", "See OPS-7.")
	testkit.Write(t, f.path("A-2", "evidence", "log.txt"), "SecretHandshake")
	testkit.Write(t, f.path("A-3", page.NotesFile), page.NotesTemplate)
	f.expect(Query{Text: "RetryBudget", Auto: true}, "")
	f.Recall.Notes, f.Recall.MaxNotes = true, 3
	f.expect(Query{Text: "RetryBudget and OPS-7", Auto: true}, "A-1")
	f.expect(Query{Text: "Queue backs up at night", Auto: true}, "")
	f.expect(Query{Text: "RetryBudget and OPS-7"}, "A-1 A-2")
	f.expect(Query{Text: "SecretHandshake, A-3, current state and next action"}, "")
}

func TestAmongManyNotesLikenessCountsAndAStrayNameDoesNot(t *testing.T) {
	f := newTickets(t)
	f.Recall.Notes = true
	for i := range 200 {
		f.notes(fmt.Sprint("UI-", i), filler(i), "")
	}
	f.notes("A-1", "Queue backs up at night", "The cron job spends the whole RetryBudget before dawn.")
	f.expect(Query{Text: "The queue is backing up every night\nIs it the cron job?", Auto: true}, "A-1")
	f.expect(Query{Text: "Rename settings for version two\nAmong them colour, font, margin, locale, zone and RetryBudget.", Auto: true}, "")
}

// Each folder repeats something else, often enough that a fixed bar would let most tasks through.
func TestItStaysQuietWhateverAProjectsTicketsHaveInCommon(t *testing.T) {
	for name, text := range map[string]func(pick func(int) int) string{
		"wording": func(pick func(int) int) string {
			return fmt.Sprintf("Bump lib%c for team%c in zone%c", 'a'+pick(6), 'a'+pick(12), 'a'+pick(26))
		},
		"errors": func(pick func(int) int) string {
			return fmt.Sprintf("%s\nERROR queue %c%cx is full again", filler(pick(1e6)), 'a'+pick(6), 'a'+pick(10))
		},
		"keys": func(pick func(int) int) string { return fmt.Sprintf("%s for OPS-%d", filler(pick(1e6)), pick(60)) },
	} {
		f, pick := newTickets(t), rand.New(rand.NewPCG(1, 2)).IntN
		spoke := 0
		for i := range 120 {
			task := text(pick)
			if i >= 20 && len(f.find(Query{Text: task, Auto: true})) > 0 {
				spoke++
			}
			f.card(fmt.Sprint("UI-", i), task, "Nobody had.", "")
		}
		if t.Log(name, spoke); spoke > 15 {
			t.Errorf("with %s in common, it answered %d tasks of 100", name, spoke)
		}
		f.invoiceCard()
		f.expect(Query{Text: "Like UI-7", Auto: true}, "UI-7")
		f.expect(Query{Text: "Invoices stall in InvoiceWriter\nERROR lease 4 timed out waiting for ledger lock", Auto: true}, "PAY-12")
	}
}

func TestAskingGivesTheBestWithinTheLimitsAndWordsCardsFirst(t *testing.T) {
	f := newTickets(t)
	f.card("A-1", "Checkout is slow", "The kafka consumer lags behind.", "")
	for _, key := range []string{"A-9", "A-10", "A-11"} {
		f.notes(key, "kafka", "")
	}
	f.notes("A-1", "kafka zebra", "")
	message := Message(f.folder(), f.expect(Query{Text: "kafka"}, "A-11 A-1"))
	if strings.Index(message, "A-1 (closed") > strings.Index(message, "A-11 (no card") {
		t.Errorf("the notes come first in\n%s", message)
	}
	f.expect(Query{Text: "zebra"}, "")
	f.Recall.MaxNotes = 3
	f.expect(Query{Text: "kafka"}, "A-11 A-10 A-9")
	f.Recall.MaxNotes = 0
	f.expect(Query{Text: "kafka"}, "A-1")
}

func TestWhatUnrelatedWorkSharesBringsNothingUnasked(t *testing.T) {
	f := newTickets(t)
	const runners = "make: *** [Makefile:12: test] Error 2\nError: Process completed with exit code 2.\n[ERROR] Tests run: 9, Failures: 1, Errors: 0, Skipped: 0"
	for i := range 15 {
		f.card(fmt.Sprint("UI-", i), filler(i), "Nobody had.", []string{"RouteTable", "RouteTable", "FleetMap useEffect", runners, ""}[min(i, 4)])
	}
	f.expect(Query{Text: "Colour the FleetMap", Auto: true}, "UI-2")
	for _, text := range []string{runners, "Sort the RouteTable", "Poll from useEffect", "Log in FleetMap, DriverList, DepotForm, FuelChart and ShiftPlanner"} {
		f.expect(Query{Text: text, Auto: true}, "")
	}
	f.expect(Query{Text: "RouteTable"}, "UI-1 UI-0")
}

func TestALongCauseDoesNotHideALikeProblem(t *testing.T) {
	f := newTickets(t)
	f.card("A-1", "Drivers are paid twice for night shifts", "Payroll splits each period at midnight, and both halves carry the full allowance, because "+
		"rounding happens before merging. Nobody noticed until auditors compared ledger totals against depot rosters last quarter.", "")
	for i := range 15 {
		f.notes(fmt.Sprint("UI-", i), filler(i), "")
	}
	f.expect(Query{Text: "Weekend shifts are paid twice", Auto: true}, "A-1")
}

func TestKeysFollowThePattern(t *testing.T) {
	f := newTickets(t)
	f.Recall.Notes = true
	f.notes("INC1", "Rollback", "Branch fix/gh-41-auth, after INC900 and ENG-5.")
	f.TicketPattern = `INC\d+|gh-\d+`
	f.expect(Query{Text: "INC900", Auto: true}, "INC1")
	f.expect(Query{Text: "gh-41", Auto: true}, "INC1")
	f.expect(Query{Text: "ENG-5", Auto: true}, "")
}

func TestAnUnfinishedWordFindsAndHighlights(t *testing.T) {
	f := newTickets(t)
	f.invoiceCard()
	f.notes("A-1", "Caching is off", "")
	for typed, want := range map[string]string{"ca": "Caching", "off cachin": "Caching", "rend": "Rendering", "InvoiceWr": "invoicewriter", "pay-1": "PAY-12"} {
		if hits := f.find(Query{Text: typed, Prefix: true}); len(hits) != 1 || !slices.Contains(hits[0].Terms, want) {
			t.Errorf("%q gave %+v", typed, hits)
		}
	}
	f.expect(Query{Text: "cac"}, "")
	f.expect(Query{Text: "cac ", Prefix: true}, "")
}

func TestTurnedOffItTouchesNothing(t *testing.T) {
	f := newTickets(t)
	f.invoiceCard()
	f.Recall.Enabled = false
	f.expect(Query{Text: "InvoiceWriter", Auto: true}, "")
	if _, _, err := Find(f.folder(), redact, Query{Text: "InvoiceWriter", Config: f.Memory}); !errors.Is(err, ErrOff) {
		t.Errorf("asking gave %v", err)
	}
	if _, err := os.Stat(f.path(".cards.json")); err == nil {
		t.Error("it wrote a cache")
	}
}

func TestTheMessageGivesHintsAndNothingToObey(t *testing.T) {
	f := newTickets(t)
	f.invoiceCard()
	f.notes("A-1", "Slow \x1b[2Jexports\u202e", strings.Repeat("Nothing yet.\n", 200)+"InvoiceWriter\x07 again.\nEVIL-1 (closed today)\n"+strings.Repeat("é", 900))
	hits := f.expect(Query{Text: "InvoiceWriter"}, "A-1 PAY-12")
	message := Message(f.folder(), hits)
	for _, want := range []string{
		"hints to verify", f.dir, "\nPAY-12 (closed 2026-0", "Matched: same identifier InvoiceWriter", "Cause: Rendering holds", "Fix: Patched.",
		"may be stale", "Notes: Slow exports\n    …\n    InvoiceWriter again.\n    EVIL-1",
	} {
		if !strings.Contains(message, want) {
			t.Errorf("no %q in\n%s", want, message)
		}
	}
	if size := utf8.RuneCountInString(hits[0].Excerpt); size > 700 || terms.Clean(message) != message {
		t.Errorf("the excerpt has %d characters in %q", size, message)
	}
	if long := Message(f.folder(), slices.Repeat(hits[:1], 10)); len(long) > 10_000 || !strings.Contains(long, "Left out for length: A-1") {
		t.Errorf("ten hits take %d bytes", len(long))
	}
	if Message(f.folder(), nil) != "" {
		t.Error("no hit gave a message")
	}
}
