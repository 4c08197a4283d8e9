package linear

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/issues"
	"jig/engine/work/issues/linear/lineartest"
	"jig/models"
)

func start(t *testing.T, all ...lineartest.Issue) (*lineartest.Server, issues.Provider) {
	t.Helper()
	testkit.Isolate(t)
	s := lineartest.Start(t)
	s.Add(all...)
	return s, New(Options{Key: s.Key + "\n", Team: "eng", Endpoint: s.URL})
}

func keys(t *testing.T, p issues.Provider, keep func(models.Issue) bool, labels ...string) string {
	t.Helper()
	list, err := p.List(t.Context(), labels)
	testkit.Must(t, err)
	var found []string
	for _, issue := range list {
		if keep == nil || keep(issue) {
			found = append(found, issue.Key)
		}
	}
	return strings.Join(found, " ")
}

func TestListsTheTeamsUnfinishedIssuesWithAllLabels(t *testing.T) {
	const odd = `a"} $x \`
	_, p := start(t,
		lineartest.Issue{Key: "ENG-1", Labels: []string{"Auto", odd}},
		lineartest.Issue{Key: "ENG-2", Labels: []string{"auto"}, State: "started"},
		lineartest.Issue{Key: "ENG-3", State: "backlog"},
		lineartest.Issue{Key: "ENG-4", State: "completed"},
		lineartest.Issue{Key: "ENG-5", State: "duplicate"},
		lineartest.Issue{Key: "OPS-1"},
	)
	for want, got := range map[string]string{
		"ENG-1 ENG-2 ENG-3": keys(t, p, nil),
		"ENG-1 ENG-2":       keys(t, p, nil, "AUTO"),
		"ENG-1":             keys(t, p, nil, "auto", odd),
		"":                  keys(t, p, nil, "unused"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := keys(t, p, func(i models.Issue) bool { return i.Planned }); got != "ENG-1" {
		t.Errorf("planned: %q", got)
	}
}

func TestListReadsEveryPageOrFails(t *testing.T) {
	s, p := start(t)
	for i := range 120 {
		s.Add(lineartest.Issue{Key: fmt.Sprint("ENG-", i)})
	}
	if got := strings.Fields(keys(t, p, nil)); len(got) != 120 || s.Requests() != 3 {
		t.Errorf("%d issues in %d requests", len(got), s.Requests())
	}
	for i := range 50*maxPages + 1 {
		s.Add(lineartest.Issue{Key: fmt.Sprint("ENG-", i)})
	}
	if list, err := p.List(t.Context(), nil); err == nil || list != nil {
		t.Errorf("an endless list gave %d issues and %v", len(list), err)
	}
}

func TestOnlyAnUnfinishedOrUnseenBlockerBlocks(t *testing.T) {
	related := func(n int) []string { return slices.Repeat([]string{"OPS-1"}, n) }
	_, p := start(t,
		lineartest.Issue{Key: "OPS-1", State: "started"},
		lineartest.Issue{Key: "OPS-2", State: "canceled"},
		lineartest.Issue{Key: "ENG-1", BlockedBy: []string{"OPS-2", "OPS-1"}},
		lineartest.Issue{Key: "ENG-2", BlockedBy: []string{"OPS-2"}, RelatedTo: related(1)},
		lineartest.Issue{Key: "ENG-3", BlockedBy: []string{"OPS-1"}, RelatedTo: related(30)},
		lineartest.Issue{Key: "ENG-4", RelatedTo: related(30)},
		lineartest.Issue{Key: "ENG-5", RelatedTo: related(251)},
	)
	if got := keys(t, p, func(i models.Issue) bool { return i.Blocked }); got != "ENG-1 ENG-3 ENG-5" {
		t.Errorf("blocked: %q", got)
	}
}

func TestGetTakesAKeyAsPeopleTypeIt(t *testing.T) {
	_, p := start(t, lineartest.Issue{Key: "ENG-7", Title: "Page", Body: "Do it", Priority: 2, Labels: []string{"api"}})
	want := models.Issue{
		Key: "ENG-7", Title: "Page", Body: "Do it", URL: "https://linear.example/acme/issue/ENG-7",
		Priority: 2, Labels: []string{"api"}, Planned: true,
	}
	for _, key := range []string{"ENG-7", " eng-7 ", "7", "#7", want.URL, want.URL + "/page?x=1"} {
		if got, err := p.Get(t.Context(), key); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", key, got, err)
		}
	}
	for _, key := range []string{"ENG-8", "", "ENG-", `ENG-7") { id }`} {
		if _, err := p.Get(t.Context(), key); !errors.Is(err, issues.ErrNotFound) {
			t.Errorf("%q: %v", key, err)
		}
	}
}
