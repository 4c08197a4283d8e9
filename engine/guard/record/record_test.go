package record_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"jig/engine/agent/claude"
	"jig/engine/guard/record"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func sum(t *testing.T, dirs store.Dirs, at time.Time) models.Day {
	t.Helper()
	day, err := record.Sum(dirs, at)
	testkit.Must(t, err)
	return day
}

func TestVersion1RecordsAreSummedByTheLocalDay(t *testing.T) {
	dirs := store.Dirs{State: "testdata/v1"}
	day := sum(t, dirs, time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC))
	api := models.Tally{Calls: 1, Asks: 1, Blocks: 1, WaitedMs: 4000, Turns: 1, Tokens: 1115}
	if day.Total.Calls != 2 || day.Total.Errors != 1 || day.Hours[9] != api || day.Workers[1].Tally != api {
		t.Errorf("got %+v", day)
	}
	east := sum(t, dirs, time.Date(2026, 3, 3, 12, 0, 0, 0, time.FixedZone("", 2*3600)))
	if east.Total.Calls != 1 || east.Hours[1].Errors != 1 {
		t.Errorf("two hours east: got %+v", east)
	}
	want := []models.Grant{{Tool: "bash", Action: "git push", Environment: "external"}}
	if got := record.SessionOf(dirs, "claude", "s1").Grants(); !slices.Equal(got, want) {
		t.Errorf("got the grants %+v", got)
	}
}

func TestACallIsRecordedOnceHoweverItEnds(t *testing.T) {
	dirs, now := store.Dirs{State: t.TempDir()}, time.Now()
	session := record.SessionOf(dirs, "some", "../../s")
	for _, id := range []string{"ok", "failed", "lost"} {
		testkit.Must(t, session.Open(models.Record{Time: now, CallRecord: &models.CallRecord{ToolCallID: id}}))
	}
	if got := sum(t, dirs, now).Total.Calls; got != 3 {
		t.Errorf("%d calls while they run", got)
	}
	well := func(call *models.CallRecord) { call.Outcome, call.DurationMs = models.OutcomeOK, 1000 }
	session.Close("ok", well)
	session.Close("ok", well)
	session.Close("failed", func(call *models.CallRecord) { call.Outcome, call.ErrorKind = models.OutcomeError, models.ErrorTool })
	session.Abandon(func(models.Record) bool { return true })
	var got []string
	testkit.Must(t, record.Each(dirs, now, func(r models.Record) { got = append(got, fmt.Sprint(r.Outcome, " ", r.ErrorKind, " ", r.DurationMs)) }))
	if want := []string{"ok  1000", "error tool 0", "error not-run 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATurnIsCountedOnceFromATranscriptThatGrows(t *testing.T) {
	dirs, now := store.Dirs{State: t.TempDir()}, time.Now()
	transcript := filepath.Join(t.TempDir(), "transcript")
	reply := func(id string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":"m","usage":{"input_tokens":100,"output_tokens":%d}}}`+"\n", id, output)
	}
	text := `{"type":"user","message":{"content":"hi"}}` + "\n" + reply("a", 1) + reply("a", 7)
	for _, more := range []string{"", "", reply("a", 7) + reply("b", 3)} {
		text += more
		testkit.Write(t, transcript, text)
		_, err := record.SessionOf(dirs, "claude", "s").Meter(t.Context(), claude.Agent{}, transcript, models.Record{Time: now})
		testkit.Must(t, err)
	}
	if got := sum(t, dirs, now).Total; got != (models.Tally{Turns: 2, Tokens: 210}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyDaysPastTheRetentionAreDeleted(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	for _, name := range []string{"2026-02-27.jsonl", "2026-02-28.jsonl", "2026-03-02.jsonl", "notes.txt"} {
		testkit.Write(t, filepath.Join(dirs.Records(), name), "")
	}
	testkit.Must(t, record.Prune(dirs, time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), 2))
	if left, _ := os.ReadDir(dirs.Records()); len(left) != 3 || left[0].Name() != "2026-02-28.jsonl" {
		t.Errorf("got %v", left)
	}
}
