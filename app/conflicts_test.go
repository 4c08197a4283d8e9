package app

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/engine/sys/testkit"
	"jig/models"
	"jig/views/ui"
)

type fakeRadar struct {
	clashes []models.ClashLines
	looks   int
}

func (f *fakeRadar) Lines(context.Context, models.Worker) ([]models.ClashLines, error) {
	f.looks++
	return f.clashes, nil
}

func (s *session) showsRow(pattern string) {
	s.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(s.text()) {
		s.t.Errorf("no row is like %q in\n%s", pattern, s.text())
	}
}

func TestConflictsShowBothSidesAndFollowThem(t *testing.T) {
	for width, layout := range map[int]string{120: `41   above.* │ +9 ┃ theirs\\x1b`, 36: `42 ┃ ours *\n.*cart *\n +9 ┃ theirs\\x1b`} {
		radar := &fakeRadar{clashes: []models.ClashLines{{With: "cart", Files: []models.FileClash{{Path: "orders.go", Places: []models.ClashPlace{{
			Ours: models.Excerpt{First: 42, Before: []string{"above"}, Lines: []string{"ours"}}, Theirs: models.Excerpt{First: 9, Lines: []string{"theirs\x1b[2J"}},
		}}}}}}}
		s := open(t, width, 24)
		parts := s.engine.parts()
		parts.Workers.Radar = radar
		s.model = New(t.Context(), parts, s.model.options)
		s.run(s.model.Init())
		s.send(tea.WindowSizeMsg{Width: width, Height: 24})
		api := worker("api", models.Idle, time.Minute, 1, "Page the orders")
		api.Clashes = []models.Clash{{With: "cart", Files: []string{"orders.go"}}}
		s.send(models.Snapshot{Workers: []models.Worker{api}})
		s.press("c")
		s.shows("With cart, in 1 file", "orders.go", "above")
		s.showsRow(layout)
		s.send(ui.Tick{})
		testkit.Equal(t, "the looks while nothing changes", radar.looks, 1)

		api.Clashes, radar.clashes = nil, nil
		s.send(models.Snapshot{Workers: []models.Worker{api}})
		s.send(ui.Tick{})
		s.shows("It no longer conflicts")
		s.press("m", "o", "k", "enter")
		testkit.Equal(t, "what was sent", s.engine.actions, []string{api.ID + ": ok"})
	}
}

func siblings() (all []models.Worker) {
	for i, agent := range []string{"one", "two"} {
		w := worker("cache-"+agent, models.Idle, time.Minute, 1, "Add a cache")
		w.Group, w.Agent, w.Said, w.Created = models.NewGroup("cache", "x"), agent, "Done by "+agent, noon.Add(time.Duration(i-10)*time.Minute)
		w.Change = models.ChangeSet{Tree: agent, Files: i + 1, Lines: models.Lines{Added: 10 * (i + 1)}}
		w.Check, w.Spend.Input, w.Spend.Cost = models.CheckResult{State: models.CheckPassed, Tree: "one"}, 2000, float64(i)
		all = append(all, w)
	}
	return all
}

func TestSiblingsStandSideBySideOrOneAtATime(t *testing.T) {
	s := open(t, 120, 35)
	s.engine.preview = pushPreview()
	s.send(models.Snapshot{Workers: siblings()})
	s.press("=")
	for _, row := range []string{`▶ cache-one.*│ +cache-two`, `\+10 -0 in 1 file.*\+20 -0 in 2 files`, `Check.*│ Check.*stale`, `2.0k tokens.*\$1.00`, `9m.*8m`, `Done by one.*Done by two`} {
		s.showsRow(row)
	}

	s = open(t, 36, 20)
	s.send(models.Snapshot{Workers: siblings()})
	s.press("=", "tab")
	s.showsRow(`▶ cache-two +2 of 2`)
	if strings.Contains(s.text(), "Done by one") {
		t.Errorf("both are shown in\n%s", s.text())
	}
	s.send(models.Snapshot{Workers: siblings()[:1]})
	s.press("L")
	s.shows("It has been removed.")
}

func TestTheFormPicksSeveralAgents(t *testing.T) {
	s := formWithAgents(t, 80, 24)
	s.press("tab", "tab", "tab", "ctrl+o", "down", "enter", "enter")
	testkit.Equal(t, "spawn", s.spawned(), models.Spawn{Name: "fix-it", Agent: "two,one"})
}
