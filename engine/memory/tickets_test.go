package memory_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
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

func TestClosingByHandEndsTheWarningAboutThatTicketOnly(t *testing.T) {
	const unrelated = "no checkpoint could be taken"
	e := enginetest.Open(t)
	warnings := map[string]string{"api": "ENG-1 is still open: ## Fix is empty.", "web": unrelated}
	ids := map[string]string{}
	for name, warning := range warnings {
		w := enginetest.AddWorker(t, e, name)
		_, err := e.Tickets.Use(w, "ENG-1")
		testkit.Must(t, err)
		testkit.Must(t, worker.FolderOf(e.Tickets.Dirs, w.ID).Append(models.Event{Type: models.EventNotice, Text: warning}))
		ids[name] = w.ID
	}
	notes := func() map[string]string {
		all := map[string]string{}
		for name, id := range ids {
			log := worker.FolderOf(e.Tickets.Dirs, id).Log()
			testkit.Must(t, log.Refresh())
			all[name] = log.Notice
		}
		return all
	}
	testkit.Equal(t, "before", fmt.Sprint(notes()), fmt.Sprint(warnings))
	folder := filepath.Join(string(e.Tickets.Folder()), "ENG-1")
	testkit.Write(t, folder+"/notes.md", "## Now\nDone.\n")
	testkit.Write(t, folder+"/card.draft.md", "## Problem\nIt hung.\n## Cause\nA leak.\n## Fix\nClose it.\n")
	if closing, err := e.Tickets.Close(t.Context(), "ENG-1", ""); err != nil || !closing.Closed {
		t.Fatalf("got %+v, %v", closing, err)
	}
	testkit.Equal(t, "after", fmt.Sprint(notes()), fmt.Sprint(map[string]string{"api": "", "web": unrelated}))
}

func TestATicketIsNotMadeTwice(t *testing.T) {
	e := enginetest.Open(t)
	testkit.Must(t, e.Tickets.Create("ENG-1"))
	if err := e.Tickets.Create("ENG-1"); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("got %v", err)
	}
}
