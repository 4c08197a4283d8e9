package app

import (
	"testing"
	"time"

	"jig/models"
)

func popup(t *testing.T, waiting ...string) *session {
	s := openWith(t, 100, 24, func(o *Options) { o.Popup = true })
	s.send(pushes(waiting...))
	return s
}

func (s *session) isOpen(want bool) {
	s.t.Helper()
	if s.quit == want {
		s.t.Fatalf("want the app open: %t, on\n%s", want, s.text())
	}
}

func TestAPopupClosesAfterTheLastAnswer(t *testing.T) {
	s := popup(t, "one", "two")
	s.shows("[2 Approvals]", "◆ one")
	s.press("y")
	s.answered()
	s.deliberately("y")
	s.send(pushes("two"))
	s.wait(2 * time.Second)
	s.isOpen(true)
	s.press("n")
	s.send(models.Snapshot{})
	s.shows("Declined: two")
	s.isOpen(true)
	s.wait(repeatDelay)
	s.isOpen(false)
}

func TestAPopupOutlastsAHeldKey(t *testing.T) {
	s := popup(t, "one")
	s.deliberately("y")
	s.send(models.Snapshot{})
	s.wait(500 * time.Millisecond)
	for range 60 {
		s.press("y")
		s.wait(30 * time.Millisecond)
		s.isOpen(true)
	}
	s.wait(time.Second)
	s.isOpen(false)
}

func TestAPopupStaysForARequestThatComesAsItCloses(t *testing.T) {
	s := popup(t, "one")
	s.deliberately("y")
	s.send(pushes("two"))
	s.wait(time.Minute)
	s.shows("◆ two")
	s.isOpen(true)
	s.press("esc")
	s.isOpen(false)
}

func TestAnEmptyPopupWaitsToBeRead(t *testing.T) {
	s := popup(t)
	s.wait(time.Minute)
	s.shows("Nothing is waiting", "Press esc to close")
	s.isOpen(true)
}
