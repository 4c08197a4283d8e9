package ticket

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/testkit"
)

func twoCopies(t *testing.T) (here, there Ticket) {
	here, err := Folder(t.TempDir()).Make("ENG-1")
	testkit.Must(t, err)
	there, err = Folder(t.TempDir()).Make("ENG-1")
	testkit.Must(t, err)
	return here, there
}

// contents joins all the files in a folder.
func contents(t *testing.T, dir string) (all string) {
	testkit.Must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			all += testkit.Read(t, path)
		}
		return err
	}))
	return all
}

// flaky is a copy whose answers are sometimes lost, after it has acted.
type flaky struct {
	Ticket
	lost func() bool
}

var errLost = errors.New("lost")

func (f flaky) Write(files []File) error {
	if err := f.Ticket.Write(files); err != nil || !f.lost() {
		return err
	}
	return errLost
}

func TestNoLineIsLostWhoeverWritesAndWheneverTheLinkBreaks(t *testing.T) {
	for seed := range uint64(4) {
		dice, s := rand.New(rand.NewPCG(seed, 0)), Shared{Given: true}
		here, there := twoCopies(t)
		var lines []string
		evidence := 0
		for step := range 40 {
			side, line := []Ticket{here, there}[dice.IntN(2)], fmt.Sprintf("line %d.\n", step)
			switch dice.IntN(3) {
			case 0:
				name := side.File([]string{"notes.md", "plan.md"}[dice.IntN(2)])
				testkit.Write(t, name, testkit.Read(t, name)+line)
			case 1:
				_, err := side.SaveEvidence("bash", "", line)
				testkit.Must(t, err)
				evidence++
			default:
				if err := s.Sync(here, flaky{there, func() bool { return dice.IntN(3) == 0 }}, false); !errors.Is(err, errLost) {
					testkit.Must(t, err)
				}
				continue
			}
			lines = append(lines, line)
		}
		testkit.Must(t, s.Sync(here, there, false))
		for _, side := range []Ticket{here, there} {
			testkit.Contains(t, contents(t, side.Path), lines...)
			listed, _ := side.Evidence()
			testkit.Equal(t, "the lines of the index", len(listed), evidence)
		}
		testkit.Equal(t, "the notes", testkit.Read(t, here.File("notes.md")), testkit.Read(t, there.File("notes.md")))
	}
}

func TestAFolderThatWasMadeAfreshReplacesNothing(t *testing.T) {
	here, there := twoCopies(t)
	s := Shared{Given: true}
	testkit.Write(t, here.File("notes.md"), "a week of notes")
	testkit.Must(t, s.Sync(here, there, true))
	_, fresh := twoCopies(t)
	testkit.Write(t, fresh.File("notes.md"), "starting over")
	testkit.Must(t, s.Sync(here, fresh, false))
	testkit.Equal(t, "the notes", testkit.Read(t, here.File("notes.md")), "a week of notes")
	testkit.Contains(t, contents(t, here.Path), "starting over")
	detail, _ := here.Detail()
	testkit.Contains(t, fmt.Sprint(detail.Problems), "kept both versions", "notes.conflict-")
}

func TestNothingLeavesATicketThatWasNotGiven(t *testing.T) {
	here, there := twoCopies(t)
	var s Shared
	testkit.Write(t, there.File("notes.md"), "from there")
	testkit.Must(t, s.Sync(here, there, false))
	testkit.Write(t, here.File("plan.md"), "private")
	testkit.Write(t, there.File("notes.md"), "changed")
	testkit.Equal(t, "the refusal", errors.Is(s.Sync(here, there, true), ErrNotGiven), true)
	testkit.Equal(t, "the notes", testkit.Read(t, here.File("notes.md")), "from there")
	testkit.Equal(t, "the plan went", strings.Contains(contents(t, there.Path), "private"), false)
}

// listing is a copy that offers whatever files it is given.
type listing []File

func (l listing) Changes(Mark) (Listing, error) {
	listed := Listing{Mark: Mark{ID: "other"}}
	for _, f := range l {
		listed.Files = append(listed.Files, File{Name: f.Name, Hash: hashOf([]byte(f.Name)), Size: max(f.Size, len(f.Data)), Modified: time.Now()})
	}
	return listed, nil
}
func (l listing) Read([]string) ([]File, error) { return l, nil }
func (listing) Write([]File) error              { return nil }

func TestOnlyPlainFilesWithinBoundsAreCopied(t *testing.T) {
	here, there := twoCopies(t)
	outside := t.TempDir()
	testkit.Write(t, outside+"/secret", "private")
	testkit.Must(t, os.Remove(here.File("history")))
	testkit.Must(t, errors.Join(os.Symlink(outside, here.File("history")), os.Symlink(outside+"/secret", here.File("link.md"))))
	s := Shared{Given: true}
	testkit.Must(t, s.Sync(here, there, true))
	testkit.Equal(t, "what was left", s.Left, "history, link.md")
	testkit.Equal(t, "a link was followed", strings.Contains(contents(t, there.Path), "private"), false)

	offer := listing{{Name: "notes.md", Data: []byte("fine")}, {Name: "big", Data: []byte(strings.Repeat("odd", largestFile))}}
	for _, name := range []string{"../x", "/x", "evidence/../../x", "history/x", "link.md", ".git", "a/b", "ticket.json", "evidence", "a\nb", strings.Repeat("n", 300)} {
		offer = append(offer, File{Name: name, Data: []byte("odd")})
	}
	for i := range 20 {
		offer = append(offer, File{Name: fmt.Sprint("log", i), Size: largestFile})
	}
	testkit.Must(t, s.Sync(here, offer, false))
	testkit.Equal(t, "the notes", testkit.Read(t, here.File("notes.md")), "fine")
	testkit.Equal(t, "an odd file came", strings.Contains(contents(t, filepath.Dir(here.Path))+contents(t, outside), "odd"), false)
	testkit.Contains(t, s.Left, "log")
}
