package app

import (
	"jig/models"
	"slices"
	"testing"
	"time"
)

// finished is a day on which three turns have ended, and nobody has looked.
func finished() models.Snapshot {
	s := models.Snapshot{Daemon: 7}
	for _, name := range []string{"asks", "done-1", "done-2", "busy"} {
		w := worker(name, models.Idle, time.Minute, 1, "A task")
		w.Turn = models.Turn{Turns: 3, Unread: true, Ending: models.EndedDone, Said: "It is " + name + "."}
		s.Workers = append(s.Workers, w)
	}
	s.Workers[0].Ending, s.Workers[3].State, s.Workers[3].AgentState = models.EndedQuestion, models.Running, models.Running
	s.Workers[3].Turn = models.Turn{Doing: "go test ./orders"}
	return s
}

func TestATurnIsReadOnlyByMovingThereAndStaying(t *testing.T) {
	s := open(t, 150, 42)
	s.send(finished())
	s.wait(time.Minute) // the cursor rests on the first
	s.press("down")
	s.wait(time.Second)
	s.press("down")
	s.wait(2 * time.Second)
	s.wait(2 * time.Second)
	if want := []string{"read done-2 3"}; !slices.Equal(s.engine.actions, want) {
		t.Errorf("got %q, want %q", s.engine.actions, want)
	}
}

func TestReadingATurnMovesNoRowUnderTheCursor(t *testing.T) {
	s, day := open(t, 150, 42), finished()
	s.send(day)
	day.Workers[0].Unread = false
	slices.SortFunc(day.Workers, models.CompareWorkers)
	s.send(day)
	s.shows("▶ ? asks", "1 of 4")
	s.press("down")
	s.shows("▶ ○ done-1", "1 of 4")
}

func TestOneKeyGoesRoundThoseThatNeedAPerson(t *testing.T) {
	s := open(t, 36, 40)
	s.send(finished())
	s.shows("go test ./orders")
	for _, next := range []string{"○ done-1", "○ done-2", "? asks"} {
		s.press(".")
		s.shows("▶ " + next)
	}
}

func TestTheLastMessageStaysTextAndGivesWayToTheScreen(t *testing.T) {
	s := open(t, 150, 42)
	s.engine.message = "# Result\n\n- one \x1b[2J**two**"
	s.send(finished())
	s.shows("[Message]", `• one \x1b[2Jtwo`)
	s.press("s")
	s.shows("[Screen]", "missing cases")
	s.press("s", "m")
	s.shows("Message to asks", "Result")
}
