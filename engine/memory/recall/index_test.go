package recall

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
)

var update = flag.Bool("update", false, "write the caches of this version under testdata")

var caches = []string{".cards.json", ".notes.json"}

func (f *tickets) open() *Index {
	f.Helper()
	x, err := Open(f.folder(), redact)
	testkit.Must(f, err)
	return x
}

func (f *tickets) stat(names ...string) os.FileInfo {
	info, err := os.Stat(f.path(names...))
	testkit.Must(f, err)
	return info
}

func (f *tickets) touch(at time.Time, names ...string) {
	testkit.Must(f, os.Chtimes(f.path(names...), at, at))
}

// stored returns the folder that the caches under testdata were made from.
func stored(t *testing.T) *tickets {
	f := newTickets(t)
	f.invoiceCard()
	f.notes("A-1", "Caching is off", "RetryBudget is spent: ERROR upload of part 3 failed. See OPS-9.")
	f.touch(time.Unix(1_800_000_000, 0), "PAY-12", page.CardFile)
	f.touch(time.Unix(1_800_000_000, 0), "A-1", page.NotesFile)
	return f
}

func TestTheStoredFormatIsWrittenAndRead(t *testing.T) {
	written, read := stored(t), stored(t)
	written.open()
	for _, name := range caches {
		fixture, got := fmt.Sprintf("testdata/v%d%s", cacheVersion, name), testkit.Read(t, written.path(name))
		if *update {
			testkit.Write(t, fixture, got)
		}
		if got != testkit.Read(t, fixture) || !json.Valid([]byte(got)) || written.stat(name).Mode() != 0o600 {
			t.Errorf("%s has changed: raise cacheVersion, then run with -update", name)
		}
		testkit.Write(t, read.path(name), testkit.Read(t, fixture))
	}
	before := read.stat(".notes.json")
	read.expect(Query{Text: "InvoiceWriter RetryBudget"}, "A-1 PAY-12")
	if !os.SameFile(before, read.stat(".notes.json")) {
		t.Error("a good cache was written again")
	}
}

func TestOnlyAChangedPageIsReadAgain(t *testing.T) {
	f := newTickets(t)
	f.notes("A-1", "zebra", "")
	f.open()
	changed, cards := f.stat("A-1", page.NotesFile).ModTime(), f.stat(".cards.json")
	f.notes("A-1", "llama", "")
	f.touch(changed, "A-1", page.NotesFile)
	f.notes("A-2", "tapir", "")
	f.expect(Query{Text: "tapir"}, "A-2")
	f.expect(Query{Text: "llama"}, "")
	f.touch(changed.Add(time.Second), "A-1", page.NotesFile)
	f.expect(Query{Text: "llama"}, "A-1")
	f.notes("A-1", "giraffe", "")
	f.touch(changed.Add(time.Second), "A-1", page.NotesFile)
	f.expect(Query{Text: "giraffe"}, "A-1")
	if !os.SameFile(cards, f.stat(".cards.json")) {
		t.Error("a change of notes rewrote the cache of cards")
	}
	testkit.Must(t, os.RemoveAll(f.path("A-1")))
	f.expect(Query{Text: "giraffe"}, "")
	if strings.Contains(string(unwrap([]byte(testkit.Read(t, f.path(".notes.json"))))), "giraff") {
		t.Error("the cache keeps a word of a deleted ticket")
	}
}

func TestALargeCacheIsNotRewrittenForOneEdit(t *testing.T) {
	f := newTickets(t)
	for i := range pagesPerEdit {
		f.notes(fmt.Sprint("A-", i), "routine", "")
	}
	f.open()
	before := f.stat(".notes.json")
	f.notes("A-1", "zebra crossing", "")
	f.expect(Query{Text: "zebra"}, "A-1")
	if !os.SameFile(before, f.stat(".notes.json")) {
		t.Error("it was rewritten for one edit")
	}
	f.notes("A-2", "giraffe crossing", "")
	f.expect(Query{Text: "giraffe"}, "A-2")
	if os.SameFile(before, f.stat(".notes.json")) {
		t.Error("it was not rewritten for two")
	}
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	f, q := stored(t), Query{Text: "InvoiceWriter RetryBudget"}
	want := f.expect(q, "A-1 PAY-12")
	for _, name := range caches {
		good := testkit.Read(t, f.path(name))
		for _, bad := range []string{"", "null", good[:len(good)/2], good[:40] + "AAAA" + good[44:], strings.Replace(good, `"v":`, `"v":9`, 1), string(cacheHead()) + cacheTail} {
			testkit.Write(t, f.path(name), bad)
			if got := f.find(q); !reflect.DeepEqual(got, want) || testkit.Read(t, f.path(name)) != good {
				t.Errorf("%s as %.30q gave %+v", name, bad, got)
			}
		}
	}
}

func TestACacheWithAGoodChecksumIsStillChecked(t *testing.T) {
	packed := unwrap([]byte(testkit.Read(t, fmt.Sprintf("testdata/v%d.notes.json", cacheVersion))))
	for i := range packed {
		if _, ok := decode(packed[:i], false, &dictionary{}); ok {
			t.Fatalf("%d of %d bytes pass for a cache", i, len(packed))
		}
		for _, b := range []byte{0, 0x7f, 0xff} {
			bad, words := slices.Clone(packed), &dictionary{}
			bad[i] = b
			entries, _ := decode(bad, false, words)
			for _, e := range entries {
				if slices.ContainsFunc(e.uses, func(u use) bool { return int(u.id()) >= len(words.terms) }) {
					t.Fatalf("%#x at %d lets in a term that does not exist", b, i)
				}
			}
		}
	}
}

func TestCachesThatCannotBeWrittenOnlyCostTime(t *testing.T) {
	f := stored(t)
	for _, name := range caches {
		testkit.Write(t, f.path(name, "in the way"), "") // stops root as well
	}
	testkit.Must(t, os.Chmod(f.dir, 0o500))
	defer func() { testkit.Must(t, os.Chmod(f.dir, 0o700)) }()
	f.expect(Query{Text: "InvoiceWriter RetryBudget"}, "A-1 PAY-12")
}

func TestAMissingFolderIsEmptyAndAFileIsAnError(t *testing.T) {
	f := newTickets(t)
	f.dir = f.path("none")
	f.expect(Query{Text: "anything"}, "")
	testkit.Must(t, os.WriteFile(f.dir, nil, 0o600))
	if _, err := Open(f.folder(), redact); err == nil || !strings.Contains(err.Error(), "memory.folder") {
		t.Errorf("got %v", err)
	}
}

func TestAnInvalidCardIsReportedAndTheNotesStandIn(t *testing.T) {
	f := stored(t)
	testkit.Write(t, f.path("A-1", page.CardFile), "## Problem\nzebra\n")
	for range 2 { // the second time from the cache
		if got := f.open().faults; len(got) != 1 || got[0].Key != "A-1" || !strings.Contains(got[0].Reason, "## Cause is missing") {
			t.Errorf("got %+v", got)
		}
	}
	f.expect(Query{Text: "zebra"}, "")
	f.expect(Query{Text: "caching"}, "A-1")
}

func TestLinksAndOddFilesAreNeverRead(t *testing.T) {
	f, outside := newTickets(t), newTickets(t)
	f.Recall.MaxNotes = 3
	outside.notes("X-1", "zebra", "")
	secret := outside.path("X-1", page.NotesFile)
	before := testkit.Read(t, secret)
	f.notes("HUGE-1", "zebra", "")
	testkit.Must(t, os.Truncate(f.path("HUGE-1", page.NotesFile), 1<<32))
	f.notes(".hidden", "zebra", "")
	testkit.Must(t, os.MkdirAll(f.path("ODD-1", page.CardFile), 0o700))
	testkit.Must(t, syscall.Mkfifo(f.path("ODD-1", page.NotesFile), 0o600))
	testkit.Must(t, syscall.Mkfifo(f.path(".cards.json"), 0o600))
	testkit.Must(t, os.Mkdir(f.path("LINK-1"), 0o700))
	testkit.Must(t, os.Symlink(secret, f.path("LINK-1", page.NotesFile)))
	testkit.Must(t, os.Symlink(secret, f.path(".notes.json")))
	testkit.Must(t, os.Symlink(filepath.Dir(secret), f.path("LINK-2")))
	f.expect(Query{Text: "zebra"}, "HUGE-1")
	x := f.open()
	if len(x.faults) != 3 || testkit.Read(t, secret) != before {
		t.Errorf("the faults are %+v, and the outside file has %q", x.faults, testkit.Read(t, secret))
	}

	testkit.Must(t, os.RemoveAll(f.path("HUGE-1")))
	testkit.Must(t, os.Symlink(filepath.Dir(secret), f.path("HUGE-1")))
	if hits, err := x.Search(Query{Text: "zebra", Config: f.Memory}); len(hits) > 0 || err != nil {
		t.Errorf("a folder that became a link gave %+v, %v", hits, err)
	}
}

func TestWritersAndSearchersAtOnceLoseNothing(t *testing.T) {
	f := newTickets(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			key, q := fmt.Sprint("A-", i), Query{Text: fmt.Sprint("topic", i), Config: f.Memory}
			f.notes(key, filler(i), "")
			if hits, _, err := Find(f.folder(), redact, q); len(hits) != 1 || hits[0].Key != key {
				t.Errorf("%s: %+v, %v", key, hits, err)
			}
		})
	}
	wg.Wait()
	if got := len(f.open().entries); got != 8 {
		t.Errorf("%d tickets are left", got)
	}
}

func TestNoSecretReachesAHitOrACache(t *testing.T) {
	f := newTickets(t)
	const url = "postgres://app:BlueHeronSings@db/shop"
	f.notes("A-1", "Refunds stall on "+url, "")
	testkit.Write(t, f.path("A-1", page.CardFile), "## Problem\nx\n# "+url+"\n")
	f.card("A-2", "Refunds stall", "It used "+url, "")
	kept := fmt.Sprint(f.expect(Query{Text: "Refunds stall"}, "A-2 A-1"), f.open().faults)
	for _, name := range caches {
		kept += string(unwrap([]byte(testkit.Read(t, f.path(name)))))
	}
	if strings.Contains(strings.ToLower(kept), "heron") {
		t.Errorf("kept %q", kept)
	}
	f.expect(Query{Text: "[redacted:url-password]"}, "")
}

func TestTheFolderItselfMayBeALink(t *testing.T) {
	f, link := stored(t), filepath.Join(t.TempDir(), "tickets")
	testkit.Must(t, os.Symlink(f.dir, link))
	f.dir = link
	f.open()
	before := f.stat(".cards.json")
	if f.expect(Query{Text: "InvoiceWriter"}, "PAY-12"); !os.SameFile(before, f.stat(".cards.json")) {
		t.Error("the cache was not used")
	}
}
