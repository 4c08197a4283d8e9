package app

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
	"jig/views/ui"
)

func TestAnEmptyFormSaysHowToStartAndStartsNothing(t *testing.T) {
	s := open(t, 80, 24)
	s.send(busyDay())
	s.press("n")
	s.shows("enter start")
	s.press("enter")
	s.shows("Type a task")
	if s.engine.spawns != nil {
		t.Errorf("it started %+v", s.engine.spawns)
	}
}

func TestASidePaneNamesTheOtherPanesOnlyInRowsToSpare(t *testing.T) {
	s := openWith(t, 36, 24, func(o *Options) { o.Keymap = action.Keymap{action.Approvals: {"R"}} })
	s.send(busyDay())
	s.shows("exit code 1 R Approvals 3 Tickets 4 Watches 5 Panels 6 Activity")
	s.send(tea.WindowSizeMsg{Width: 36, Height: 12})
	if s.shows("jwt-auth"); strings.Contains(s.text(), "Tickets") {
		t.Errorf("there is no room for them on\n%s", s.text())
	}
}

func TestASidePaneBringsEachMeasureIntoSight(t *testing.T) {
	s := open(t, 36, 24)
	s.send(busyDay())
	s.press("6")
	s.shows("CALLS ASKS BLOCKS all 450 7 1 jwt-auth 412 6 1", "2 open requests, not counted yet.")
	s.press("tab", "tab", "tab", "tab")
	s.shows("tokens by hour", "BLOCKS WAITED TOKENS all 1 1m 2.5M")
}

func TestAScreenIsWrappedBetweenWords(t *testing.T) {
	s := open(t, 36, 18)
	s.engine.screen = []string{"checks pass, and the branch is ready for review.", strings.Repeat("x", 40)}
	s.send(busyDay())
	s.press("down", "down", "s")
	s.shows("checks pass, and the branch is ready for review.", strings.Repeat("x", 34)+" xxxxxx")
}

func TestOnlyTheHomeFolderItselfIsShortened(t *testing.T) {
	for path, want := range map[string]string{"/home/dev/shop": "~/shop", "/home/devops/shop": "/home/devops/shop", "/x/home/dev/y": "/x/home/dev/y"} {
		if got := (ui.Env{Home: "/home/dev"}).Path(path); got != want {
			t.Errorf("%s is shown as %s", path, got)
		}
	}
}
