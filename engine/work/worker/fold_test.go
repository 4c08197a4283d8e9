package worker

import (
	"os"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

const silence = 5 * time.Minute

// fold reads "type" or "type:id" for each event, a second apart, after a launch.
func fold(story string) Fold {
	var f Fold
	for i, word := range strings.Fields("spawned launched " + story) {
		kind, id, _ := strings.Cut(word, ":")
		f.Apply(models.Event{
			V: models.EventVersion, Time: noon.Add(time.Duration(i) * time.Second), Type: models.EventType(kind),
			Origin: &models.Origin{Agent: "some"}, Call: id, Request: id, Session: id, Activity: models.Activity(id), Seen: f.Reports,
		})
	}
	return f
}

func TestStateIsAFoldOverEvents(t *testing.T) {
	for _, c := range []struct {
		story string
		after time.Duration
		want  models.State
	}{
		{"", 0, models.Starting},
		{"session", 0, models.Idle},
		{"session prompt", 0, models.Running},
		{"prompt asked:1", time.Hour, models.Asking},
		{"prompt asked:1 asked:2 answered:1 call:1", 0, models.Asking},
		{"prompt asked:1 idle", 0, models.Asking}, // a subagent in the background
		{"prompt asked:1 answered:1 blocked", 0, models.Running},
		{"prompt call:1 dialog", 0, models.Asking},
		{"prompt call:1 dialog screen:busy", 0, models.Running},
		{"screen:dialog", 0, models.Asking},
		{"screen:dialog screen:waiting", 0, models.Starting},
		{"prompt idle", time.Hour, models.Idle},
		{"prompt call:1 screen:waiting", 0, models.Idle},
		{"prompt call:1 done:1", time.Hour, models.Stalled},
		{"prompt call:1 call:2 done:1", time.Hour, models.Running},
		{"prompt call:1 idle prompt", time.Hour, models.Stalled},
		{"prompt exited idle prompt", 0, models.Exited},
		{"prompt asked:1 exited launched session", 0, models.Idle},
		{"failed", 0, models.Failed},
		{"prompt something-new", 0, models.Running},
	} {
		if got := fold(c.story).Status(noon.Add(10*time.Second+c.after), silence, true); got.State != c.want {
			t.Errorf("%q, %s later: got %s, want %s", c.story, c.after, got.State, c.want)
		}
	}
}

func TestOnlyTheAgentsOwnReportsResetTheSilence(t *testing.T) {
	f := fold("prompt")
	for _, kind := range []models.EventType{models.EventSent, models.EventCommit} {
		f.Apply(models.Event{V: 1, Type: kind, Time: noon.Add(silence)})
	}
	if got := f.Status(noon.Add(silence+time.Minute), silence, true); got.State != models.Stalled {
		t.Errorf("got %+v", got)
	}
}

func TestAScreenReadBeforeALaterReportIsVoid(t *testing.T) {
	f := fold("prompt call:1")
	f.Apply(models.Event{V: 1, Type: models.EventScreen, Activity: models.Waiting, Seen: 1})
	if got := f.Status(noon, silence, true); got.State != models.Running {
		t.Errorf("got %+v", got)
	}
}

func TestAnAgentWhoseHooksNeverArriveIsFlagged(t *testing.T) {
	if fold("").Status(noon.Add(5*time.Second), silence, true).Ungoverned || !fold("").Status(noon.Add(time.Minute), silence, true).Ungoverned {
		t.Error("want no flag at first, and one after a minute")
	}
}

func TestOnlyASessionThatHadAPromptIsResumed(t *testing.T) {
	if got := fold("session:a prompt:a idle session:b").Session; got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestAVersion1LogOpensWholeAroundAnyDamage(t *testing.T) {
	whole := testkit.Read(t, "testdata/events-v1.jsonl")
	lines := strings.SplitAfter(whole, "\n")
	for name, text := range map[string]string{
		"as written":   whole,
		"a torn start": `{"v":1,"ts":"20` + "\n" + whole,
		"a torn end":   whole + `{"v":1,"type":"laun`,
		"foreign lines": strings.Join(lines[:5], "") + "\x00\x00\n[]\n" + `{"v":2,"type":"spawned","origin":{"name":"other"}}` + "\n" +
			`{"v":1,"type":"spawned"}` + "\n" + `{"v":1,"type":"tea-break"}` + "\n" + strings.Join(lines[5:], ""),
	} {
		log := Log{Folder: Folder(t.TempDir())}
		testkit.Write(t, log.Folder.path(logName), text)
		testkit.Must(t, log.Refresh())
		w := log.Worker(noon.Add(time.Hour), silence)
		if w.Name != "api" || w.Task != "Fix the login" || w.State != models.Exited || w.Note != "exit code 3" ||
			w.Health() != "?" || strings.Join(w.Pull.Problems(), " ") != "ci reviews commits" ||
			log.Session != "s1" || log.Head != "9be77d1" || log.Terminal.Handle != "h1" || log.Folder.Origin().Base != "origin/main" {
			t.Errorf("%s: got %+v from %+v", name, w, log.Fold)
		}
	}
}

func TestOneUnreadableLogHidesNoOtherWorker(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	testkit.Write(t, FolderOf(dirs, "good").path(logName), testkit.Read(t, "testdata/events-v1.jsonl"))
	testkit.Write(t, FolderOf(dirs, "later").path(logName), `{"v":9,"type":"spawned"}`+"\n")
	testkit.Must(t, os.MkdirAll(FolderOf(dirs, "odd").path(logName), 0o700))
	logs, err := NewLogs(dirs).Refresh()
	if len(logs) != 1 || err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %d logs and %v", len(logs), err)
	}
}
