package app

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
)

func (s *session) did(actions ...string) {
	s.t.Helper()
	if !slices.Equal(s.engine.actions, actions) {
		s.t.Fatalf("did %q, want %q, on\n%s", s.engine.actions, actions, s.text())
	}
}

func (s *session) changeTickets(change func()) {
	change()
	s.engine.edits++
	s.wait(10 * time.Second)
}

func TestTicketsAreFollowedOnlyWhileInSight(t *testing.T) {
	s := open(t, 120, 30)
	if s.wait(time.Minute); len(s.engine.feeds) != 0 {
		t.Fatal("a pane that was never shown reads the tickets")
	}
	s.press("3")
	s.shows("HS256")
	s.press("1")
	if s.wait(time.Minute); len(s.engine.feeds) != 1 || s.engine.feeds[0].Err() == nil {
		t.Fatalf("the feed outlives the pane's showing: %v", s.engine.feeds)
	}
}

func TestTheCursorStaysOnItsTicketAndCheckWhenOthersMove(t *testing.T) {
	s := open(t, 120, 30)
	s.press("3", "c", "down")
	s.changeTickets(func() {
		first := &s.engine.tickets[0]
		first.Checks = slices.Insert(slices.Clone(first.Checks), 0, models.TicketCheck{ID: "9", Text: "New", Status: models.CheckOpen})
		slices.Reverse(s.engine.tickets)
	})
	s.press("c", "o", "k", "enter")
	s.did("ENG-123 close 3 ok")
}

func TestARefusedCheckKeepsItsText(t *testing.T) {
	s := open(t, 36, 18)
	s.engine.fail = errors.New("close one first")
	s.press("3", "a", "enter")
	s.typeText("q1 x")
	s.press("enter")
	s.did("ENG-123 add q1 x")
	s.shows("close one first", "q1 x")
}

func TestClosingATicketTakesAYes(t *testing.T) {
	s := open(t, 80, 24)
	s.press("3", "x", "x", "enter", "n")
	s.did()
	s.press("x", "y")
	s.did("close ENG-123")
	s.shows("Asked jwt-auth for the card.")
}

func TestRecallHighlightsItsMatchesAndFindsKeys(t *testing.T) {
	s := open(t, 120, 30)
	s.press("3", "/")
	s.typeText("pool")
	s.shows("1 of 2", "▶ ✓ ENG-88", "Rows were never closed.", "OPS-7")
	if marked := s.model.theme.Alert.Paint("pool"); strings.Count(s.model.View().Content, marked) != 5 {
		t.Errorf("want the word marked in two titles, a reason and twice in the detail:\n%q", s.model.View().Content)
	}
	s.press("esc", "/")
	s.engine.fail = errors.New("recall is turned off")
	s.send(tea.PasteMsg{Content: "ops-7"})
	s.shows("▶ ○ OPS-7", "recall is turned off")
}

func TestSixTabsFitEveryWidthThatHasTabs(t *testing.T) {
	for width := 60; width < 100; width++ {
		s := open(t, width, 20)
		s.send(busyDay())
		s.model.options.Demo = true
		for front, tab := range s.model.tabs {
			s.model.front = front
			header, _, _ := strings.Cut(s.text(), "\n")
			if !strings.Contains(header, "["+s.model.env.Hint("%s ", tab.key)+tab.name+"]") || !strings.Contains(header, "6 ") || strings.Contains(header, "…") {
				t.Fatalf("at %d columns: %s", width, header)
			}
		}
	}
}

func TestANewTicketIsSelectedOnceItIsListed(t *testing.T) {
	s := open(t, 120, 30)
	s.press("3", "n")
	s.typeText("ENG-42 ")
	s.press("enter")
	s.did("create ENG-42")
	s.changeTickets(func() {
		s.engine.tickets = append(s.engine.tickets, models.TicketDetail{Ticket: models.Ticket{Key: "ENG-42"}})
	})
	s.shows("▶ ○ ENG-42")
}
