package conversation

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAnIssueGetsAValidKeyOfItsOwn(t *testing.T) {
	key := func(repo, issue string) string {
		return IssueKey(models.Origin{Repo: models.Repo{Name: repo}, Issue: issue})
	}
	for issue, want := range map[string]string{"": "", "ENG-12": "ENG-12", "#12": "shop-12", "12": "shop-12", "close": "shop-close"} {
		if got := key("shop", issue); got != want {
			t.Errorf("%q: got %q, want %q", issue, got, want)
		}
	}
	seen := map[string]bool{}
	for _, repo := range []string{".dots", "店", strings.Repeat("r", 100)} {
		for _, issue := range []string{"#1", "../a", "a b", "a/b", "課題", "問題", strings.Repeat("a", 99)} {
			got := key(repo, issue)
			if !page.ValidKey(got) || seen[got] {
				t.Errorf("%q in %q: got %q", issue, repo, got)
			}
			seen[got] = true
		}
	}
}

func TestOnlyAKeyAtATasksStartIsItsTicket(t *testing.T) {
	for task, want := range map[string]string{
		"ENG-42": "ENG-42", "ENG-42: like ENG-7": "ENG-42", "\n [AB2-9] Fix it": "AB2-9", "**ENG-42** fix": "ENG-42", "ENG-42を直す": "ENG-42",
		"": "", "Fix ENG-42": "", "eng-42 fix": "", "ENG-42x": "", "UTF-8 breaks ENG-42": "", "SHA-256 is slow": "", "ISO-8859-1 files": "",
		"CVE-2024-1234 affects us": "", "JDK-1.8 support": "", "Q3-2026 plan": "", "X-1 header": "",
	} {
		testkit.Equal(t, task, (&Holder{}).TaskKey(task), want)
	}
	own := Holder{Filing: ticket.Filing{Pattern: `inc[0-9]+|RFC-[0-9]+`}}
	for task, want := range map[string]string{"inc12: down": "inc12", "RFC-7 draft": "RFC-7", "ENG-42 fix": ""} {
		testkit.Equal(t, task, own.TaskKey(task), want)
	}
}

func TestStoredStateStillOpens(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS("testdata")))
	testkit.Must(t, change(t.Context(), dir, func(s *state) {
		if s.Key != "ENG-1" || !s.Told || s.Results != 3 || len(s.Hinted)+len(s.Recalled)+len(s.Warned) != 3 {
			t.Errorf("got %+v", s)
		}
	}))
	synctest.Test(t, func(t *testing.T) { // whose clock starts at the fixture's time
		holder := Holder{Folder: dir, Choice: ticket.Choice{Key: "ENG-1", At: time.Now()}}
		if c, ok := holder.pending(); !ok || c.Stage != asked {
			t.Errorf("got %+v", c)
		}
		time.Sleep(closingLife)
		if _, ok := holder.pending(); ok {
			t.Error("a forgotten close is still under way")
		}
	})
}

func TestWorkThatPanicsOrHangsIsOnlyAnError(t *testing.T) {
	if err := Within(t.Context(), func() { panic("boom") }); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := Within(ctx, func() { cancel(); <-t.Context().Done() }); err == nil {
		t.Error("it waited")
	}
}
