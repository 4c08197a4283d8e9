package worker

import (
	"jig/models"
	"testing"
)

func TestHowATurnEnds(t *testing.T) {
	prompt, done := models.Event{Type: models.EventPrompt}, models.Event{Type: models.EventIdle, Ending: models.EndedDone, Detail: "said"}
	test, failed := models.Event{Type: models.EventCall, Call: "1", Detail: "go test"}, models.Event{Type: models.EventNonZero, Call: "1"}
	grep, noMatch := models.Event{Type: models.EventCall, Call: "2", Reads: true}, models.Event{Type: models.EventNonZero, Call: "2"}
	read := func(turn int) models.Event { return models.Event{Type: models.EventRead, Seen: turn} }
	for name, c := range map[string]struct {
		events []models.Event
		want   models.Turn
	}{
		"a failure outlasts later reads": {[]models.Event{test, failed, grep, done}, models.Turn{Turns: 1, Ending: models.EndedFailing, Said: "said", Unread: true, Did: "go test"}},
		"a failure that was mended":      {[]models.Event{test, failed, test, done, read(1)}, models.Turn{Turns: 1, Ending: models.EndedDone, Said: "said"}},
		"a search with no match":         {[]models.Event{grep, noMatch, done, read(1)}, models.Turn{Turns: 1, Ending: models.EndedDone, Said: "said"}},
		"a late mark reads no later one": {[]models.Event{done, prompt, done, read(1)}, models.Turn{Turns: 2, Ending: models.EndedDone, Said: "said", Unread: true}},
		"an answer reads it":             {[]models.Event{done, prompt}, models.Turn{Turns: 1}},
		"a reminder is no new turn":      {[]models.Event{done, read(1), {Type: models.EventIdle}}, models.Turn{Turns: 1, Ending: models.EndedDone, Said: "said"}},
	} {
		var s story
		for _, e := range c.events {
			s.apply(e)
		}
		if s.Turn != c.want {
			t.Errorf("%s: got %+v", name, s.Turn)
		}
	}
}
