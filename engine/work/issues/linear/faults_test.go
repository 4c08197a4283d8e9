package linear

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/issues"
	"jig/engine/work/issues/linear/lineartest"
)

const key = "made-up-key"

func canned(t *testing.T, handle http.HandlerFunc) (url string, requests *atomic.Int32) {
	t.Helper()
	testkit.Isolate(t)
	requests = new(atomic.Int32)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s.URL, requests
}

// fails checks that neither call gives an answer, not even "no such issue".
func fails(t *testing.T, p issues.Provider, want string) {
	t.Helper()
	list, listErr := p.List(t.Context(), nil)
	_, getErr := p.Get(t.Context(), "ENG-1")
	for _, err := range []error{listErr, getErr} {
		if list != nil || err == nil || errors.Is(err, issues.ErrNotFound) ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v and %v, want an error with %q", list, err, want)
		}
	}
}

func TestNothingIsSentUntilARateLimitEnds(t *testing.T) {
	s, _ := start(t, lineartest.Issue{Key: "ENG-1"})
	now := time.Unix(1_800_000_000, 0)
	p := New(Options{Key: s.Key, Team: "ENG", Endpoint: s.URL, Now: func() time.Time { return now }})
	s.RateLimit(now.Add(10 * time.Minute))
	fails(t, p, "in 10m0s")
	s.Recover()
	now = now.Add(10*time.Minute - time.Second)
	fails(t, p, "in 1s")
	if s.Requests() != 1 {
		t.Errorf("%d requests", s.Requests())
	}
	now = now.Add(time.Second)
	if got := keys(t, p, nil); got != "ENG-1" {
		t.Errorf("afterwards: %q", got)
	}
}

func TestARefusalWithNoTimeBacksOff(t *testing.T) {
	url, requests := canned(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	now := time.Unix(1_800_000_000, 0)
	p := New(Options{Key: key, Team: "ENG", Endpoint: url, Now: func() time.Time { return now }})
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
		fails(t, p, fmt.Sprint("in ", minutes*time.Minute))
		now = now.Add(minutes * time.Minute)
	}
	if requests.Load() != 8 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestSpendingTheLastPointWaitsForAnHourAtMost(t *testing.T) {
	url, requests := canned(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Complexity-Remaining", "0")
		w.Header().Set("X-RateLimit-Complexity-Reset", "9000000000000")
		fmt.Fprint(w, `{"data":{"issues":{"nodes":[],"pageInfo":{"hasNextPage":false}}}}`)
	})
	p := New(Options{Key: key, Team: "ENG", Endpoint: url, Now: func() time.Time { return time.Unix(1_800_000_000, 0) }})
	keys(t, p, nil)
	if fails(t, p, "in 1h0m0s"); requests.Load() != 1 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestDataBesideAnErrorIsNoAnswer(t *testing.T) {
	s, p := start(t, lineartest.Issue{Key: "ENG-1"})
	s.AnswerPartly()
	fails(t, p, "could not be resolved")
}

func TestAHangEndsAtTheTimeoutOrWithTheCaller(t *testing.T) {
	s, p := start(t)
	s.Hang()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := p.List(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	p.(provider).timeout = 20 * time.Millisecond
	fails(t, p, "no answer")
}

func TestABadReplyIsAnErrorWithoutTheKey(t *testing.T) {
	const holed = `{"identifier":"ENG-1","state":{"type":"unstarted"},"labels":{"nodes":[],"pageInfo":{"hasNextPage":false}},"inverseRelations":null}`
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"not JSON":     {200, "<html>", "incomplete"},
		"null data":    {200, `{"data":null}`, "incomplete"},
		"no page info": {200, `{"data":{"issues":{"nodes":[]}}}`, "incomplete"},
		"stuck cursor": {200, `{"data":{"issues":{"nodes":[],"pageInfo":{"hasNextPage":true,"endCursor":"a"}}}}`, "incomplete"},
		"null blockers": {
			200, `{"data":{"issue":` + holed + `,"issues":{"nodes":[` + holed + `],"pageInfo":{"hasNextPage":false}}}}`, "incomplete",
		},
		"gateway":    {502, key, "HTTP 502"},
		"echoed key": {400, `{"errors":[{"message":"bad\u001b ` + key + `"}]}`, "bad  [key]"},
		"too large":  {200, strings.Repeat(" ", maxReply+1), "larger than"},
	} {
		t.Run(name, func(t *testing.T) {
			url, _ := canned(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			fails(t, New(Options{Key: key, Team: "ENG", Endpoint: url}), c.want)
		})
	}
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	elsewhere, reached := canned(t, func(http.ResponseWriter, *http.Request) {})
	url, _ := canned(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	if fails(t, New(Options{Key: key, Team: "ENG", Endpoint: url}), "HTTP 307"); reached.Load() != 0 {
		t.Error("the redirect was followed")
	}
}

func TestBadSettingsNameTheFix(t *testing.T) {
	s, _ := start(t)
	fails(t, New(Options{Team: "ENG", Endpoint: s.URL}), "set LINEAR_API_KEY")
	fails(t, New(Options{Key: key + "\nx", Team: "ENG", Endpoint: s.URL}), "line break")
	if _, err := New(Options{Key: s.Key, Endpoint: s.URL}).List(t.Context(), nil); err == nil || s.Requests() != 0 {
		t.Errorf("no team: %v after %d requests", err, s.Requests())
	}
	fails(t, New(Options{Key: key, Team: "ENG", Endpoint: s.URL}), "check LINEAR_API_KEY")
}

// The check is called by itself, so none of these addresses is contacted.
func TestTheKeyNeverTravelsInTheClear(t *testing.T) {
	for endpoint, allowed := range map[string]bool{
		"": true, "https://linear.example/graphql": true, "http://127.0.0.1:1": true, "http://[::1]:1": true, "http://localhost": true,
		"http://linear.example": false, "http://127.0.0.1.example": false, "https://u:p@linear.example": false, "linear.example": false,
	} {
		if err := newClient(Options{Key: key, Endpoint: endpoint}).check(); (err == nil) != allowed {
			t.Errorf("%q: %v", endpoint, err)
		}
	}
}
