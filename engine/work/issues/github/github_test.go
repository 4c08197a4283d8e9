package github

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/forge"
	"jig/engine/work/forge/forgetest"
	"jig/engine/work/issues"
	"jig/models"
)

func shop() forge.Repo { return forge.Repo{Host: "github.com", Owner: "acme", Name: "shop"} }

func start(t *testing.T) (*forgetest.Server, *forgetest.Repo, issues.Provider) {
	testkit.Isolate(t)
	s := forgetest.Start(t)
	getenv := func(name string) string { return map[string]string{"GH_TOKEN": s.Token}[name] }
	return s, s.Repo("acme", "shop"), New(forge.New(nil, getenv, time.Now, s.URL), shop())
}

// wantList compares the keys, with ! after those that are blocked, and the requests.
func wantList(t *testing.T, s *forgetest.Server, p issues.Provider, want string, requests int, labels ...string) {
	t.Helper()
	before := s.Requests()
	list, err := p.List(t.Context(), labels)
	testkit.Must(t, err)
	var keys []string
	for _, issue := range list {
		if issue.Blocked {
			issue.Key += "!"
		}
		keys = append(keys, issue.Key)
	}
	if got, made := strings.Join(keys, " "), s.Requests()-before; got != want || made != requests {
		t.Errorf("got %q in %d requests, want %q in %d", got, made, want, requests)
	}
}

func TestListWantsEveryLabelAndReadsEveryPage(t *testing.T) {
	s, repo, p := start(t)
	wantList(t, s, p, "", 1)
	repo.AddIssue("both", "", "Auto", "bug")
	repo.AddIssue("one", "", "auto")
	repo.AddIssue("other", "", "bug")
	repo.AddIssue("closed", "", "auto", "bug").Close()
	repo.AddIssue("none", "")
	wantList(t, s, p, "#1", 1, "auto", "BUG")
	wantList(t, s, p, "#1 #2 #3 #5", 1)
	for range 150 {
		repo.AddIssue("filler", "", "auto")
	}
	repo.AddIssue("last", "", "bug", "auto")
	wantList(t, s, p, "#1 #156", 2, "auto", "bug")
}

func TestAnIssueIsBlockedWhileADependencyIsOpenOrUnknown(t *testing.T) {
	s, repo, p := start(t)
	first, pull := repo.AddIssue("unlabelled", ""), repo.OpenDraft("work", "a")
	repo.AddIssue("related", "", "auto").BlockBy(first)
	repo.AddIssue("text", "Depends on #1", "auto")
	repo.AddIssue("pull request", "Blocked by #2", "auto")
	repo.AddIssue("listed", "Depends on #3", "auto")
	repo.AddIssue("missing", "Depends on #999", "auto")
	repo.AddIssue("elsewhere", "Depends on other/repo#1", "auto")
	wantList(t, s, p, "#3! #4! #5! #6! #7! #8!", 2, "auto")
	first.Close()
	pull.Merge()
	wantList(t, s, p, "#3 #4 #5 #6! #7! #8!", 1, "auto")
	first.Reopen()
	wantList(t, s, p, "#3! #4! #5 #6! #7! #8!", 1, "auto")
}

func TestAServerWithoutTheRelationStillLists(t *testing.T) {
	s, repo, p := start(t)
	s.LackField("Issue." + relationField)
	repo.AddIssue("one", "")
	repo.AddIssue("two", "Depends on #1")
	wantList(t, s, p, "#1 #2!", 2)
	wantList(t, s, p, "#1 #2!", 1)
}

func TestGetTakesANumberAsAPersonTypesIt(t *testing.T) {
	_, repo, p := start(t)
	issue := repo.AddIssue("Title", "Depends on #2", "P1")
	repo.OpenDraft("work", "a")
	want := models.Issue{
		Key: "#1", Title: "Title", Body: "Depends on #2", URL: repo.URL() + "/issues/1",
		Labels: []string{"P1"}, Priority: 2, Planned: true, Blocked: true,
	}
	for _, key := range []string{"1", "#1", " #1 "} {
		if got, err := p.Get(t.Context(), key); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", key, got, err)
		}
	}
	issue.Close()
	if got, err := p.Get(t.Context(), "1"); err != nil || got.Planned {
		t.Errorf("closed: %+v, %v", got, err)
	}
	for _, key := range []string{"2", "99", "0", "-1", "", "ENG-1", "99999999999"} {
		if _, err := p.Get(t.Context(), key); !errors.Is(err, issues.ErrNotFound) {
			t.Errorf("%q: %v", key, err)
		}
	}
}

func TestAFaultIsNeitherAShortListNorAMissingIssue(t *testing.T) {
	for name, fault := range map[string]func(*forgetest.Server, *forgetest.Repo){
		"partial":    func(s *forgetest.Server, _ *forgetest.Repo) { s.Partial() },
		"labels":     func(s *forgetest.Server, _ *forgetest.Repo) { s.BreakField("Issue.labels", "FORBIDDEN") },
		"rate limit": func(s *forgetest.Server, _ *forgetest.Repo) { s.RateLimit(time.Now().Add(time.Hour)) },
		"deleted":    func(_ *forgetest.Server, r *forgetest.Repo) { r.Delete() },
	} {
		s, repo, p := start(t)
		repo.AddIssue("one", "")
		fault(s, repo)
		if list, err := p.List(t.Context(), nil); err == nil {
			t.Errorf("%s: listed %+v", name, list)
		}
		if _, err := p.Get(t.Context(), "1"); err == nil || errors.Is(err, issues.ErrNotFound) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDependenciesAreReadFromTheText(t *testing.T) {
	for body, want := range map[string]string{
		"See #1":                           "[] false",
		"Depends on #1, #2 and #3. See #4": "[1 2 3] false",
		"Like #9\r\n**Depends-On:** #1\r\nblocked by #2":  "[1 2] false",
		"## Blocked by\n\n- [ ] #1\n- #2\n\nSee #3\n- #4": "[1 2] false",
		"It depends on the weather\n- #1":                 "[] false",
		"Unblocked by #1":                                 "[] false",
		"Depends on #7":                                   "[] false",
		"Depends on Acme/Shop#1":                          "[1] false",
		"Depends on https://github.com/acme/shop/pull/1":  "[1] false",
		"Depends on https://github.com/acme/lib/issues/1": "[] true",
		"Depends on #99999999999":                         "[] true",
	} {
		if got := fmt.Sprint(dependencies(node{Number: 7, Body: body}, shop())); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestPriorityComesFromCommonLabels(t *testing.T) {
	for labels, want := range map[string]int{
		"P0": 1, "p1": 2, "P2-normal": 3, "P4": 4, "priority: high": 2, "Priority/Medium": 3, "low-priority": 4,
		"P-high": 2, "priority:P0": 1, "urgent": 1, "bug,P3,prio-1": 2,
		"": 0, "high": 0, "p2p": 0, "priority": 0, "critical path": 0, "effort: low": 0,
	} {
		if got := priority(strings.Split(labels, ",")); got != want {
			t.Errorf("%q: got %d, want %d", labels, got, want)
		}
	}
}
