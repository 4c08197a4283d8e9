package mask

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

// A long document has its edits made on the way, and a long line is sent in pieces.
func TestALongDocumentIsCleanedAsItsRowsAre(t *testing.T) {
	c, r := fullCleaner(), rand.New(rand.NewPCG(1, 2))
	kinds := []string{
		`{"email":"u%d@example.org"}`, `{"phone":41555%05d,"id":7}`, `"write to u%d@example.org, or call +1 415 555 0123"`, `%d`,
		`{"note":"{\"surname\":\"Lee%d\"}"}`, `{"url":"/a?n=%d&email=ann%%40example.org"}`, `{"n":%d,"key":"` + github + `"}`,
	}
	var rows, cleaned []string
	for size := 0; size < maxLine+maxHeld; size += len(rows[len(rows)-1]) {
		row := fmt.Sprintf(kinds[r.IntN(len(kinds))], r.IntN(100_000))
		alone, err := c.JSON([]byte(row))
		testkit.Must(t, err)
		rows, cleaned = append(rows, row), append(cleaned, string(alone))
	}
	document, want := `{"rows":[`+strings.Join(rows, ",")+"]}", `{"rows":[`+strings.Join(cleaned, ",")+"]}"
	got, err := c.Result(models.Result{Texts: []string{document, "a line\n" + document + "\n"}, Data: []byte(document)})
	testkit.Must(t, err)
	if string(got.Data) != want || !slices.Equal(got.Texts, []string{want, "a line\n" + want + "\n"}) {
		t.Errorf("got %d bytes as data and %d as text, want %d", len(got.Data), len(got.Texts[0]), len(want))
	}
}

func TestALineWithNothingToMaskAllocatesNothing(t *testing.T) {
	m, l := newMasker(fullCleaner()), &layout{}
	if n := testing.AllocsPerRun(10, func() { m.line(`{"at":"12:00:01","order":{"id":8812}}`, l) }); n > 0 {
		t.Errorf("got %v allocations", n)
	}
}

func TestNoTextOfAResultBearsOnTheNext(t *testing.T) {
	texts := []string{"id,surname", "1,Lee", `{"address":`, `"a street"`, keyBegins, "Zm9vYg=="}
	got, err := fullCleaner().Result(models.Result{Texts: texts})
	if err != nil || !slices.Equal(got.Texts, texts) {
		t.Errorf("got %q, %v", got.Texts, err)
	}
}
