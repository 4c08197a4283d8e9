package app

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/models"
)

func TestTheCursorStaysOnItsWorkerWhenRowsMove(t *testing.T) {
	s := open(t, 80, 24)
	day := busyDay()
	s.send(day)
	s.press("down", "down")
	slices.Reverse(day.Workers)
	s.send(day)
	s.shows("▶ ▲ pagination")

	// A question is about the worker that it was opened on, whatever moves.
	s.press("x")
	s.send(models.Snapshot{Workers: day.Workers[:2]})
	s.press("y")
	if want := []string{"remove pagination"}; !slices.Equal(s.engine.actions, want) {
		t.Errorf("got %q, want %q", s.engine.actions, want)
	}
}

func TestAnUndoGoesToTheCheckpointThatIsShown(t *testing.T) {
	s := open(t, 80, 24)
	s.send(busyDay())
	s.press("down", "down", "u")
	s.shows("Back to turn start, 4m ago (2 of 3)", "restore .env")
	s.press("]", "y")
	s.shows("Nothing would change")
	s.press("[", "[", "[")
	s.shows("Back to spawn")
	s.press("y")
	s.engine.fail = errors.New("it is in the middle of a turn")
	s.press("u", "y")
	s.shows("in the middle of a turn")
	if want := []string{"undo pagination to c1"}; !slices.Equal(s.engine.actions, want) {
		t.Errorf("got %q, want %q", s.engine.actions, want)
	}
}

func TestWhatWasTypedSurvivesAFailure(t *testing.T) {
	s := open(t, 80, 24)
	s.send(busyDay())
	s.engine.fail = errors.New("it went wrong")
	s.press("n")
	s.typeText("Migrate")
	s.press("enter")
	s.shows("it went wrong", "Migrate", "migrate-2")
	s.press("esc", "m")
	s.typeText("rebase first")
	s.press("enter")
	s.shows("it went wrong")
	s.press("m")
	s.shows("rebase first")
	s.press("esc", "n")
	s.shows("Migrate")
}

func TestTheFilterMatchesNameStateAndTask(t *testing.T) {
	s := open(t, 80, 24)
	s.send(busyDay())
	s.typeText("/ASKING schema")
	s.press("enter")
	s.shows("▶ ◆ migrate", "1 of 1")
	s.press("esc")
	s.shows("2 of 7")
}

func TestOtherRepositoriesAreOneKeyAwayButTheirRequestsAlwaysShow(t *testing.T) {
	s := open(t, 100, 24)
	day := busyDay()
	day.Workers[0].Repo, day.Workers[0].RepoLabel = models.Repo{GitDir: "/src/blog/.git", Name: "blog"}, "blog"
	s.send(day)
	s.shows("1 of 6", "Approvals 2")
	s.press("g")
	s.shows("blog/jwt-auth", "shop/migrate")
}

func TestAKeyThatIsOffSaysWhy(t *testing.T) {
	s := open(t, 80, 24)
	s.send(models.Snapshot{Workers: busyDay().Workers[6:]})
	s.press("m")
	s.shows("It is not running; r resumes it.")
	s.press("r")
	s.shows("Resumed old-spike.")
}

func TestAScreenIsReadRarelyWhileIdleAndNeverWhileHidden(t *testing.T) {
	for _, c := range []struct {
		name        string
		width       int
		state       models.State
		least, most int
	}{
		{"running", 120, models.Running, 60, 61},
		{"idle", 120, models.Idle, 1, 12},
		{"exited", 120, models.Exited, 1, 1},
		{"in a side pane", 36, models.Running, 0, 0},
	} {
		s := open(t, c.width, 30)
		s.send(models.Snapshot{Workers: []models.Worker{worker("api", c.state, 0, 0, "")}})
		for range 60 {
			s.wait(time.Second)
		}
		if n := s.engine.looks; n < c.least || n > c.most {
			t.Errorf("%s: %d looks in a minute, want %d to %d", c.name, n, c.least, c.most)
		}
	}
}

func TestAWorkerCanStartFromAnIssueAndItsPullRequestOpensWithOneKey(t *testing.T) {
	s := open(t, 80, 24)
	s.send(busyDay())
	s.press("n", "ctrl+o")
	s.shows("▶ ENG-131", "blocked")
	s.typeText("csv")
	s.press("enter", "enter")
	if got := s.engine.spawns; len(got) != 1 || got[0].Issue.Key != "ENG-130" || got[0].Name != "eng-130-export-orders-as" {
		t.Errorf("got %+v", got)
	}
	s.typeText("/#43")
	s.press("enter", "o")
	if want := []string{"visit https://example.com/acme/shop/pull/43"}; !slices.Equal(s.engine.actions, want) {
		t.Errorf("got %q, want %q", s.engine.actions, want)
	}
}

func TestOnlyNewsFromNowOnIsShown(t *testing.T) {
	s := open(t, 80, 24)
	old := models.Notification{Event: models.NotifyMerged, Worker: "old", Text: "was merged"}
	s.send(models.Snapshot{Daemon: 8, News: []models.Notification{old}, Told: 1})
	s.send(models.Snapshot{Daemon: 8, News: []models.Notification{old, {Event: models.NotifyNudgeLimit, Worker: "api", Text: "needs you"}}, Told: 2})
	s.wait(time.Hour)
	if s.shows("api needs you"); strings.Contains(s.text(), "merged") {
		t.Errorf("old news on\n%s", s.text())
	}
}
