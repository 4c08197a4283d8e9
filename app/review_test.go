package app

import (
	"errors"
	"fmt"
	"image/color"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

func TestAReviewOpensOnTheFirstUnreadLineAndOutlastsARequest(t *testing.T) {
	s := open(t, 120, 35)
	s.engine.reviews.diff.Files[0].Hunks[0].Read = true
	s.send(busyDay())
	s.press("v")
	s.engine.reviews.called(t, "load {0 }")
	s.shows("2 Approvals 2", "Review · jwt-auth · unread since your last look 1 of 4 files")
	s.cursorIsOn(`log.Println("listing")`)
	s.press("2")
	s.shows("wants to push")
	s.press("esc")
	s.cursorIsOn(`log.Println("listing")`)
	s.press("esc")
	s.shows("WORKER")
	s.engine.reviews.called(t)
}

func TestSpaceGoesThroughAChangeAndThenSaysWhatIsNext(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	for _, next := range []string{"log.Println", "package api", "go.sum", "scripts/run.sh", "All read. C checks it, L lands it."} {
		s.read("space")
		s.cursorIsOn(next)
	}
	s.read("space space")
	f.called(t, "mark [{0 0}] true", "mark [{0 1}] true", "mark [{1 0}] true", "mark [{2 -1}] true", "mark [{3 -1}] true")
	s.shows("✓42 - c context.Context", "✓ go.sum")
	s.read("g n space")
	f.called(t, "mark [{0 0}] false")
	s.cursorIsOn("42 - c context.Context")
	s.lacks("✓42", "All read")
}

func TestMarksShowAtOnceAndAreStoredInOrderBeforeALanding(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	s.slow = true
	s.read("space space space g n space L")
	s.shows("✓71", "✓ 1 + package api")
	if s.lacks("✓42"); len(s.held) != 1 {
		t.Fatalf("%d calls are under way at once", len(s.held))
	}
	s.catchUp()
	f.called(t, "mark [{0 0}] true", "mark [{0 1} {1 0}] true", "mark [{0 0}] false")
	s.lacks("Review ·")
}

func TestAMarkThatFailsIsTakenBack(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	f.fail, s.slow = map[string]error{"mark": errors.New("the disk is full")}, true
	s.read("R")
	s.shows("✓42", "All read")
	s.catchUp()
	s.shows("The mark was not kept: the disk is full")
	s.lacks("✓", "All read")
}

func TestNoKeyMarksWhatHasNotBeenOnScreen(t *testing.T) {
	s := open(t, 120, 35)
	f := &s.engine.reviews
	s.send(busyDay())
	s.slow = true
	s.send(ui.ShowChange{Worker: "jwt-auth"})
	s.read("space r R")
	s.catchUp()
	s.press("space", "r") // drawn, but not yet on the terminal
	s.wait(time.Second)
	s.slow = true
	s.read("s space r R")
	s.catchUp()
	s.press("space")
	f.called(t, "load {0 }", "load {2 }")
}

func TestATallHunkIsPagedThroughBeforeItIsMarked(t *testing.T) {
	lines := make([]string, 60)
	for i := range lines {
		lines[i] = fmt.Sprintf("word%d.", i)
	}
	wrapped := []string{strings.Join(lines, strings.Repeat(" and so on", 4))}
	for name, c := range map[string]struct {
		lines []string
		keys  []string
	}{
		"many lines": {lines, []string{"space"}}, "one line": {wrapped, []string{"space"}},
		"the file": {lines, []string{"r"}}, "from its name": {lines, []string{"g", "space"}}, "from its end": {lines, []string{"G", "k", "space"}},
	} {
		s, f := reviewing(t, 40, 20, func(f *fakeReviews) { f.diff = changeOf(newFile("a.txt", c.lines...)) })
		shown := s.text()
		for n := 0; f.calls == nil && n < 30; n++ {
			shown += s.text()
			s.read(c.keys[min(n, len(c.keys)-1)])
		}
		for _, word := range lines {
			if len(f.calls) != 1 || !strings.Contains(shown, word) {
				t.Fatalf("%s: got %q, and want one mark after %s was shown", name, f.calls, word)
			}
		}
	}
}

func TestAFoldedFileOpensAndAFileThatIsFoldedIsMarkedByItsName(t *testing.T) {
	s, f := reviewing(t, 80, 16)
	s.read("z")
	s.cursorIsOn("api/orders.go folded")
	s.read("space ]")
	f.called(t, "mark [{0 -1}] true")
	s.cursorIsOn("go.sum lock file · folded")
	s.lacks("h1:needle")
	s.read("enter j j")
	s.cursorIsOn("h1:needle")
}

func TestASearchFindsLinesInFoldedFilesAndGoesRound(t *testing.T) {
	s, _ := reviewing(t, 80, 16)
	s.read("/ n e e d l e enter")
	s.cursorIsOn("h1:needle")
	s.read("/ g e t ( enter")
	s.cursorIsOn("func (s *Server) Get(")
	s.read("N")
	s.cursorIsOn("func TestGet(")
	s.shows("2 of 2 lines with get(")
	s.read("esc g n n")
	s.cursorIsOn("log.Println")
	s.read("/ G E T enter")
	s.shows("Nothing here has GET.")
}

func TestASearchGoesToItsPlaceInAVeryLongLine(t *testing.T) {
	filler := strings.Repeat("a, b; ", 100_000)
	s, _ := reviewing(t, 80, 16, func(f *fakeReviews) { f.diff = changeOf(newFile("a.js", filler+"needle"+filler)) })
	s.read("/ n e e d l e enter")
	s.cursorIsOn("needle")
}

func TestMoreContextStopsAtTheNextHunkAndMarksTheSameHunk(t *testing.T) {
	s, f := reviewing(t, 100, 120)
	s.read("+")
	s.shows("31 31 // line 31", "40 40 // line 40 ", "54 54 // line 54", "15 lines above")
	s.cursorIsOn("c context.Context")
	s.read("+ + n +")
	s.shows("69 69 // line 69", "76 75 // line 75", "85 84 // line 84")
	if n := strings.Count(s.text(), "// line 69"); n != 1 {
		t.Errorf("a line is shown %d times", n)
	}
	s.read("space")
	f.called(t, "text api/orders.go", "mark [{0 1}] true")
}

func TestScopesGoRoundPastOneThatFails(t *testing.T) {
	s, f := reviewing(t, 120, 35)
	f.fail = map[string]error{"load": errors.New("it has had no turn")}
	s.read("s")
	s.shows("Could not show last turn: it has had no turn", "· unread")
	f.fail = nil
	s.read("s")
	s.shows("jwt-auth · everything")
	s.read("o j enter")
	s.shows("commit 9be77d1 Rename c to ctx")
	f.called(t, "load {2 }", "load {4 }", "load {3 9be77d1aa}")
}

func TestAReviewThatCannotBeLoadedSaysWhyAndTriesAgain(t *testing.T) {
	s, f := reviewing(t, 40, 20, func(f *fakeReviews) { f.fail = map[string]error{"load": errors.New("its worktree is gone")} })
	s.shows("its worktree is gone")
	f.fail = nil
	s.read("ctrl+r")
	s.cursorIsOn("c context.Context")
}

func dayWith(change func(*models.Worker)) models.Snapshot {
	day := busyDay()
	change(&day.Workers[0])
	return day
}

func TestNothingMovesWhenTheWorkerGoesOnAndAReloadKeepsThePlace(t *testing.T) {
	s, f := reviewing(t, 80, 16)
	s.read("n j")
	row := func() int { return strings.Count(strings.Split(s.text(), "▶")[0], "\n") }
	was := row()
	f.diff = changeOf(newFile("api/a.go", "package api") + strings.Replace(somePatch, "-70,6 +70,5", "-70,6 +95,5", 1))
	f.diff.Change.Tree = "tree2"
	s.send(dayWith(func(w *models.Worker) { w.Change.Tree = "tree2" }))
	s.shows("It has changed since. ctrl+r shows what is new.", "1 of 4 files")
	f.called(t)
	s.read("ctrl+r")
	s.cursorIsOn("defer rows.Close()")
	s.shows("2 of 5 files")
	if s.lacks("It has changed"); row() != was {
		t.Errorf("the cursor went from row %d to %d", was, row())
	}
}

func TestAReloadAfterAllWasReadGoesToWhatIsNew(t *testing.T) {
	s, f := reviewing(t, 80, 16)
	s.read("] ] R")
	f.diff.Files = append(changeOf(newFile("a.go", "package mended")).Files, f.diff.Files...)
	s.read("ctrl+r")
	s.cursorIsOn("package mended")
}

func TestASnapshotThatIsBehindTheReviewIsNoNews(t *testing.T) {
	s := open(t, 80, 24)
	for i, tree := range []string{"tree0", "tree0", "tree1"} {
		if s.send(dayWith(func(w *models.Worker) { w.Change.Tree = tree })); i == 0 {
			s.press("v")
		}
		s.lacks("It has changed")
	}
	s.send(dayWith(func(w *models.Worker) { w.Change.Tree = "tree0" }))
	s.shows("It has changed")
}

func TestTheWheelScrollsAndANarrowListGoesToAFile(t *testing.T) {
	s, _ := reviewing(t, 40, 14)
	for range 3 {
		s.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	}
	s.shows("── api/orders.go ──", "log.Println")
	s.lacks("ctx context.Context")
	s.read("f j enter")
	s.cursorIsOn("api/orders_test.go")
	s.shows("new file · uncommitted")
}

func TestATerminalWithSixteenColoursGetsNoTints(t *testing.T) {
	s, _ := reviewing(t, 80, 24)
	tinted := func() bool {
		_, line, _ := strings.Cut(s.model.View().Content, "▶")
		line, _, _ = strings.Cut(line, "\n")
		return strings.Contains(line, "\x1b[48;")
	}
	was := tinted()
	s.send(tea.ColorProfileMsg{Profile: colorprofile.ANSI})
	if s.send(tea.BackgroundColorMsg{Color: color.White}); !was || tinted() {
		t.Errorf("tinted at first: %v; then: %v", was, tinted())
	}
}

// recorder is a pane that notes the actions that it is asked for.
type recorder struct {
	ui.Pane
	acts []ui.Act
}

func (r *recorder) Update(msg tea.Msg) tea.Cmd {
	if act, ok := msg.(ui.Act); ok {
		r.acts = append(r.acts, act)
		return nil
	}
	return r.Pane.Update(msg)
}

func TestLandingAndCheckingAreLeftToTheWorkersPane(t *testing.T) {
	for key, id := range map[string]action.ID{"L": action.Land, "C": action.Check} {
		s, _ := reviewing(t, 120, 35)
		workers := &recorder{Pane: s.model.tabs[workersTab].pane}
		s.model.tabs[workersTab].pane = workers
		s.read(key)
		if s.shows("WORKER"); len(workers.acts) != 1 || workers.acts[0] != (ui.Act{Worker: "jwt-auth", Action: id}) {
			t.Errorf("%s asked for %v", key, workers.acts)
		}
	}
}

func TestAFileThatWasFoldedOpensOnceItHasChanged(t *testing.T) {
	s, f := reviewing(t, 80, 16)
	s.read("z ctrl+r")
	s.cursorIsOn("api/orders.go folded")
	f.diff = changeOf(strings.Replace(somePatch, "ctx context.Context", "ctx slipped.In", 1))
	s.read("ctrl+r")
	s.shows("slipped.In")
}

func TestAChangeThatWasTakenBackIsNotCalledRead(t *testing.T) {
	s, f := reviewing(t, 80, 16)
	f.diff.Change.UnreadFiles = 1
	s.read("s s R G")
	s.shows("It has taken back something that you had read.")
	s.lacks("All read")
}

func TestLongPathsAreListedUnderTheirFolders(t *testing.T) {
	const folder = "services/billing/internal/invoices/"
	s, _ := reviewing(t, 120, 35, func(f *fakeReviews) {
		f.diff = changeOf(newFile(folder+"rounding_test.go", "a") + newFile(folder+"totals.go", "b") + newFile("top.go", "c"))
	})
	s.read("]")
	s.shows("…s/billing/internal/invoices/ │", " rounding_test.go +1 -0 │", "▶ totals.go +1 -0 │", "./ │")
}
