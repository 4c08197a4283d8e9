package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
	"jig/models"
)

var (
	ticketSet = flag.String("tickets", "recall-hadoop", "the subfolder of -data with tickets.jsonl and queries.jsonl")
	asCards   = flag.Bool("cards", false, "write each ticket as a card, not as notes")
)

// recallBudget is the most that a warm recall over 10,000 tickets may take.
const recallBudget = 150 * time.Millisecond

// labelledTicket is a line of tickets.jsonl, or with Related, of queries.jsonl.
type labelledTicket struct {
	Key, Title, Body string
	Related          []string
}

func (t labelledTicket) text() string { return t.Title + "\n" + t.Body }

func (t labelledTicket) write(b *testing.B, folder string) {
	if *asCards {
		s := terms.Summarise(t.Key, nil, t.text(), t.Body)
		section := func(text string) string { return terms.Shorten(terms.OneLine(text), 390) }
		card := page.Card{
			Facts:   page.Facts{Ticket: t.Key, ClosedAt: time.Now().UTC(), Keys: s.Keys, Identifiers: s.Identifiers, Errors: s.Errors},
			Problem: section(t.Title), Cause: "It: " + section(t.Body), Fix: "Patched.",
		}
		testkit.Write(b, filepath.Join(folder, t.Key, page.CardFile), string(card.Bytes()))
		return
	}
	testkit.Write(b, filepath.Join(folder, t.Key, page.NotesFile), "## Now\n\n"+t.Title+"\n\n## Decisions\n\n"+t.Body+"\n")
}

func labelledTickets(b *testing.B, file string) (all []labelledTicket) {
	if *data == "" {
		b.Skip("give the data's folder with -args -data DIR")
	}
	for line := range strings.Lines(testkit.Read(b, filepath.Join(*data, *ticketSet, file))) {
		var t labelledTicket
		testkit.Must(b, json.Unmarshal([]byte(line), &t))
		all = append(all, t)
	}
	return all
}

// archive is a tickets folder that the built jig searches.
type archive struct {
	*rig.Machine
	folder string
}

func newArchive(b *testing.B) archive {
	a := archive{rig.Bare(b), testkit.Dir(b)}
	a.Configure(fmt.Sprintf("[memory]\nfolder = %q\nrecall.notes = true\nrecall.max_notes = 3\n", a.folder))
	return a
}

func (a archive) recall(text string, auto bool) (hits []models.Hit) {
	out := a.Jig("ticket", "recall", "--json", fmt.Sprint("--auto=", auto), "--", text)
	testkit.Must(a.T, json.Unmarshal([]byte(out), &hits))
	return hits
}

// BenchmarkLabelledRecall puts each query to the tickets before it. Recall
// should find a related ticket, and unasked, be silent where there is none.
func BenchmarkLabelledRecall(b *testing.B) {
	tickets, related := labelledTickets(b, "tickets.jsonl"), map[string][]string{}
	for _, q := range labelledTickets(b, "queries.jsonl") {
		related[q.Key] = q.Related
	}
	var positives, negatives, asked, unasked, silent float64
	for b.Loop() {
		a := newArchive(b)
		for _, t := range tickets {
			wanted, isQuery := related[t.Key]
			found := func(auto bool) float64 {
				if slices.ContainsFunc(a.recall(t.text(), auto), func(h models.Hit) bool { return slices.Contains(wanted, h.Key) }) {
					return 1
				}
				return 0
			}
			if len(wanted) > 0 {
				positives, asked, unasked = positives+1, asked+found(false), unasked+found(true)
			} else if isQuery {
				if negatives++; len(a.recall(t.text(), true)) == 0 {
					silent++
				}
			}
			t.write(b, a.folder)
		}
	}
	b.ReportMetric(0, "ns/op")
	if positives > 0 {
		b.ReportMetric(asked/positives, "hit@3")
		b.ReportMetric(unasked/positives, "auto-found")
	}
	b.ReportMetric(silent/negatives, "auto-silent")
}

// BenchmarkRecallSilence puts each unrelated query to only the last few tickets
// before it, to show how often automatic recall is silent in smaller folders.
func BenchmarkRecallSilence(b *testing.B) {
	tickets, unrelated := labelledTickets(b, "tickets.jsonl"), map[string]bool{}
	for _, q := range labelledTickets(b, "queries.jsonl") {
		unrelated[q.Key] = len(q.Related) == 0
	}
	for _, size := range []int{1, 5, 20, 50, 100, 500} {
		b.Run(fmt.Sprint(size, " tickets"), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(silentShare(b, tickets, unrelated, size), "auto-silent")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func silentShare(b *testing.B, tickets []labelledTicket, unrelated map[string]bool, size int) float64 {
	var queries, silent float64
	a := newArchive(b)
	for i, t := range tickets {
		if i >= size && unrelated[t.Key] {
			if queries++; len(a.recall(t.text(), true)) == 0 {
				silent++
			}
		}
		if t.write(b, a.folder); i >= size {
			testkit.Must(b, os.RemoveAll(filepath.Join(a.folder, tickets[i-size].Key)))
		}
	}
	return silent / queries
}

// inventedTickets have 150 words each, a few common and most rare as in real
// text, with an identifier and an error line.
func inventedTickets(count int) (all []labelledTicket) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.2, 10, 50_000)
	words := func(n int, between string) string {
		var text []string
		for range n {
			word := []byte("Wo")
			for rank := zipf.Uint64() + 1; rank > 0; rank /= 26 {
				word = append(word, 'a'+byte(rank%26))
			}
			text = append(text, string(word))
		}
		return strings.Join(text, between)
	}
	for i := range count {
		all = append(all, labelledTicket{Key: fmt.Sprint("ENG-", i), Title: words(8, " "), Body: words(134, " ") + " " + words(2, "") + "\nERROR " + words(6, " ")})
	}
	return all
}

func reapedCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkWarmRecall times a whole `jig ticket recall` over 10,000 tickets without
// cards, the worst case: each costs two stats, and notes are longer than cards.
func BenchmarkWarmRecall(b *testing.B) {
	a, tickets := newArchive(b), inventedTickets(10_000)
	for _, t := range tickets {
		t.write(b, a.folder)
	}
	sought, used := tickets[5000], reapedCPU(b)
	a.recall(sought.text(), false)
	b.Logf("with no cache: %s of CPU", reapedCPU(b)-used)
	timed := func(name string, auto bool, before func()) {
		b.Run(name, func(b *testing.B) {
			var times, cpus []time.Duration
			for b.Loop() {
				before()
				start, used := time.Now(), reapedCPU(b)
				if hits := a.recall(sought.text(), auto); len(hits) == 0 || hits[0].Key != sought.Key {
					b.Fatalf("found %+v", hits)
				}
				times, cpus = append(times, time.Since(start)), append(cpus, reapedCPU(b)-used)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(median(cpus)), "cpu-ms")
			if b.ReportMetric(ms(median(times)), "ms"); median(times) > recallBudget {
				b.Errorf("took %s (%s of CPU), and the budget is %s", median(times), median(cpus), recallBudget)
			}
		})
	}
	timed("asked", false, func() {})
	timed("automatic", true, func() {})
	timed("after an edit", false, func() {
		tickets[0].Body += "."
		tickets[0].write(b, a.folder)
	})
}
