package app

import (
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func formWithAgents(t *testing.T, width, height int) *session {
	s := openWith(t, width, height, func(o *Options) { o.Scope.Agents = []string{"one", "two"} })
	s.engine.defaults = models.SpawnDefaults{Agent: "one", LastAgent: "two", Last: map[string]models.AgentChoice{
		"two": {Model: "two-small", Plan: new(true), Args: []string{"--note", `it's "mine"`}},
	}}
	s.send(busyDay())
	s.press("n")
	s.typeText("fix it")
	return s
}

// spawned returns the last spawn, without what every one has.
func (s *session) spawned() models.Spawn {
	s.t.Helper()
	if len(s.engine.spawns) == 0 {
		s.t.Fatalf("nothing was spawned:\n%s", s.text())
	}
	last := s.engine.spawns[len(s.engine.spawns)-1]
	last.Report, last.Remember, last.Task = nil, false, ""
	return last
}

func TestTheFormStartsWithTheLastChoices(t *testing.T) {
	s := formWithAgents(t, 80, 24)
	s.shows("two-small")
	s.press("enter")
	testkit.Equal(t, "spawn", s.spawned(), models.Spawn{Name: "fix-it", Agent: "two", Model: "two-small", Plan: new(true), AgentArgs: []string{"--note", `it's "mine"`}})
}

func TestTheFormPicksEachValueAlsoInASmallPane(t *testing.T) {
	s := formWithAgents(t, 36, 12)
	s.press("tab", "tab", "ctrl+o", "down", "enter") // the base
	s.press("tab", "ctrl+o", "up", "enter")          // the other agent, which drops this one's choices
	s.press("tab", "ctrl+o")
	s.typeText("big")
	s.press("enter", "tab", "tab", "tab", "tab", "ctrl+o")
	s.typeText("error-p")
	s.press("enter")
	s.shows("After", "error-pages")
	s.press("enter")
	testkit.Equal(t, "spawn", s.spawned(), models.Spawn{Name: "fix-it", Base: "origin/main", Agent: "one", Model: "one-big", After: "error-pages"})
	s.shows("Queued fix-it")
}

func TestTheFormTakesOverABranchAndAsksAboutAFork(t *testing.T) {
	s := formWithAgents(t, 80, 24)
	s.press("shift+tab", "shift+tab", "ctrl+o", "down", "enter", "enter")
	if got := s.spawned(); got.Branch != "fix-cart" || got.Name != "" {
		t.Errorf("got %+v", got)
	}

	s.engine.fail = &models.ForkError{Number: 12, Owner: "stranger", Head: "abc", Guarded: []string{".envrc"}, Diff: "+echo \x1b[2Jsurprise"}
	s.press("n", "shift+tab", "shift+tab")
	s.typeText("#x")
	s.press("enter")
	s.shows("as in #12")
	s.press("backspace", "1", "2", "enter")
	s.shows("fork by stranger", "surprise")
	testkit.Equal(t, "agreed to, before the answer", s.spawned().ForkHead, "")
	s.engine.fail = nil
	s.deliberately("T")
	if got := s.spawned(); got.Pull != 12 || got.ForkHead != "abc" {
		t.Errorf("got %+v", got)
	}
}
