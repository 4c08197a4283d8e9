package record_test

import (
	"path/filepath"
	"testing"
	"time"

	"jig/engine/agent/claude"
	"jig/engine/guard/record"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAVersion1SessionGoesOnWhereItWas(t *testing.T) {
	const transcript = "testdata/transcript.jsonl"
	dirs, noon := store.Dirs{State: t.TempDir()}, time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	session := record.SessionOf(dirs, "claude", "s1")
	testkit.Write(t, filepath.Join(session.Dir(), "9c0abe51c6e6655d.open"), testkit.Read(t, "testdata/open-v1.jsonl"))
	testkit.Write(t, filepath.Join(session.Dir(), "e317d3b6ccb71c4e.read"), testkit.Read(t, "testdata/bookmark-v1.json"))
	session.Close("c2", func(call *models.CallRecord) { call.Outcome = models.OutcomeError })
	_, err := session.Meter(t.Context(), claude.Agent{}, transcript, models.Record{Time: noon})
	testkit.Must(t, err)
	if got := sum(t, dirs, noon).Total; got != (models.Tally{Calls: 1, Errors: 1, Turns: 1, Tokens: 100}) {
		t.Errorf("got %+v", got)
	}
}
