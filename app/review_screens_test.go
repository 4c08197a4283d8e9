package app

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

func tourReview(t *testing.T, width, height int, prepare func(*fakeReviews), each func(name string, s *session)) {
	for _, stop := range []struct{ name, keys string }{
		{"opened", ""}, {"one read", "space"}, {"all read", "R G"}, {"range", "n V j j"}, {"typing", "n c W h y ?"},
		{"batch", "S"}, {"search", "/ e r r enter n"}, {"files", "f"}, {"commits", "o"}, {"delete", "j j x"},
	} {
		s, _ := reviewing(t, width, height, prepare)
		s.read(stop.keys)
		each(stop.name, s)
	}
}

func TestGoldenReviews(t *testing.T) {
	for _, size := range [][2]int{{36, 18}, {40, 20}, {120, 35}, {170, 32}} {
		var all album
		tourReview(t, size[0], size[1], func(f *fakeReviews) { f.diff.Comments = someComments() }, all.add)
		all.compare(t, fmt.Sprintf("review-%dx%d.golden", size[0], size[1]))
	}
}

const evilText = "\x1b]52;c;ZXZpbA==\a\x1b[2J\r\u202e\u009b31m\xff長い👩‍💻e\u0301\t"

func hostileChange(f *fakeReviews) {
	f.diff.Comments, f.diff.Warnings = someComments(), []string{evilText}
	f.diff.Commits[0] = models.Commit{Hash: evilText, Subject: evilText}
	for i := range f.diff.Files {
		file := &f.diff.Files[i]
		file.Path, file.OldPath, file.Notes = file.Path+evilText+"\n.go", evilText, []string{evilText}
		for j := range file.Hunks {
			file.Hunks[j].Heading = evilText
			for n := range file.Hunks[j].Lines {
				file.Hunks[j].Lines[n] += strings.Repeat(evilText, n*n)
			}
		}
	}
	for i := range f.diff.Comments {
		c := &f.diff.Comments[i]
		c.Path, c.Author, c.Body, c.Quote = c.Path+evilText+"\n.go", evilText, strings.Repeat(evilText+"\n", 1+i*i), append(c.Quote, "+"+evilText)
	}
	f.diff.Comments = append(f.diff.Comments, models.LineComment{ID: "z", State: models.CommentDraft, Path: evilText, First: 9, Last: 9, Body: evilText})
}

func TestEveryReviewScreenFitsAndObeysNoOutsideText(t *testing.T) {
	for _, size := range [][2]int{{2, 1}, {20, 6}, {36, 10}, {59, 40}, {60, 12}, {100, 8}, {250, 70}} {
		tourReview(t, size[0], size[1], hostileChange, fitsAndObeysNothing)
	}
}

func TestRandomKeysKeepTheCursorInSightAndCutNoLine(t *testing.T) {
	keys := strings.Fields("j j j k k space space r ] [ n N c V x y S + z s o f | / e enter enter esc g G ctrl+d ctrl+u ctrl+r ctrl+j R")
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		s, f := reviewing(t, 80, 24, []func(*fakeReviews){hostileChange, func(f *fakeReviews) { f.diff.Comments = someComments() }, func(f *fakeReviews) {
			f.diff = changeOf("")
		}, func(f *fakeReviews) {
			f.fail = map[string]error{"mark": errors.New("no"), "comment on": errors.New("no")}
		}}[seed%4])
		for step := range 100 {
			switch n := random.IntN(30); {
			case !s.model.inReview():
				s.catchUp()
				s.press("v")
			case n == 0:
				s.send(tea.WindowSizeMsg{Width: 36 + random.IntN(150), Height: 10 + random.IntN(25)})
			case n < 3:
				s.send(tea.MouseWheelMsg{Button: []tea.MouseButton{tea.MouseWheelUp, tea.MouseWheelDown}[n-1]})
			case n == 3:
				s.slow = true
			case n < 8:
				s.catchUp()
			default:
				s.deliberately(keys[random.IntN(len(keys))])
			}
			where := fmt.Sprintf("seed %d, step %d, after %q", seed, step, f.calls)
			text := s.text()
			if s.model.inReview() && !strings.Contains(text, "▶") && !strings.Contains(text, "loading…") && !strings.Contains(text, "esc cancel") && !strings.Contains(text, "esc keep") {
				t.Fatalf("%s: no cursor on\n%s", where, text)
			}
			for _, line := range s.model.review.View() {
				if s.model.inReview() && ui.Width(line) > s.model.window.Width {
					t.Fatalf("%s: %q is too wide for\n%s", where, line, text)
				}
			}
		}
	}
}
