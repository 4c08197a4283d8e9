package ticket

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
	"jig/models"
)

var plainly = Filing{Redact: func(text string) (string, error) { return text, nil }}

func made(t testing.TB) Ticket {
	ticket, err := Folder(filepath.Join(testkit.Dir(t), "tickets")).Make("ENG-1")
	testkit.Must(t, err)
	return ticket
}

func second[T any](_ T, err error) error { return err }

func TestMakingATicketAgainKeepsItsFilesAndAllArePrivate(t *testing.T) {
	ticket := made(t)
	testkit.Must(t, filepath.Walk(filepath.Dir(ticket.Path), func(path string, info fs.FileInfo, err error) error {
		if err == nil && (info.Mode().Perm()&0o077 != 0 || info.Size() == 0 && !info.IsDir()) {
			t.Errorf("%s has mode %v and size %d", path, info.Mode(), info.Size())
		}
		return err
	}))
	testkit.Write(t, ticket.File(page.NotesFile), "mine")
	testkit.Write(t, ticket.File(bindingsFile), bom+`{"owner": {"id": 12345678901234567890}, "repositories": ["/a"]}`)
	testkit.Must(t, second(Folder(filepath.Dir(ticket.Path)).Make(ticket.Key)))
	testkit.Must(t, errors.Join(ticket.Bind("/b"), ticket.Bind("/a")))
	testkit.Contains(t, testkit.Read(t, ticket.File(page.NotesFile)), "mine")
	testkit.Contains(t, testkit.Read(t, ticket.File(bindingsFile)), "12345678901234567890")
	if paths, _ := ticket.Repositories(); !slices.Equal(paths, []string{"/a", "/b"}) {
		t.Errorf("bound to %q", paths)
	}
}

func TestAKeyCannotLeaveTheFolder(t *testing.T) {
	root, outside := testkit.Dir(t), testkit.Dir(t)
	testkit.Must(t, os.Symlink(outside, filepath.Join(root, "LINK")))
	for _, key := range []string{"", ".", "..", "../x", "a/b", outside, "close", "a\n", "LINK"} {
		if _, err := Folder(root).Make(key); err == nil {
			t.Errorf("made %q", key)
		}
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("wrote outside: %v", left)
	}
	testkit.Refused(t, second(made(t).ReadEvidence("../notes.md")), "not a file in the evidence folder")
}

func TestNoLinkIsFollowedAndNoFIFOWaitedFor(t *testing.T) {
	names := []string{page.NotesFile, planFile, checksFile, bindingsFile, workflowFile, page.CardFile, page.DraftFile, EvidenceDir, historyDir, "evidence/index.md", asideFile}
	for _, name := range names {
		for _, kind := range []string{"file", "folder", "FIFO"} {
			ticket, outside := made(t), testkit.Dir(t)
			secret := filepath.Join(outside, "secret")
			testkit.Write(t, secret, "PRIVATE")
			testkit.Write(t, ticket.File(page.NotesFile), longNow(100))
			testkit.Must(t, os.RemoveAll(ticket.File(name)))
			if kind == "FIFO" {
				testkit.Must(t, syscall.Mkfifo(ticket.File(name), 0o600))
			} else {
				testkit.Must(t, os.Symlink(map[string]string{"file": secret, "folder": outside}[kind], ticket.File(name)))
			}
			notes, _, trimErr := ticket.TrimNow()
			query, _ := ticket.Query()
			errs := errors.Join(trimErr, ticket.Bind("/a"), second(ticket.AddCheck("x")), second(ticket.SaveEvidence("bash", "", "x")),
				second(ticket.Draft(plainly)), second(ticket.Editable(models.PlanPage, plainly)))
			detail, _ := ticket.Detail()
			left, _ := os.ReadDir(outside)
			if strings.Contains(fmt.Sprint(notes.Text, query, detail), "PRIVATE") || len(left) != 1 || testkit.Read(t, secret) != "PRIVATE" {
				t.Errorf("%s as a %s led outside", name, kind)
			}
			if name != asideFile {
				testkit.Contains(t, fmt.Sprint(errs, detail.Problems), name+": it is a link")
			}
		}
	}
}

func TestWritersAtOnceLoseNoCheckAndNoEvidence(t *testing.T) {
	ticket := made(t)
	var writers sync.WaitGroup
	for w := range 4 {
		writers.Go(func() {
			for i := range 5 {
				text := fmt.Sprint(w, "-", i)
				if err := errors.Join(second(ticket.AddCheck(text)), second(ticket.SaveEvidence("bash", "", text)), ticket.Bind(text)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	detail, err := ticket.Detail()
	texts := map[string]bool{}
	for _, e := range detail.Evidence {
		texts[testkit.Read(t, ticket.File("evidence/"+e.File))] = true
	}
	if err != nil || detail.Problems != nil || len(detail.Checks) != 20 || len(texts) != 20 || len(detail.Repositories) != 20 {
		t.Fatalf("got %v, %+v", err, detail)
	}
	testkit.Refused(t, second(ticket.AddCheck("one more")), "close one first")
	testkit.Must(t, second(ticket.CloseCheck("20", "fine")))
	testkit.Refused(t, second(ticket.CloseCheck("20", "")), "already closed")
	testkit.Refused(t, second(ticket.CloseCheck("99", "")), "no check")
	testkit.Refused(t, second(ticket.AddCheck(strings.Repeat("é", 201))), "201 characters")
	if c, err := ticket.AddCheck("two\nlines\x1b[2J"); err != nil || c.ID != "21" || c.Text != "two lines" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestMalformedChecksAreReportedAndKept(t *testing.T) {
	ticket := made(t)
	for content, want := range map[string]string{
		"":                            "it is empty",
		"{\n\"checks\": [,]":          "line 2",
		"[]":                          "unexpected array",
		"null":                        "not a JSON object",
		`{"version": 1}`:              `no list called "checks"`,
		`{"checks": [null]}`:          "needs an id",
		`{"version": 2, "checks": 7}`: "upgrade jig",
		`{"checks": [{"id": 1, "text": "x", "status": "done"}]}`: "neither",
	} {
		testkit.Write(t, ticket.File(checksFile), content)
		testkit.Refused(t, second(ticket.AddCheck("x")), want)
		if got := testkit.Read(t, ticket.File(checksFile)); got != content {
			t.Errorf("%q became %q", content, got)
		}
	}
	testkit.Write(t, ticket.File(checksFile), bom+"{\r\n\"by\": \"me\", \"checks\": [{\"id\": \"c1\", \"text\": \"x\", \"status\": \"Open\", \"tag\": \"db\"},"+
		`{"id": 2.0, "text": "y", "status": "open", "openedAt": "2026-03-02 09:10"}], "version": "1"}`)
	testkit.Must(t, errors.Join(second(ticket.CloseCheck("c1", "a < b")), second(ticket.CloseCheck("2", ""))))
	testkit.Contains(t, testkit.Read(t, ticket.File(checksFile)), `"by": "me"`, `"tag": "db"`, `"outcome": "a < b"`, "2026-03-02 09:10")
}

func TestEvidenceIsCutAndItsIndexTakesOnlyPlainWords(t *testing.T) {
	ticket := made(t)
	testkit.Write(t, ticket.File("evidence/index.md"), "- 2026-03-02T09:12:00Z | bash | torn")
	name, err := ticket.SaveEvidence("../a | b\n", "rm -rf", "x"+strings.Repeat("é", maxEvidence))
	testkit.Must(t, err)
	text, _ := ticket.ReadEvidence(name)
	testkit.Contains(t, text, "é\n[cut at 8 KB: 8194 more bytes]")
	pasted, err := ticket.SavePasted("prod log", strings.Repeat("x", maxPasted), func(s string) (string, error) { return strings.ToUpper(s), nil })
	if text, _ = ticket.ReadEvidence(pasted); err != nil || text != strings.Repeat("X", maxPasted) {
		t.Errorf("pasted %d bytes: %v", len(text), err)
	}
	testkit.Contains(t, pasted, "Z-pasted-PROD-LOG-")
	if all, _ := ticket.Evidence(); len(all) != 2 || all[1].Tool != "a-b" || all[1].Action != "" || all[1].File != name {
		t.Errorf("the index has %+v", all)
	}
	testkit.Refused(t, checkPasted("a/b", "x"), "not a label")
	testkit.Refused(t, checkPasted("log", strings.Repeat("x", maxPasted+1)), "48 KB")
}

func TestTheNoticeNamesTheTenNewestEmptyFiles(t *testing.T) {
	ticket := made(t)
	empty := func(name string, age time.Duration) {
		testkit.Write(t, ticket.File(name), "")
		testkit.Must(t, os.Chtimes(ticket.File(name), time.Time{}, time.Now().Add(-age)))
	}
	empty("evidence/a.txt", 0)
	empty("a.tmp", 0)
	empty("old.md", 8*24*time.Hour)
	testkit.Must(t, os.Symlink("a.tmp", ticket.File("link")))
	if notice := ticket.EmptyNotice(); notice != "" {
		t.Error(notice)
	}
	for i := range 12 {
		empty(fmt.Sprint("history/", i), time.Duration(i)*time.Hour)
	}
	testkit.Contains(t, ticket.EmptyNotice(), ": history/0, history/1,", "history/9 and 2 more")
}

func TestAWorkflowOfAnyShapeIsShown(t *testing.T) {
	ticket := made(t)
	for content, want := range map[string]string{
		`{"stage": "fix", "stages": [{"name": "find", "done": true, "notes": ["a"]}], "n": null}`: "- **stage** fix\n- **stages** \n  - name: find · done: true\n    - **notes** \n      - a\n- **n** none\n",
		`"review"`: "review",
		`{"torn`:   `{"torn`,
		strings.Repeat("[", 500) + strings.Repeat("]", 500): "…",
	} {
		testkit.Write(t, ticket.File(workflowFile), content)
		detail, _ := ticket.Detail()
		testkit.Contains(t, detail.Workflow, want)
	}
}

func TestTheFirstFormatsStillOpen(t *testing.T) {
	choice, err := Chosen("testdata/worker-v1")
	testkit.Must(t, err)
	ticket, err := Folder("testdata/v1").Open(choice.Key)
	testkit.Must(t, err)
	d, err := ticket.Detail()
	if err != nil || d.Problems != nil || len(d.Checks) != 2 || d.Checks[0].Outcome != "It is" || d.Repositories[0] != "/src/shop" || d.Evidence[0].Action != "query" {
		t.Errorf("got %+v, %v", d, err)
	}
}

func BenchmarkAfterAToolResult(b *testing.B) {
	ticket, result := made(b), strings.Repeat("a line of output\n", 200)
	for b.Loop() {
		_, _, err := ticket.TrimNow()
		testkit.Must(b, errors.Join(err, second(ticket.SaveEvidence("bash", "", result))))
	}
}

func TestEvidenceIsToldApartByItsErrorOrFirstLine(t *testing.T) {
	ticket := made(t)
	testkit.Must(t, errors.Join(second(ticket.SaveEvidence("bash", "", "\n\x1b[1mOn branch main\nclean")), second(ticket.SaveEvidence("bash", "", "compiling\nERROR 3 rows lost\n"))))
	if all, err := ticket.Evidence(); err != nil || len(all) != 2 || all[0].Gist != "ERROR 3 rows lost" || all[1].Gist != "On branch main" {
		t.Errorf("got %+v, %v", all, err)
	}
}
