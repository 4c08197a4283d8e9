package forge

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"jig/engine/sys/testkit"
	"jig/engine/work/forge/forgetest"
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
		testkit.Equal(t, step.what, pr.Checks, step.health)
		testkit.Equal(t, step.what, failures(pr), step.failed)
		for _, check := range pr.Failures {
			testkit.Equal(t, "has a link", strings.HasPrefix(check.URL, w.remote.URL()+"/runs/"), true)
		}
	}
}

func TestATokenThatMayNotReadCheckRunsStillGetsTheirState(t *testing.T) {
	for field, visible := range map[string]string{"CheckRun.conclusion": "deploy", "StatusCheckRollup.contexts": ""} {
		t.Run(field, func(t *testing.T) {
			w := newWorld(t)
			w.server.BreakField(field, "FORBIDDEN")
			p := w.remote.OpenDraft("work", "a").PassCheck("lint").SetStatus("deploy", "SUCCESS")
			testkit.Equal(t, "passing", w.pull().Checks, models.Healthy)
			p.FailCheck("test")
			testkit.Equal(t, "failing", w.pull().Checks, models.Unhealthy)
			testkit.Equal(t, "hidden names", failures(w.pull()), "")
			p.SetStatus("deploy", "FAILURE")
			testkit.Equal(t, "visible names", failures(w.pull()), visible)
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
	testkit.Equal(t, "comment", first[0], models.Comment{ID: first[0].ID, URL: first[0].URL, Author: "ann", Path: "b.go", Line: 4, Body: "why?"})

	thread.DraftReply("not sent")
	testkit.Equal(t, "under an unsent reply", w.pull().Comments, first)
	thread.Reply(forgetest.Viewer, "because")
	testkit.Equal(t, "after the agent's reply", bodies(w.pull()), "")
	thread.Reply("", "still")
	testkit.Equal(t, "after another's reply", bodies(w.pull()), "still")
	testkit.Equal(t, "a new id", w.pull().Comments[0].ID != first[0].ID, true)
	thread.Resolve()
	testkit.Equal(t, "resolved", bodies(w.pull()), "")
}

func TestARequestForChangesStandsUntilItsAuthorApproves(t *testing.T) {
	w := newWorld(t)
	p := w.remote.OpenDraft("work", "a").RequestChanges("ann", "").Approve("bob")
	testkit.Equal(t, "requested", bodies(w.pull()), "Changes requested.")
	p.Approve("ann")
	testkit.Equal(t, "approved", bodies(w.pull()), "")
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
	testkit.Equal(t, "commits", w.pull().Commits, []models.Commit{{Hash: "b", Subject: long}})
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
			testkit.Equal(t, "commits", len(pr.Commits), 231)
			testkit.Equal(t, "failures", failures(pr), "last")
			testkit.Equal(t, "comments", bodies(pr), "oldest, newest")
			testkit.Equal(t, "requests when unchanged", w.requests(func() { testkit.Equal(t, "again", w.pull(), pr) }), 1)

			oldest.Resolve()
			w.pass(rereadThreads)
			testkit.Equal(t, "resolved beyond the summary", bodies(w.pull()), "newest")
		})
	}
}
