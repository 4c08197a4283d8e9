package app

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/engine/sys/testkit"
	"jig/models"
)

// fakeLandings plans what adjust makes of a clean, read worker.
type fakeLandings struct {
	*fakeEngine
	adjust   func(*models.Candidate)
	siblings []models.Worker
}

func (f *fakeLandings) Plan(_ context.Context, ids []string, _ models.Strategy) (plan models.Landing, _ error) {
	target := &models.Target{Repo: shop, Branch: "refs/heads/main", Strategy: models.Squash, Check: "go test ./..."}
	for _, id := range ids {
		c := models.Candidate{Worker: worker(id, models.Idle, 0, 1, ""), Target: target, Commits: 1, Message: "Add " + id}
		c.Change.Head = id
		f.adjust(&c)
		plan.Candidates = append(plan.Candidates, c)
	}
	return plan, nil
}

func (f *fakeLandings) Land(ctx context.Context, plan models.Landing, _ models.Reporter) (result models.LandResult, _ error) {
	var messages []string
	for _, c := range plan.Ready() {
		messages = append(messages, c.Message)
		result.Outcomes = append(result.Outcomes, models.LandOutcome{Worker: c.Worker, Branch: "main", Commit: "abcdef123", Siblings: f.siblings})
	}
	if ctx.Err() != nil {
		return models.LandResult{}, ctx.Err()
	}
	f.actions = append(f.actions, "land "+strings.Join(messages, ", "))
	return result, nil
}

func (f *fakeLandings) Commit(_ context.Context, _ models.Candidate, message string, _ models.Reporter) error {
	f.actions, f.adjust = append(f.actions, "commit "+message), func(*models.Candidate) {}
	return nil
}

func (f *fakeLandings) MessageProblem(_ models.Repo, message string) string {
	if strings.Contains(message, "wip") {
		return "no wip"
	}
	return ""
}

func openToLand(t *testing.T, width int, adjust func(*models.Candidate)) (*session, *fakeLandings) {
	var options Options
	s := openWith(t, width, 24, func(o *Options) { options = *o })
	parts, landings := s.engine.parts(), &fakeLandings{fakeEngine: s.engine, adjust: adjust}
	parts.Workers.Landings = landings
	s.model = New(t.Context(), parts, options)
	s.run(s.model.Init())
	s.send(tea.WindowSizeMsg{Width: width, Height: 24})
	s.send(crew(models.Idle, "a", "b", "c"))
	return s, landings
}

// answerWith presses one key after a look, and then none.
func (s *session) answerWith(key string) {
	s.deliberately(key)
	s.wait(200 * time.Millisecond)
}

func TestMarkedWorkersLandInTheOrderMarkedWithTheirEditedMessages(t *testing.T) {
	s, _ := openToLand(t, 36, func(*models.Candidate) {})
	s.press("down", "down", "M", "up", "up", "M", "L")
	s.shows("Land 2 workers?", "Squash onto main", "go test ./...", "1. c", "2. a")
	s.press("e")
	s.typeText(" wip")
	s.answerWith("enter")
	s.shows("no wip")
	s.press("ctrl+w")
	s.typeText("too")
	s.answerWith("enter")
	s.shows("Message for a")
	s.press("esc", "esc", "L")
	s.answerWith("enter")
	s.acted("land Add c too, Add a")
	s.shows("✓ Landed c on main as abcdef1.")
}

func TestAStrayOrRepeatedKeyLandsNothing(t *testing.T) {
	s, _ := openToLand(t, 120, func(*models.Candidate) {})
	s.press("L", "enter")
	for range 30 { // held since then
		s.wait(40 * time.Millisecond)
		s.press("enter")
	}
	s.wait(time.Second)
	s.press("y", "o", "u")
	s.wait(time.Second)
	s.press("enter") // the first repeat of a held key
	s.wait(40 * time.Millisecond)
	s.press("enter")
	s.wait(time.Second)
	s.acted()
	s.answerWith("y")
	s.acted("land Add a")
}

func TestWhatIsUnreadOrGuardedTakesAKeyOfItsOwn(t *testing.T) {
	s, landings := openToLand(t, 36, func(c *models.Candidate) { c.Change.UnreadFiles = 2 })
	s.press("L")
	s.shows("You have not read", "v review")
	s.answerWith("enter")
	s.acted()
	s.answerWith("y")
	s.acted("land Add a")

	landings.adjust = func(c *models.Candidate) {
		c.Guarded, c.GuardedDiff = []string{".envrc\x1b]0;x\a"}, "diff --git a/.envrc b/.envrc\n--- a/.envrc\n+++ b/.envrc\n@@ -0,0 +1 @@\n+make\x1b]0;x\a\n"
	}
	s.press("esc", "L")
	s.shows("can run programs as you", "make")
	if strings.Contains(s.model.View().Content, "\x1b]0;") {
		t.Error("an escape sequence reached the screen")
	}
	s.answerWith("y")
	s.answerWith("enter")
	s.acted()
	s.answerWith("T")
	s.acted("land Add a")
}

func TestUncommittedChangesAreCommittedOnTheWay(t *testing.T) {
	s, _ := openToLand(t, 120, func(c *models.Candidate) { c.Refusal, c.Uncommitted = "has uncommitted changes", true })
	s.press("L", "enter", "enter")
	s.wait(time.Second)
	s.acted()
	s.answerWith("enter")
	s.acted("commit Add a")
	s.answerWith("enter")
	s.acted("land Add a")
}

func TestALandingGoesOnOutOfSightOrIsStopped(t *testing.T) {
	for key, want := range map[string]string{"esc": "Landed a on main", "n": "the landing was stopped"} {
		s, _ := openToLand(t, 120, func(*models.Candidate) {})
		s.press("L")
		s.deliberately("enter")
		s.slow = true
		s.wait(200 * time.Millisecond)
		s.press("esc", "down", "L")
		s.shows("Landing a")
		s.press(key)
		s.catchUp()
		s.shows(want)
		testkit.Equal(t, "landed", slices.Contains(s.engine.actions, "land Add a"), key == "esc")
	}
}

func TestLandingOneSiblingOffersToRemoveTheOthers(t *testing.T) {
	s, landings := openToLand(t, 120, func(*models.Candidate) {})
	landings.siblings = []models.Worker{{ID: "c"}}
	s.press("L")
	s.answerWith("y")
	s.shows("Remove c, which had the same task?")
	s.answerWith("y")
	s.acted("land Add a")
	s.answerWith("F")
	s.acted("remove c by force")
}
