package app

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"jig/models"
	"jig/views/ui"
)

func (s *session) acted(want ...string) {
	s.t.Helper()
	got := slices.Sorted(slices.Values(s.engine.actions))
	if s.engine.actions = nil; !slices.Equal(got, want) {
		s.t.Fatalf("got %q, want %q, on\n%s", got, want, s.text())
	}
}

func crew(state models.State, names ...string) (s models.Snapshot) {
	for _, name := range names {
		s.Workers = append(s.Workers, worker(name, state, 0, 0, ""))
	}
	return s
}

func TestAFailureAmongTheMarkedStopsNoOtherAndKeepsItsMarkAndMessage(t *testing.T) {
	s := open(t, 36, 30)
	s.send(crew(models.Idle, "a", "b", "c", "d", "e"))
	s.engine.failures = map[string]error{"a: rebase": errors.New("a: it shows a dialog")}
	s.press("*", "down", "M", "m")
	s.typeText("rebase")
	s.shows("To a, c, d, e")
	s.press("enter")
	s.acted("a: rebase", "c: rebase", "d: rebase", "e: rebase")
	s.shows("1 of 4 failed", "Sent to c, d, e.", "▸ a: it shows a dialog")

	s.engine.failures = nil
	s.press("esc", "m", "enter")
	s.acted("a: rebase")
	s.shows("Sent to a.")
}

func TestOnlyTheMarkedWithUnsavedWorkAreForcedAndByAnotherKey(t *testing.T) {
	s := open(t, 120, 30)
	s.send(crew(models.Idle, "a", "b", "c", "d"))
	s.engine.failures = map[string]error{"remove a": &models.UnsavedError{Name: "a", Work: []string{"1 untracked file"}}, "remove b": errors.New("git failed")}
	s.press("M", "M", "M", "x")
	s.shows("Remove 3 workers?")
	s.press("y", "y")
	s.acted("remove a", "remove b", "remove c")
	s.shows("Removed c.", "1 untracked file", "b: git failed")
	s.press("F")
	s.acted("remove a by force")
}

func TestAKeyActsOnThoseMarkedThatItSuitsAndAMarkGoesWithItsWorker(t *testing.T) {
	s := open(t, 120, 30)
	day := crew(models.Idle, "a", "b", "c")
	day.Workers[2] = worker("c", models.Exited, 0, 0, "")
	s.send(day)
	s.press("*")
	s.send(models.Snapshot{Workers: day.Workers[1:]})
	s.send(day)
	s.shows("stop 1", "resume 1", "remove 2")
	s.press("K", "y", "*", "r")
	s.acted("kill b", "resume c")
}

func TestTheAppOffersToResumeThoseThatWereCutOffAndTakesNoKey(t *testing.T) {
	s := open(t, 120, 30)
	day := crew(models.Exited, "a", "b", "stopped")
	day.Workers[0].CutOff, day.Workers[1].CutOff = models.CutMidTurn, models.CutAtRest
	s.send(day)
	s.shows("cut off 2 workers. Press ctrl+r to resume.")
	s.press("y")
	if s.send(day); strings.Contains(s.text(), "A reboot") {
		t.Errorf("it is said again on\n%s", s.text())
	}
	s.shows("ctrl+r resume 2 cut off")
	s.press("ctrl+r")
	s.shows("a, in mid-turn")
	s.press("y")
	s.acted("revive a", "revive b")

	s = open(t, 120, 30)
	s.send(ui.Notice{Text: "the policy is broken", Bad: true})
	s.send(day)
	s.shows("the policy is broken", "ctrl+r resume 2 cut off")
}
