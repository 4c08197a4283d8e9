package worker

import (
	"testing"

	"jig/models"
)

func TestOnlyARunThatNobodyMeantToEndIsCutOff(t *testing.T) {
	const mid, rest = models.CutMidTurn, models.CutAtRest
	for story, want := range map[string]models.CutOff{
		"":                                 rest, // it gets its task again
		"prompt:s":                         mid,
		"prompt:s asked:1":                 mid,
		"prompt:s idle":                    rest,
		"prompt:s hung_up":                 mid,
		"prompt:s hung_up idle exited":     mid,
		"prompt:s idle hung_up exited":     rest,
		"prompt:s exited":                  "", // it quit, or an older keeper stopped it
		"prompt:s stopping":                "",
		"prompt:s stopping hung_up exited": "",
		"prompt:s hung_up exited stopping": "",
		"prompt:s hung_up exited restored": "",
		"prompt:s hung_up exited terminal": mid, // a resume that failed

		"prompt:s stopping exited launched session": rest,
	} {
		if f := fold(story); f.cutOff(false) != want || f.cutOff(true) != "" {
			t.Errorf("%q: got %q, want %q, and while it lives %q", story, f.cutOff(false), want, f.cutOff(true))
		}
	}
	waiting := fold("prompt:s")
	waiting.Apply(models.Event{V: models.EventVersion, Type: models.EventIdle, Ending: models.EndedDone, Background: true})
	if got := waiting.cutOff(false); got != mid {
		t.Errorf("with work in the background: got %q", got)
	}
	for _, c := range []struct {
		agent string
		code  int
		want  models.CutOff
	}{{"some", 1, mid}, {"some", 137, mid}, {"some", 130, ""}, {"", 1, ""}, {"", 137, mid}} {
		f := fold("prompt:s")
		f.Origin.Agent = c.agent
		f.Apply(models.Event{V: models.EventVersion, Type: models.EventExited, Code: c.code})
		if got := f.cutOff(false); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTheSessionToResumeIsTheOneThatThePersonLastHad(t *testing.T) {
	for _, c := range []struct {
		story   string
		session models.Event
		want    string
	}{
		{"prompt:old", models.Event{Cleared: true}, ""},
		{"prompt:old", models.Event{Resumed: true}, "new"},
		{"prompt:old exited launched", models.Event{Resumed: true}, "old"},
		{"prompt:old", models.Event{}, "old"},
	} {
		f, e := fold(c.story), c.session
		e.V, e.Type, e.Session = models.EventVersion, models.EventSession, "new"
		if f.Apply(e); f.Session != c.want {
			t.Errorf("%+v: got %q", c, f.Session)
		}
	}
}
