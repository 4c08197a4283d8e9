package app

import (
	"errors"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"jig/models"
)

func waiting(names ...string) models.Snapshot {
	snapshot := models.Snapshot{Workers: busyDay().Workers}
	for _, name := range names {
		snapshot.Requests = append(snapshot.Requests, shellRequest(name, "git push", "git push origin "+name, 0))
	}
	return snapshot
}

func answer(who string, choice models.Choice) models.Answer {
	return models.Answer{Request: who + "-1", Choice: choice, Seen: "seen"}
}

func TestARequestNeverTakesTheKeyboardFromSomeoneTyping(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting())
	s.press("n")
	s.typeText("sa")
	s.send(waiting("a"))
	s.wait(time.Second)
	s.typeText("y 2 yes q")
	s.press("enter")
	s.answered()
	if got := s.engine.spawns; len(got) != 1 || got[0].Task != "say 2 yes q" || s.quit {
		t.Errorf("the typing went astray: %+v", got)
	}
}

func TestAKeyPressedWhileTheAppWasStalledAnswersNothing(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a", "b"))
	s.deliberately("2")
	s.send(waiting("b"))
	s.now = s.now.Add(5 * time.Second) // no frame is drawn, so the terminal still shows a
	s.press("y")
	s.now = s.now.Add(5 * time.Second)
	s.wait(time.Millisecond) // its timer may come before the key, too
	s.press("y")
	s.answered()
	s.deliberately("y")
	s.answered(answer("b", models.AllowOnce))
}

func TestKeysAreIgnoredUntilTheTerminalHasTheRequest(t *testing.T) {
	s := open(t, 80, 24)
	reply := func() { s.send(uv.PrimaryDeviceAttributesEvent{1, 2}) }
	s.send(waiting("a", "b", "c"))
	s.press("2")
	reply()
	s.send(waiting("b", "c")) // while a query about a is still out
	for range 3 {
		s.wait(time.Minute)
		s.press("y")
		s.answered()
		reply()
	}
	s.deliberately("y")
	s.answered(answer("b", models.AllowOnce))

	// The reply about c is lost. Opening the pane again asks anew.
	s.deliberately("esc")
	s.deliberately("2")
	reply()
	reply()
	s.deliberately("y")
	s.answered(answer("b", models.AllowOnce), answer("c", models.AllowOnce))
}

func TestKeysAreIgnoredJustAfterTheRequestOnScreenChanges(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting())
	s.press("2")
	s.wait(time.Minute)
	s.send(waiting("a", "b", "c"))
	s.wait(349 * time.Millisecond)
	s.press("y")
	s.answered()

	s.deliberately("y", "y") // a double press
	s.answered(answer("a", models.AllowOnce))

	s.wait(time.Second)
	s.send(waiting("c")) // b is withdrawn as the key comes down
	s.shows("b's request is no longer waiting", "git push origin c")
	s.press("y")
	s.answered(answer("a", models.AllowOnce))
}

func TestAHeldKeyAnswersOneRequestAndAQuickHandAnswersEach(t *testing.T) {
	for _, delay := range []time.Duration{200 * time.Millisecond, 500 * time.Millisecond, 660 * time.Millisecond} {
		s := open(t, 80, 24)
		s.send(waiting("a", "b", "c"))
		s.press("2")
		s.deliberately("y")
		s.wait(delay)
		for range 100 {
			s.press("y")
			s.wait(40 * time.Millisecond)
		}
		s.answered(answer("a", models.AllowOnce))

		s.deliberately("y")
		s.deliberately("y")
		s.wait(150 * time.Millisecond)
		s.answered(answer("a", models.AllowOnce), answer("b", models.AllowOnce), answer("c", models.AllowOnce))
	}
}

func TestWordsMeantAsAReasonAnswerNothing(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a"))
	s.press("2", "N")
	s.wait(time.Second)
	s.typeText("use a")
	s.press("esc", "N")
	s.shows("┃ use a")
	s.press("esc")
	s.wait(time.Second)
	for _, letter := range strings.Split("use any", "") { // with no field open
		s.press(letter)
		s.wait(250 * time.Millisecond)
	}
	s.answered()
}

func TestAKeyForTheLastRequestDoesNotSpillIntoTheWorkers(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a"))
	s.press("2")
	s.deliberately("n", "n")
	s.shows("[1 Workers]", "Declined", "n new")
}

func TestANoticeCoversNothingOfTheNextRequest(t *testing.T) {
	s := open(t, 30, 12)
	s.send(waiting("a", "b"))
	s.press("2")
	s.deliberately("y")
	s.shows("Allowed once", "more lines")
}

func TestNoKeyAnswersWhatIsNotInSight(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a"))
	s.deliberately("y")
	s.press("2")
	s.deliberately("?")
	s.deliberately("y", "esc", "y")
	s.send(tea.PasteMsg{Content: "y"})
	s.send(tea.WindowSizeMsg{Width: 10, Height: 3})
	s.deliberately("y")
	s.answered()
}

func TestAReasonBeingTypedOutlivesItsRequest(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a", "b"))
	s.press("2")
	s.deliberately("N")
	s.send(waiting("b"))
	s.wait(time.Second)
	s.typeText("yes, say")
	s.answered()
	s.shows("no longer waiting")
	s.press("esc", "y")
	s.answered()
	s.deliberately("N")
	s.typeText("not yet")
	s.press("enter")
	declined := answer("b", models.Decline)
	declined.Reason = "not yet"
	s.answered(declined)
	s.shows("[1 Workers]", "Declined")
}

func TestAlwaysShowsItsRuleFirstAndIsOffWhereThereIsNone(t *testing.T) {
	s := open(t, 80, 24)
	snapshot := waiting("a", "b")
	snapshot.Requests[1].Asks[0].Always, snapshot.Requests[1].Asks[0].Grant = nil, nil
	s.send(snapshot)
	s.press("2")
	s.deliberately("A")
	s.shows(`command = "git push origin a"`, "always.toml")
	s.answered()
	s.press("y")
	s.deliberately("A")
	s.shows("No narrow rule")
	s.press("s")
	s.shows("only be allowed once")
	s.answered(answer("a", models.AllowAlways))
}

func TestTabLeavesARequestForLaterAndAFailedAnswerKeepsIt(t *testing.T) {
	s := open(t, 80, 24)
	s.send(waiting("a", "b"))
	s.press("2")
	s.deliberately("tab")
	s.engine.fail = errors.New("the disk is full")
	s.deliberately("s")
	s.answered(answer("b", models.AllowSession))
	s.shows("the disk is full", "git push origin b", "2/2")
}

func TestAFormCollectsOneReplyPerQuestion(t *testing.T) {
	s := open(t, 80, 24)
	s.send(models.Snapshot{Requests: []models.Request{questionRequest()}})
	s.press("2")
	s.deliberately(" ", "enter", "left", "down", " ", "enter", "down", "down", "enter")
	s.typeText("only at night")
	s.press("enter")
	want := answer("migrate", models.AllowOnce)
	want.Replies = []string{"orders, users", "only at night"}
	s.answered(want)
}

func TestADialogCutsLongArgumentsAndSaysSo(t *testing.T) {
	s := open(t, 100, 30)
	s.engine.preview = models.Preview{Summary: "use mcp__db__query", Facts: []models.Fact{{Label: "sql", Value: strings.Repeat("x ", 150) + "DROP"}}}
	s.send(models.Snapshot{Requests: []models.Request{{ID: "1", Who: "api", Tool: "mcp__db__query", Approval: models.Dialog}}})
	s.press("2")
	s.shows("(104 more)", "Press v")
	s.deliberately("v")
	s.shows("DROP")
}
