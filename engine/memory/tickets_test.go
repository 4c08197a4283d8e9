package memory_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestAWorkerHoldsATicketUntilItLeaves(t *testing.T) {
	e := enginetest.Open(t)
	api := enginetest.AddWorker(t, e, "api")
	if detail, err := e.Tickets.Use(api, "ENG-1"); err != nil || !slices.Equal(detail.Workers, []string{"api"}) {
		t.Errorf("got %+v, %v", detail, err)
	}
	testkit.Must(t, e.Tickets.Leave(api))
	if all, err := e.Tickets.List(); err != nil || len(all) != 1 || len(all[0].Workers) != 0 {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestAPasswordFromTheProjectsEnvFileIsNotRecalled(t *testing.T) {
	const password = "Summer2026!x"
	e := enginetest.Open(t)
	testkit.Write(t, e.Repos.Cwd+"/.env", "DB_PASSWORD="+password+"\n")
	testkit.Write(t, filepath.Join(string(e.Tickets.Folder()), "ENG-1/notes.md"), "## Now\n\nThe ledger replica refuses "+password+" since Monday.\n")
	hits, _, err := e.Tickets.Recall(models.Worker{}, "ledger replica refuses", false)
	if got := fmt.Sprint(hits); err != nil || !strings.Contains(got, "refuses [redacted:secret] since") {
		t.Errorf("got %s, %v", got, err)
	}
}
