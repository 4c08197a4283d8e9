package ticket

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
)

func longNow(lines int) string {
	text := "## Now\n\n"
	for i := range lines {
		text += fmt.Sprintf("- step %03d of many\n", i)
	}
	return text + "\n## Decisions\n\nkeep me\n"
}

// everything is the notes and all their history.
func everything(t testing.TB, ticket Ticket) string {
	text := testkit.Read(t, ticket.File(page.NotesFile))
	files, _ := filepath.Glob(ticket.File("history/*.md"))
	for _, file := range files {
		text += "\n" + testkit.Read(t, file)
	}
	return text
}

func TestNotesThatDoNotDecodeAreShownAndReportedAndNeverRewritten(t *testing.T) {
	ticket, saved := made(t), longNow(60)+"caf\xe9\n"
	testkit.Write(t, ticket.File(page.NotesFile), saved)
	if _, moved, err := ticket.TrimNow(); moved != "" || err != nil || testkit.Read(t, ticket.File(page.NotesFile)) != saved {
		t.Errorf("moved to %q: %v", moved, err)
	}
	detail, err := ticket.Detail()
	testkit.Must(t, err)
	testkit.Contains(t, detail.Notes+strings.Join(detail.Problems, "\n"), "step 059", "notes.md is not UTF-8 text at line 67")
}

func TestALongNowKeepsItsStartAndOnePointer(t *testing.T) {
	ticket := made(t)
	testkit.Write(t, ticket.File(page.NotesFile), longNow(53))
	if _, moved, err := ticket.TrimNow(); moved != "" || err != nil {
		t.Fatalf("a Now under 1 KB moved to %q: %v", moved, err)
	}
	testkit.Write(t, ticket.File(page.NotesFile), strings.ReplaceAll(longNow(60), "\n", "\r\n"))
	notes, moved, err := ticket.TrimNow()
	testkit.Must(t, err)
	testkit.Contains(t, notes.Text, "- step 037 of many\r\n"+pointer+moved+"\r\n\r\n## Decisions\r\n\r\nkeep me\r\n")
	testkit.Contains(t, testkit.Read(t, ticket.File(moved)), "step 038", "step 059")

	testkit.Write(t, ticket.File(page.NotesFile), strings.Replace(notes.Text, "## Decisions", strings.Repeat("more\r\n", 60)+"## Decisions", 1))
	notes, later, err := ticket.TrimNow()
	if err != nil || strings.Count(notes.Text, pointer) != 1 {
		t.Fatalf("%v in\n%s", err, notes.Text)
	}
	testkit.Contains(t, testkit.Read(t, ticket.File(later)), moved)
}

func TestSplittingNowLosesNoLineAndLeavesItShort(t *testing.T) {
	line := rapid.SampledFrom([]string{"", "short", "```", "```go", "### part", strings.Repeat("wide ", 40), strings.Repeat("長", 500), pointer + "x"})
	rapid.Check(t, func(r *rapid.T) {
		eol, lines := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(r, "eol"), rapid.SliceOfN(line, 1, 30).Draw(r, "lines")
		below := rapid.SampledFrom([]string{"", eol + "## Decisions" + eol + "why"}).Draw(r, "below")
		notes := page.ReadNotes([]byte("## now" + eol + strings.Join(lines, eol) + below))
		if !overflows(notes) {
			return
		}
		head, rest, tail := splitNow(notes)
		after := page.ReadNotes([]byte(head + pointer + "history/2026-03-02T09-12-00.000Z.md" + tail))
		if overflows(after) || !strings.HasSuffix(after.Text, below) || after.Decisions.Found() != notes.Decisions.Found() {
			r.Fatalf("left %q", after.Text)
		}
		if body := notes.Now.Body.Of(notes.Text); !strings.HasSuffix(body, rest) || !strings.Contains(head, strings.TrimSuffix(body, rest)) {
			r.Fatalf("kept %q and moved %q", head, rest)
		}
	})
}

func TestAWriteToNotesThatWereOpenDuringATrimIsKept(t *testing.T) {
	ticket := made(t)
	testkit.Write(t, ticket.File(page.NotesFile), longNow(100))
	open, err := os.OpenFile(ticket.File(page.NotesFile), os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(t, err)
	defer open.Close()
	_, _, err = ticket.TrimNow()
	testkit.Must(t, err)
	testkit.Must(t, second(open.WriteString("a late line\n")))
	_, _, err = ticket.TrimNow()
	testkit.Must(t, err)
	testkit.Contains(t, everything(t, ticket), "a late line")
}

// editNow adds lines to Now as an agent would, with no lock, and returns them.
func editNow(t *testing.T, ticket Ticket, save func(string, []byte) error) (written []string) {
	path := ticket.File(page.NotesFile)
	for i := range 300 {
		written = append(written, fmt.Sprintf("line %03d %s\n", i, strings.Repeat("x", 90)))
		data, _ := os.ReadFile(path)
		if err := save(path, []byte(strings.Replace(string(data), "## Now\n", "## Now\n"+written[i], 1))); err != nil {
			t.Error(err)
		}
		if i%3 == 0 { // a pause about as long as a trim, so that some trims win
			_ = ticket.in(func(d dir) error { return d.write("pause", data) })
		}
	}
	return written
}

func TestAnAgentEditingDuringTrimsLosesNoLine(t *testing.T) {
	for name, save := range map[string]func(path string, data []byte) error{
		"in place": func(path string, data []byte) error { return os.WriteFile(path, data, 0o600) },
		"by rename": func(path string, data []byte) error {
			if err := os.WriteFile(path+".new", data, 0o600); err != nil {
				return err
			}
			return os.Rename(path+".new", path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ticket, done := made(t), make(chan struct{})
			var written []string
			go func() {
				defer close(done)
				written = editNow(t, ticket, save)
			}()
			for editing := true; editing; {
				select {
				case <-done:
					editing = false
				default:
				}
				if _, _, err := ticket.TrimNow(); err != nil {
					t.Error(err)
				}
			}
			all := everything(t, ticket)
			for _, line := range written {
				if !strings.Contains(all, line) {
					t.Fatalf("lost %q", line)
				}
			}
		})
	}
}
