package app

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
)

func (s *session) called(calls ...string) {
	s.t.Helper()
	if !slices.Equal(s.engine.panels.calls, calls) {
		s.t.Fatalf("called %q, want %q, on\n%s", s.engine.panels.calls, calls, s.text())
	}
}

// listPanel has the host say that the panel is in a state.
func (s *session) listPanel(state models.PanelState, asked time.Time, jobs ...models.Job) {
	p := s.engine.panels.panel
	s.send(models.Snapshot{Daemon: 7, Panels: []models.PanelListing{{PanelPlace: p.PanelPlace, Title: p.Title, State: state, Asked: asked, Jobs: jobs}}})
}

func openPanel(t *testing.T, edit func(*models.Panel)) *session {
	s := open(t, 100, 30)
	s.engine.panels.panel.Approved = true
	edit(&s.engine.panels.panel)
	s.press("5", "enter")
	s.wait(400 * time.Millisecond)
	return s
}

func TestAPanelRunsNothingUntilItIsDeliberatelyAllowed(t *testing.T) {
	s := open(t, 100, 30)
	s.press("5", "enter", "y")
	for _, key := range strings.Split("yes, sure", "") {
		s.wait(200 * time.Millisecond)
		s.press(key)
	}
	s.shows("Allow Pull requests?", "runs in /src/shop", "command python3 tools/prepare.py", "program /usr/bin/python3")
	s.called()
	s.deliberately("s")
	want := models.PanelApproval{PanelPlace: s.engine.panels.panel.PanelPlace, Seen: "seen", UntilQuit: true}
	if !slices.Equal(s.engine.panels.approvals, []models.PanelApproval{want}) {
		t.Errorf("approved %+v", s.engine.panels.approvals)
	}
	s.press("p") // meant for the screen that has just gone
	s.called("prs")
}

func TestAPanelsLongCommandIsNeverCutWithoutSayingSo(t *testing.T) {
	s := open(t, 36, 18)
	s.engine.panels.panel.Tools[1].Command = strings.Repeat("x ", 400) + "THE-END"
	s.press("5", "enter")
	s.shows("more lines")
	s.deliberately("G")
	s.shows("THE-END")
	s.press("n")
	s.did("decline")
}

func TestAViewRefreshesOnlyWhileInSightAndKeepsItsRow(t *testing.T) {
	s := openPanel(t, func(*models.Panel) {})
	s.press("down")
	s.engine.panels.results["prs"] = models.ToolResult{JSON: json.RawMessage(`{"prs":[{"number":380,"state":"open"},{"number":9007199254740993}]}`)}
	s.wait(20 * time.Second)
	s.called("prs")
	s.wait(10 * time.Second)
	s.press("1")
	s.wait(time.Hour)
	s.called("prs", "prs")
	s.press("5", "p", "down", "p")
	s.called("prs", "prs", "prs", `prepare{"pr":380}`, "prs", `prepare{"pr":9007199254740993}`, "prs")
	s.shows("prepare: Rebased on main")
}

func TestAFailedRefreshKeepsTheRowsAndAFilterChoosesAmongThem(t *testing.T) {
	s := openPanel(t, func(*models.Panel) {})
	s.engine.fail = errors.New("tool prs exited with code 1")
	s.press("r", "/")
	s.typeText("KENJI q")
	s.shows("exited with code 1")
	s.press("esc", "/", "K", "e", "n", "enter")
	s.shows("1 of 2", "▶ 380")
}

func TestAPanelWithNoViewsRunsToolsWithTypedArguments(t *testing.T) {
	s := openPanel(t, func(p *models.Panel) { p.Views = nil })
	s.press("down", "enter", "{", "enter")
	s.shows("not JSON")
	s.typeText(`"pr": 1}`)
	s.press("enter")
	s.shows("Rebased on main")
	s.press("esc", "enter", "ctrl+r")
	s.wait(time.Second)
	s.shows("fetching 100% │ │ rebasing", "! 1 conflict", "exit 0")
	s.called(`prepare{"pr": 1}`, "job prepare{}")
}

func TestALogViewFindsItsJobAgain(t *testing.T) {
	s := openPanel(t, func(p *models.Panel) { p.Views = []models.PanelView{{Kind: models.LogView, Tool: "prepare"}} })
	s.listPanel(models.PanelOpen, time.Time{}, models.Job{ID: "k3x9a7qe", Call: models.ToolCall{Tool: "prepare"}.Digest()})
	s.press("esc", "enter")
	s.shows("rebasing")
	s.called("job prepare")
	s.send(models.Snapshot{Daemon: 7})
	s.shows("Pull requests was closed.", "○ Pull requests")
}

func TestOnlyAPersonsOpenBringsAPanelForwardAndNeverWhileTheyType(t *testing.T) {
	s := open(t, 100, 30)
	s.listPanel(models.PanelOffered, time.Time{})
	s.shows("[1 Workers]")
	s.press("n")
	s.listPanel(models.PanelWaiting, noon.Add(time.Second))
	s.shows("[1 Workers]", "press 5")
	s.send(tea.KeyPressMsg{Code: tea.KeyEscape})
	s.wait(time.Second)
	s.listPanel(models.PanelWaiting, noon.Add(2*time.Second))
	s.press("y")
	s.shows("[5 Panels]", "Allow Pull requests?")
}
