package forge

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"jig/engine/forge/forgetest"
	"jig/models"
)

func TestChecksGoByTheLatestRun(t *testing.T) {
	w := newWorld(t)
	p := w.remote.OpenDraft("work", "a")
	for _, step := range []struct {
		what   string
		do     func()
		health models.Health
		failed string
	}{
		{"running", func() { p.StartCheck("test") }, models.Unsettled, ""},
		{"failed", func() { p.FailCheck("test") }, models.Unhealthy, "test"},
		{"run again", func() { p.StartCheck("test") }, models.Unsettled, ""},
		{"passed", func() { p.PassCheck("test").RunCheck("CI", "docs", "SKIPPED") }, models.Healthy, ""},
		{"a status", func() { p.SetStatus("a", "ERROR").SetStatus("b", "SUCCESS") }, models.Unhealthy, "a"},
		{"swapped", func() { p.SetStatus("a", "SUCCESS").SetStatus("b", "ERROR") }, models.Unhealthy, "b"},
		{"pushed", func() { p.Push("b", "fix: it") }, models.Unchecked, ""},
		{"one name in two workflows", func() { p.RunCheck("Nightly", "build", "TIMED_OUT").PassCheck("build") }, models.Unhealthy, "build"},
	} {
		step.do()
		pr := w.pull()
		equal(t, step.what, pr.Checks, step.health)
		equal(t, step.what, failures(pr), step.failed)
		for _, check := range pr.Failures {
			equal(t, "has a link", strings.HasPrefix(check.URL, w.remote.URL()+"/runs/"), true)
		}
	}
}

func TestATokenThatMayNotReadCheckRunsStillGetsTheirState(t *testing.T) {
	for field, visible := range map[string]string{"CheckRun.conclusion": "deploy", "StatusCheckRollup.contexts": ""} {
		t.Run(field, func(t *testing.T) {
			w := newWorld(t)
			w.server.BreakField(field, "FORBIDDEN")
			p := w.remote.OpenDraft("work", "a").PassCheck("lint").SetStatus("deploy", "SUCCESS")
			equal(t, "passing", w.pull().Checks, models.Healthy)
			p.FailCheck("test")
			equal(t, "failing", w.pull().Checks, models.Unhealthy)
			equal(t, "hidden names", failures(w.pull()), "")
			p.SetStatus("deploy", "FAILURE")
			equal(t, "visible names", failures(w.pull()), visible)
		})
	}
}

func TestCommentsAreTheThreadsWhereSomeoneElseSpokeLast(t *testing.T) {
	w := newWorld(t)
	p := w.remote.OpenDraft("work", "a").By("robot")
	p.Comment("ann", "a.go", 1, "resolved").Resolve()
	p.Comment("ann", "a.go", 2, "outdated").Outdate()
	p.Comment("ann", "a.go", 3, "answered").Reply("robot", "done")
	thread := p.Comment("ann", "b.go", 4, "why?")
	first := w.pull().Comments
	if len(first) != 1 || first[0].ID == "" || first[0].URL == "" {
		t.Fatalf("comments: %+v", first)
	}
	equal(t, "comment", first[0], models.Comment{ID: first[0].ID, URL: first[0].URL, Author: "ann", Path: "b.go", Line: 4, Body: "why?"})

	thread.DraftReply("not sent")
	equal(t, "under an unsent reply", w.pull().Comments, first)
	thread.Reply(forgetest.Viewer, "because")
	equal(t, "after the agent's reply", bodies(w.pull()), "")
	thread.Reply("", "still")
	equal(t, "after another's reply", bodies(w.pull()), "still")
	equal(t, "a new id", w.pull().Comments[0].ID != first[0].ID, true)
	thread.Resolve()
	equal(t, "resolved", bodies(w.pull()), "")
}

func TestARequestForChangesStandsUntilItsAuthorApproves(t *testing.T) {
	w := newWorld(t)
	p := w.remote.OpenDraft("work", "a").RequestChanges("ann", "").Approve("bob")
	equal(t, "requested", bodies(w.pull()), "Changes requested.")
	p.Approve("ann")
	equal(t, "approved", bodies(w.pull()), "")
	p.RequestChanges("bob", strings.Repeat("語", 5000))
	if body := bodies(w.pull()); len(body) > bodyLimit+3 || !utf8.ValidString(body) || !strings.HasSuffix(body, "語…") {
		t.Errorf("a long body became %d bytes: %q", len(body), body)
	}
}

func TestCommitsHaveWholeSubjectsAndNoMerges(t *testing.T) {
	w := newWorld(t)
	p := w.remote.OpenDraft("work", "a")
	w.pull()
	long := "feat: " + strings.Repeat("long ", 30) + "end"
	p.ForcePush(forgetest.Commit{Hash: "b", Message: long + "\r\n\r\nBody"}, forgetest.Commit{Hash: "c", Message: "Sync", Merge: true})
	equal(t, "commits", w.pull().Commits, []models.Commit{{Hash: "b", Subject: long}})
}

func TestLongConnectionsAreReadToTheEndOnce(t *testing.T) {
	for _, pageSize := range []int{0, 17} {
		t.Run(fmt.Sprint("page size ", pageSize), func(t *testing.T) {
			w := newWorld(t)
			w.server.PageSize(pageSize)
			p := w.remote.OpenDraft("work", "a")
			oldest := p.Comment("ann", "a.go", 1, "oldest")
			for i := range 230 {
				p.Push(fmt.Sprint("c", i), "fix: it").Comment("ann", "a.go", 1, "old").Resolve()
			}
			for i := range 230 {
				p.PassCheck(fmt.Sprint("shard ", i))
			}
			p.FailCheck("last").Comment("ann", "a.go", 1, "newest")
			pr := w.pull()
			equal(t, "commits", len(pr.Commits), 231)
			equal(t, "failures", failures(pr), "last")
			equal(t, "comments", bodies(pr), "oldest, newest")
			equal(t, "requests when unchanged", w.requests(func() { equal(t, "again", w.pull(), pr) }), 1)

			oldest.Resolve()
			w.pass(rereadThreads)
			equal(t, "resolved beyond the summary", bodies(w.pull()), "newest")
		})
	}
}
