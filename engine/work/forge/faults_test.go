package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/engine/work/forge/forgetest"
)

func TestAFaultIsAnErrorAndLeavesNothingBehind(t *testing.T) {
	breaks := func(field, kind string) func(*forgetest.Server) {
		return func(s *forgetest.Server) { s.BreakField(field, kind) }
	}
	for name, fault := range map[string]func(*forgetest.Server){
		"502":         (*forgetest.Server).BadGateway,
		"401":         (*forgetest.Server).Unauthorized,
		"partial":     (*forgetest.Server).Partial,
		"repository":  breaks("Query.repository", "NOT_FOUND"),
		"head owner":  breaks("PullRequest.headRepositoryOwner", "FORBIDDEN"),
		"rollup":      breaks("Commit.statusCheckRollup", "FORBIDDEN"),
		"check runs":  breaks("CheckRun.name", "INTERNAL"),
		"commit":      breaks("Commit.message", ""),
		"thread":      breaks("PullRequestReviewComment.author", "FORBIDDEN"),
		"old servers": func(s *forgetest.Server) { s.LackField("PullRequest.isDraft") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.remote.OpenDraft("work", "a").FailCheck("test").Comment("ann", "a.go", 1, "why")
			fault(w.server)
			t.Log(w.failure())
			testkit.Equal(t, "fails when pinned", w.lookup(Branch{Name: "work", Number: 1}).Err != nil, true)
			w.server.Heal()
			w.pass(time.Minute)
			testkit.Equal(t, "healed", failures(w.pull())+bodies(w.pull()), "testwhy")
		})
	}
}

func TestOneMissingPullRequestSpoilsNoOther(t *testing.T) {
	w := newWorld(t)
	w.remote.OpenDraft("work", "a")
	found := w.forge.PullRequests(t.Context(), w.repo, []Branch{{Name: "gone", Number: 9}, {Name: "work"}, {Name: "new"}})
	if found[0].Err == nil || found[1].PR == nil || found[2] != (Lookup{}) {
		t.Errorf("got %+v", found)
	}
}

func TestAHungServerIsGivenUpOn(t *testing.T) {
	w := newWorld(t)
	w.server.Hang()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- w.forge.PullRequests(ctx, w.repo, []Branch{{Name: "work"}})[0].Err }()
	testkit.Eventually(t, func() error {
		if w.server.Requests() == 0 {
			return errors.New("no request yet")
		}
		return nil
	})
	cancel()
	testkit.Equal(t, "cancelled", errors.Is(<-done, context.Canceled), true)
	w.forge.http.Timeout = 50 * time.Millisecond
	testkit.Equal(t, "timed out", strings.Contains(w.failure().Error(), "cannot reach"), true)
}

// waits checks that the host is left alone for exactly that long, and lets it pass.
func (w *world) waits(d time.Duration) {
	w.t.Helper()
	until := w.now().Add(d)
	limited := func() {
		limit, ok := errors.AsType[*rateLimitError](w.failure())
		if !ok || !limit.Until.Equal(until) {
			w.t.Fatalf("got %v, want a limit until %v", limit, until)
		}
	}
	limited()
	w.pass(d - time.Second)
	testkit.Equal(w.t, "requests meanwhile", w.requests(limited), 0)
	w.pass(time.Second)
}

func TestThePrimaryLimitIsWaitedOutOnItsHostOnly(t *testing.T) {
	w := newWorld(t)
	w.server.RateLimit(w.now().Add(20 * time.Minute))
	_ = w.failure()
	w.server.Heal()
	w.logins["git.acme.test"], w.repo.Host = w.server.Token, "git.acme.test"
	testkit.Equal(t, "another host", w.number(Branch{Name: "work"}), 0)
	w.repo.Host = "github.com"
	w.waits(20 * time.Minute)
	testkit.Equal(t, "afterwards", w.number(Branch{Name: "work"}), 0)
}

func TestTheSecondaryLimitBacksOff(t *testing.T) {
	w := newWorld(t)
	w.server.SecondaryRateLimit(0)
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 16} {
		w.waits(minutes * time.Minute)
	}
	w.server.SecondaryRateLimit(7 * time.Second)
	w.waits(7 * time.Second)
	w.server.Heal()
	testkit.Equal(t, "afterwards", w.number(Branch{Name: "work"}), 0)
	w.server.SecondaryRateLimit(0)
	w.waits(time.Minute)
}

// busy opens a pull request for each of n branches, and returns a tick that counts those answered.
func (w *world) busy(n int) func() (answered, requests int) {
	branches := make([]Branch, n)
	for i := range branches {
		branches[i].Name = fmt.Sprint("work-", i)
		w.remote.OpenDraft(branches[i].Name, "a").FailCheck(branches[i].Name)
	}
	return func() (answered, requests int) {
		requests = w.requests(func() {
			for i, found := range w.forge.PullRequests(w.t.Context(), w.repo, branches) {
				if found.Err == nil {
					testkit.Equal(w.t, "its own check", failures(found.PR), branches[i].Name)
					answered++
				}
			}
		})
		return answered, requests
	}
}

func TestABatchThatTimesOutIsAskedInSmallerOnesForAWhile(t *testing.T) {
	w := newWorld(t)
	tick := w.busy(50)
	w.server.TimeOutAbove(30)
	answered, _ := tick()
	testkit.Equal(t, "answered in the same tick", answered, 50)
	testkit.Equal(t, "the next tick", fmt.Sprint(tick()), "50 2")

	w.server.TimeOutAbove(8)
	testkit.Equal(t, "two failures in a row", fmt.Sprint(tick()), "0 2")
	testkit.Equal(t, "during the back-off", fmt.Sprint(tick()), "0 0")
	w.pass(time.Minute)
	testkit.Equal(t, "after it", fmt.Sprint(tick()), "50 9")

	w.server.Heal()
	for _, want := range []string{"50 5", "50 2", "50 1"} {
		w.pass(regrowAfter)
		testkit.Equal(t, "as batches grow back", fmt.Sprint(tick()), want)
	}
}

func TestAGatewayThatKeepsFailingIsAskedEverLessOften(t *testing.T) {
	w := newWorld(t)
	tick := w.busy(12)
	w.server.BadGateway()
	testkit.Equal(t, "at first", fmt.Sprint(tick()), "0 2")
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 16} {
		w.pass(minutes*time.Minute - time.Second)
		testkit.Equal(t, "too soon", fmt.Sprint(tick()), "0 0")
		w.pass(time.Second)
		testkit.Equal(t, "when due", fmt.Sprint(tick()), "0 1")
	}
	w.server.Heal()
	w.server.Repo("acme", "other")
	other := w.repo
	other.Name = "other"
	testkit.Must(t, w.forge.PullRequests(t.Context(), other, []Branch{{Name: "work"}})[0].Err)
}

// canned points the world at a server that gives one reply to everything.
func (w *world) canned(status int, body string, header ...string) (*httptest.Server, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		count.Add(1)
		for i := 0; i < len(header); i += 2 {
			out.Header().Set(header[i], header[i+1])
		}
		out.WriteHeader(status)
		_, _ = io.WriteString(out, body)
	}))
	w.t.Cleanup(server.Close)
	w.forge = w.client(server.URL)
	return server, &count
}

const noPull = `{"data":{"repository":{"f0":{"totalCount":0,"nodes":[]}}}}`

func TestEveryFormOfLimitIsRecognised(t *testing.T) {
	w := newWorld(t)
	w.canned(200, `{"errors":[{"type":"RATE_LIMIT"}]}`, "X-Ratelimit-Remaining", "12", "X-Ratelimit-Reset", "9999999999")
	w.waits(time.Minute)
	w.canned(429, ``)
	w.waits(time.Minute)
	w.canned(200, `{}`, "Retry-After", "90")
	w.waits(90 * time.Second)
	w.canned(403, ``, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", "5")
	w.waits(time.Minute)

	_, count := w.canned(200, noPull, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", "9999999999")
	testkit.Equal(t, "the reply that spends the last point", w.number(Branch{Name: "work"}), 0)
	w.waits(time.Hour)
	testkit.Equal(t, "requests", count.Load(), 1)
}

func TestAnOddReplyIsNeverTakenForNoPullRequest(t *testing.T) {
	w := newWorld(t)
	for _, body := range []string{
		``, `<html>Sign in to the network</html>`, `null`, `{}`, `{"data":{"repository":null}}`, `{"errors":[null]}`,
		`{"data":{"repository":{}}}`, `{"data":{"repository":{"f0":null}}}`, `{"data":{"repository":{"f0":{}}}}`,
		`{"data":{"repository":{"f0":{"totalCount":1,"nodes":[null]}}}}`, noPull[:len(noPull)-2],
		noPull[:len(noPull)-1] + `,"errors":[{"message":"timed out"}]}`,
		fmt.Sprintf(`{"errors":[{"message":"\u001b[2Jbad\nheader %s"}]}`, w.server.Token),
		noPull + strings.Repeat(" ", replyLimit),
	} {
		w.canned(200, body)
		t.Log(w.failure())
	}
	server, _ := w.canned(200, noPull)
	server.Close()
	t.Log(w.failure())
}

func TestARedirectIsNotFollowed(t *testing.T) {
	w := newWorld(t)
	w.canned(307, "", "Location", w.server.URL)
	_ = w.failure()
	testkit.Equal(t, "requests at the target", w.server.Requests(), 0)
}
