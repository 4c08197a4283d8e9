package kinds

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"jig/engine/extend/watch"
	"jig/engine/sys/proc"
	"jig/engine/work/forge"
	"jig/engine/work/forge/forgetest"
	"jig/models"
)

// expect settles a spec, polls it, and looks for want in what comes of that.
func expect(t *testing.T, kind watch.Kind, spec watch.Spec, want string) {
	t.Helper()
	_, err := kind.Settle(t.Context(), spec, "/")
	var r watch.Report
	if err == nil {
		r, err = kind.Poll(t.Context(), watch.Probe{Spec: spec, Watch: models.Watch{Created: time.Now()}})
	}
	got := fmt.Sprintf("[%s] %s %q %v %s", r.Outcome, r.Summary, r.Details, r.Facts, r.Next.Truncate(time.Second))
	if err != nil {
		got = "error: " + err.Error()
	}
	if !strings.Contains(got, want) {
		t.Errorf("%v: want %q in %q", spec, want, got)
	}
}

func TestAServerThatIsNotReadyIsNoFailure(t *testing.T) {
	var site *httptest.Server
	site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/away":
			http.Redirect(w, r, strings.Replace(site.URL, "127.0.0.1", "localhost", 1), http.StatusFound)
		case "/starting":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, "version 2")
		}
	}))
	address := site.Listener.Addr().String()
	expect(t, URL{}, watch.Spec{"url": site.URL + "/starting"}, "[] It answers 503")
	expect(t, URL{}, watch.Spec{"url": site.URL + "/starting", "status": "503"}, "[succeeded]")
	expect(t, URL{}, watch.Spec{"url": site.URL, "text": "version 3"}, "[] It answers 200 OK, without")
	expect(t, URL{}, watch.Spec{"url": site.URL + "/moved", "text": "version 2"}, "[succeeded]")
	expect(t, URL{}, watch.Spec{"url": site.URL + "/moved", "status": "302"}, "[succeeded]")
	expect(t, URL{}, watch.Spec{"url": site.URL + "/away"}, "[] It answers 302")
	expect(t, Port{}, watch.Spec{"port": strings.TrimPrefix(address, "127.0.0.1:")}, "[succeeded]")
	site.Close()
	expect(t, URL{}, watch.Spec{"url": site.URL}, "[] It does not answer: connection refused.")
	expect(t, Port{}, watch.Spec{"port": address}, "[] "+address+" takes no connection")
}

func TestAnAddressThatMakesNoSenseIsRefused(t *testing.T) {
	for _, port := range []string{"0", "65536", "http", "a b:80", "user@localhost:80", "localhost/x:80"} {
		if _, err := (Port{}).Settle(t.Context(), watch.Spec{"port": port}, "/"); err == nil {
			t.Errorf("%q was taken for a port", port)
		}
	}
	for _, spec := range []watch.Spec{{"url": "localhost:80"}, {"url": "file:///tmp"}, {"url": "http://localhost", "status": "ok"}} {
		if _, err := (URL{}).Settle(t.Context(), spec, "/"); err == nil {
			t.Errorf("%v was taken", spec)
		}
	}
}

func TestAToolSaysWhenItIsDone(t *testing.T) {
	for reply, want := range map[string]string{
		`{"rows":[]}`: `[] The tool has not answered with "done".`,
		`{"done":false,"summary":"3 of 5","nextPollMs":9000}`:                              `[] 3 of 5 [""] [] 9s`,
		`{"done":true,"summary":"all 5"}`:                                                  "[succeeded] all 5",
		`{"done":{"outcome":"failed","summary":"no","details":"why","facts":{"zones":2}}}`: `[failed] no ["why"] [{zones 2}]`,
		`{"done":7}`: "error: the tool's answer is not",
	} {
		expect(t, Tool{Declares: func(string, string) error { return nil }, Call: func(context.Context, string, string, json.RawMessage) (json.RawMessage, string, error) {
			return []byte(reply), "", nil
		}}, watch.Spec{"panel": "p", "tool": "t"}, want)
	}
	expect(t, Tool{}, watch.Spec{"panel": "p", "tool": "t", "args": "[]"}, "must be a JSON object")
}

type hub struct{ *forge.Tracker }

func (hub) Commit(context.Context, string, string) (string, error) { return "", nil }

func (h hub) Follow(ctx context.Context, _ models.Repo, s forge.Subject, since time.Time) (forge.Status, error) {
	return h.Tracker.Follow(ctx, s, since)
}

func onGitHub(t *testing.T) (*forgetest.Server, *forgetest.Repo, hub) {
	server := forgetest.Start(t)
	client := forge.New(proc.Run, func(name string) string { return map[string]string{"GH_TOKEN": server.Token}[name] }, time.Now, server.URL)
	return server, server.Repo("acme", "shop"), hub{&forge.Tracker{Client: client, Repo: forge.Repo{Host: "github.com", Owner: "acme", Name: "shop"}}}
}

func TestChecksAndReviewsFollowAPullRequest(t *testing.T) {
	_, repo, h := onGitHub(t)
	head := strings.Repeat("a", 40)
	checks := func(of, want string) { t.Helper(); expect(t, Checks{h}, watch.Spec{"of": of}, want) }
	pr := func(until, want string) {
		t.Helper()
		expect(t, Pull{h}, watch.Spec{"number": "1", "until": until}, want)
	}
	checks(head, "[] GitHub does not have the commit")
	checks("1", "error: GitHub answered")
	checks("nonsense", "is no commit here")
	pull := repo.OpenDraft("api", head)
	checks("1", "[] No check has started")
	pull.StartCheck("e2e").PassCheck("unit")
	checks("#1", `[] The checks of aaaaaaa are running. ["running: e2e"]`)
	pull.FailCheck("lint")
	checks(head, `[failed] The checks of aaaaaaa failed. ["running: e2e" "failed: lint"]`)
	pull.PassCheck("lint").PassCheck("e2e")
	checks("1", "[succeeded]")

	pull.Approve(forgetest.Viewer)
	pr("", "[] #1 is not reviewed")
	pull.RequestChanges("ana", "Add a test")
	pr("", `[succeeded] #1 was reviewed: ana asked for changes. ["ana: Add a test"]`)
	pr("merged", "[] #1 is not merged")
	pull.Push(strings.Repeat("b", 40), "test: add one")
	pr("", "[] #1 is not reviewed")
	pull.Close()
	pr("merged", "[failed] #1 was closed")
	pull.Merge()
	pr("", "[succeeded] #1 was merged")
}

func TestManyWatchesOnARepositoryShareRequests(t *testing.T) {
	server, repo, h := onGitHub(t)
	for i := range 20 {
		repo.OpenDraft(fmt.Sprint("b", i), fmt.Sprintf("%040x", i)).StartCheck("e2e")
	}
	var before int
	for range 2 { // in the first round each is new
		since := time.Now()
		before = server.Requests()
		for number := range 20 {
			if s, err := h.Tracker.Follow(t.Context(), forge.Subject{Number: number + 1}, since); err != nil || s.Head != fmt.Sprintf("%040x", number) {
				t.Fatalf("%+v, %v", s, err)
			}
		}
	}
	if n := server.Requests() - before; n != 1 {
		t.Fatalf("a round took %d requests", n)
	}
}
