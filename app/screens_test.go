package app

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"jig/engine/sys/testkit"
	"jig/models"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// tour visits every screen, from a given snapshot.
func tour(t *testing.T, width, height int, prepare func(*session), each func(name string, s *session)) {
	for _, stop := range []struct{ name, keys string }{
		{"workers", ""}, {"screen", "down down down down s"}, {"diff", "d"}, {"timeline", "t"}, {"filter", "/ a u t h"},
		{"new", "n F i x"}, {"message", "m h i"}, {"remove", "x"}, {"undo", "u"}, {"help", "?"},
		{"pull request", "down down down down down p"}, {"log", "l"}, {"issues", "n ctrl+o"},
		{"review", "2"}, {"always", "2 A"}, {"reason", "2 N n o"}, {"form", "2 tab"}, {"activity", "6"},
		{"tickets", "3"}, {"notes", "3 enter"}, {"plan", "3 enter tab"}, {"checks", "3 c"}, {"outcome", "3 c down c o k"},
		{"evidence", "3 enter tab tab tab"}, {"a result", "3 enter tab tab tab enter"}, {"workflow", "3 enter left"},
		{"card", "3 down down enter left"}, {"close", "3 x"}, {"recall", "3 / p o o l"}, {"match", "3 / p o o l enter enter"},
		{"watches", "4"}, {"a watch", "4 down down enter"}, {"watch kinds", "4 n"}, {"new watch", "4 n down down enter h"}, {"stop a watch", "4 x"},
		{"panels", "5"}, {"allow a panel", "5 enter"}, {"panel", "5 enter y"}, {"row action", "5 enter y p"}, {"row", "5 enter y enter"},
		{"job", "5 enter y w"}, {"tools", "5 enter y t enter"},
	} {
		s := open(t, width, height)
		prepare(s)
		for key := range strings.FieldsSeq(stop.keys) {
			s.wait(400 * time.Millisecond)
			s.press(key)
		}
		if stop.name == "job" {
			s.wait(time.Second)
		}
		s.now = noon
		each(stop.name, s)
	}
}

func TestGoldenScreens(t *testing.T) {
	for _, size := range [][2]int{{36, 18}, {80, 24}, {160, 50}} {
		var all album
		add := all.add
		empty := open(t, size[0], size[1])
		empty.send(models.Snapshot{Daemon: 8})
		add("empty", empty)
		empty.engine.tickets = nil
		empty.press("3")
		add("no tickets", empty)
		tour(t, size[0], size[1], func(s *session) { s.send(busyDay()) }, add)

		all.compare(t, fmt.Sprintf("%dx%d.golden", size[0], size[1]))
	}
}

// album collects screens for a golden file.
type album struct{ strings.Builder }

func (a *album) add(name string, s *session) {
	fmt.Fprintf(a, "== %s\n", name)
	for line := range strings.SplitSeq(s.text(), "\n") {
		fmt.Fprintln(a, strings.TrimRight(line, " "))
	}
}

func (a *album) compare(t *testing.T, name string) {
	file := filepath.Join("testdata", name)
	if *update {
		testkit.Write(t, file, a.String())
	}
	want, _ := os.ReadFile(file)
	screens := strings.Split(string(want), "== ")
	for i, got := range strings.Split(a.String(), "== ") {
		if i >= len(screens) || got != screens[i] {
			t.Errorf("%s has changed; if that is meant, run `go test ./app -update`. It now shows:\n%s", file, got)
		}
	}
}

// hostile fills every text that comes from outside with what a terminal would obey.
func hostile(s *session) {
	const evil = "\x1b]52;c;ZXZpbA==\a\x1b[2J\r\u202e\u009b31m\xff長い"
	day := busyDay()
	for i := range day.Workers {
		w := &day.Workers[i]
		w.Name, w.Task, w.Note, w.Agent, w.Base = w.Name+evil, evil, evil, evil, evil
		w.Issue, w.Doubt, w.Pull = evil, evil, &models.PullRequest{
			Title: evil, URL: evil, Base: evil, Failures: []models.Check{{Name: evil, URL: evil}},
			Comments: []models.Comment{{Author: evil, Path: evil, Body: evil}}, BadCommits: []models.Commit{{Hash: evil, Subject: evil}},
		}
	}
	day.Requests[0] = shellRequest("jwt-auth", evil, "git push"+strings.Repeat(evil+"\n", 3), 0)
	day.Requests[0].Who, day.Requests[0].Repo.Name, day.Requests[0].Asks[0].Origin = evil, evil, evil
	day.Requests[1].Questions = []models.Question{{Text: evil, Header: evil, Options: []models.Option{{Label: evil, Description: evil}}}}
	day.Trouble = evil
	s.engine.screen = []string{evil, "\x1b[31m" + strings.Repeat("wide ", 80), "\x1b[?1049l\x1bPq\x1b\\"}
	s.engine.preview = models.Preview{
		Summary: evil, Warnings: []string{evil}, Facts: []models.Fact{{Label: evil, Value: evil}},
		Commits: []models.Commit{{Hash: evil, Subject: evil}}, Diff: "diff --git " + evil + "\n@@ " + evil + "\n+" + evil,
	}
	for i := range s.engine.tickets {
		d := &s.engine.tickets[i]
		text := strings.Join([]string{"# ", "- [ ] `", "> **", "| ", "<!-- ", "```\n", ""}, evil+"`**\n")
		d.Now, d.Notes, d.Plan, d.CardText, d.Workflow = evil, text, text, text, text
		d.Workers, d.Repositories, d.Problems = []string{evil}, []string{evil}, []string{evil}
		d.Evidence = []models.Evidence{{Tool: evil, Action: evil, File: evil}}
		d.Checks = slices.Repeat([]models.TicketCheck{{ID: evil, Text: evil, Outcome: evil, Status: models.CheckOpen}}, 2)
	}
	s.engine.hits = []models.Hit{{Key: "ENG-88", Card: true, Reason: evil, Title: evil, Cause: evil, Fix: evil, Terms: []string{evil, "長", "x1b", ""}}}
	s.engine.panels.corrupt(evil)
	corruptWatches(s.engine.watches, evil)
	s.send(day)
}

func TestEveryScreenFitsItsWindowAndObeysNoOutsideText(t *testing.T) {
	for _, size := range [][2]int{{2, 1}, {20, 6}, {30, 10}, {45, 40}, {56, 20}, {60, 12}, {109, 17}, {110, 8}, {250, 70}} {
		tour(t, size[0], size[1], hostile, fitsAndObeysNothing)
	}
}

func fitsAndObeysNothing(name string, s *session) {
	t, size := s.t, s.model.window
	lines := strings.Split(s.model.View().Content, "\n")
	if len(lines) != size.Height {
		t.Errorf("%s at %v has %d lines", name, size, len(lines))
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > size.Width {
			t.Errorf("%s at %v is too wide: %q", name, size, line)
		}
		if rest := withoutColours(line); strings.ContainsFunc(rest, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Errorf("%s at %v lets a control through: %q", name, size, rest)
		}
	}
}

func withoutColours(line string) string {
	pieces := strings.Split(line, "\x1b[")
	for i, piece := range pieces[1:] {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(piece, "0123456789;:"), "m"); ok {
			pieces[i+1] = rest
		} else {
			pieces[i+1] = "\x1b[" + piece
		}
	}
	return strings.Join(pieces, "")
}

func TestALongCommandIsNeverCutWithoutSayingSo(t *testing.T) {
	s := open(t, 36, 18)
	command := "git push origin " + strings.Repeat("x ", 400) + "THE-END"
	s.send(models.Snapshot{Requests: []models.Request{shellRequest("api", "git push", command, 0)}})
	s.press("2")
	s.shows("more lines")
	for range 10 {
		if s.send(tea.MouseWheelMsg{Button: tea.MouseWheelDown}); strings.Contains(s.text(), "THE-END") {
			return
		}
	}
	t.Fatalf("scrolling never reached the command's end:\n%s", s.text())
}
