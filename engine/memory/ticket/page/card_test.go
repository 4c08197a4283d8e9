package page

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jig/engine/sys/testkit"
)

func sample() Card {
	return Card{
		Facts{
			Ticket: "PAY-12", ClosedAt: time.Date(2026, 3, 31, 14, 0, 0, 0, time.UTC), Repositories: []string{"billing"},
			Identifiers: []string{"InvoiceWriter", "502 /invoices/{id}"}, Errors: []string{"PoolTimeoutError: no connection after <n>ms"},
		},
		"Invoices time out at month's end.", "InvoiceWriter holds a connection while it renders.", "Render first, in the café branch.",
	}
}

func TestCardsReadAsIntended(t *testing.T) {
	stored := testkit.Read(t, "testdata/card-v1.md")
	if got := string(sample().Bytes()); got != stored {
		t.Errorf("wrote\n%s", got)
	}
	_, body, _ := strings.Cut(stored, "---\n\n")
	for _, text := range []string{
		stored, strings.ReplaceAll(stored, "## Cause", "### cause:"), strings.Replace(stored, "---\n\n", "", 1), strings.TrimPrefix(stored, "---\n"),
		"---\n# mine\nerrors:\n- PoolTimeoutError: no connection after <n>ms\nidentifiers: [InvoiceWriter, '502 /invoices/{id}']\n" +
			"keys:\nrepositories: billing\nclosed_at: 2026-03-31 16:00 +02:00\nowner: me\nTicket: \"PAY-12\"\n--- \n" + body,
	} {
		for saved, text := range savedAs(text) {
			if got, err := ReadCard("PAY-12", []byte(text)); err != nil || !reflect.DeepEqual(got, sample()) {
				t.Errorf("%s: %q gave %+v, %v", saved, text, got, err)
			}
		}
	}
}

func TestARejectionSaysWhatToDo(t *testing.T) {
	c := sample()
	for _, edit := range []struct{ from, to, want string }{
		{"## Fix\n\n" + c.Fix, "", "## Fix is missing: add it"},
		{c.Cause, " ", "## Cause is empty"},
		{c.Cause, "<why it happened>\nA leak.", "## Cause still has its placeholder"},
		{c.Fix, strings.Repeat("é", 401), "## Fix has 401 characters: shorten it to 400"},
		{c.Fix, "x\n## Notes\ny", `remove the section "## Notes"`},
		{c.Fix, "x\n## Fix\ny", "## Fix appears more than once"},
		{"## Problem", "Done!\n## Problem", `outside the three sections, which starts "Done!"`},
		{"ticket: PAY-12", "ticket: PAY-13", "set it to the folder's name, PAY-12"},
		{"2026-03-31T14:00:00Z", "01/02/2026", "`closedAt` is \"01/02/2026\""},
		{"keys: []", "keys: {a: b}", "`keys` is not a list"},
		{"keys: []", "keys: [", "not YAML (line"},
		{"version: 1", "version: 2", "upgrade jig"},
		{string(c.frontMatter()), "", "the front matter is missing"},
		{c.Fix, strings.Repeat("x", MaxCard), "over 64 KB"},
	} {
		_, err := ReadCard("PAY-12", []byte(strings.Replace(string(c.Bytes()), edit.from, edit.to, 1)))
		if got, ok := errors.AsType[*CardError](err); !ok || len(got.Faults) != 1 || !strings.Contains(got.Error(), edit.want) {
			t.Errorf("wanted %q, got %v", edit.want, err)
		}
	}
	c.Fix = strings.Repeat("é", 400)
	if _, err := ReadCard("PAY-12", c.Bytes()); err != nil {
		t.Errorf("a section at the limit: %v", err)
	}
}

func TestADraftsFrontMatterIsRestoredButNotItsSections(t *testing.T) {
	c := sample()
	_, err := ReadDraft(Draft(c.Facts))
	if got, ok := errors.AsType[*CardError](err); !ok || len(got.Faults) != 3 {
		t.Errorf("an unfilled draft gave %v", err)
	}
	body := strings.TrimPrefix(string(c.Bytes()), string(c.frontMatter()))
	for _, front := range []string{"", "---\nticket: X-1\n---\n", "---\n]: {\n---\n", "---\nkeys:\n  - A-1\n", "ticket: PAY-12\n---\n"} {
		if got, err := ReadDraft([]byte(front + body)); err != nil || !reflect.DeepEqual(got, Card{Problem: c.Problem, Cause: c.Cause, Fix: c.Fix}) {
			t.Errorf("%q gave %+v, %v", front, got, err)
		}
	}
	if _, err := ReadDraft([]byte("Here is the card:\n" + body)); err == nil {
		t.Error("other text passed for front matter")
	}
}

func TestAnyFactSurvivesTheFile(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"x\n---\n## Fix", "null", "~", "1e3", "- a", "a: b", "a #b", "```", "*x", " "})
	rapid.Check(t, func(t *rapid.T) {
		c := sample()
		c.Errors = rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringN(1, 160, -1)), 1, 10).Draw(t, "errors")
		if got, err := ReadCard(c.Ticket, c.Bytes()); err != nil || !reflect.DeepEqual(got, c) {
			t.Fatalf("%s gave %q, %v", c.Bytes(), got.Errors, err)
		}
	})
}
