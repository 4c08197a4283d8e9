package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func sample() models.Notification {
	return models.Notification{V: 1, Time: "2030-01-02T03:04:05Z", Event: models.NotifyReady, Repo: "/src/shop", Worker: "auth", Text: "ready"}
}

func sender(t *testing.T) Sender {
	t.Helper()
	return Sender{Run: proc.Run, File: filepath.Join(testkit.Isolate(t), "state", "notifications.jsonl")}
}

func logged(t *testing.T, path string) (all []models.Notification) {
	t.Helper()
	_, err := store.Scan(path, 0, func(n models.Notification) { all = append(all, n) })
	testkit.Must(t, err)
	return all
}

// hook starts a webhook, and returns its address and the bodies that it gets.
func hook(t *testing.T, handle http.HandlerFunc) (string, chan string) {
	t.Helper()
	bodies := make(chan string, 8)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %s with %v", r.Method, r.Header)
		}
		if bodies <- string(body); handle != nil {
			handle(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s.URL + "/hidden-path", bodies
}

func TestEveryTargetGetsTheSameJSON(t *testing.T) {
	s := sender(t)
	t.Setenv("LINEAR_API_KEY", "made-up")
	home := os.Getenv("HOME")
	testkit.Must(t, store.WriteProgram(filepath.Join(home, "bin", "tell"), []byte("#!/bin/sh\ncat >got; printf %s \"$LINEAR_API_KEY\" >>got\n")))
	url, bodies := hook(t, nil)
	testkit.Must(t, s.Send(t.Context(), config.Notify{Exec: []string{"~/bin/tell"}, Webhook: url}, sample()))
	want, _ := json.Marshal(sample())
	for _, got := range []string{<-bodies + "\n", testkit.Read(t, filepath.Join(home, "got")), testkit.Read(t, s.File)} {
		if got != string(want)+"\n" {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestAFilteredEventIsOnlyLogged(t *testing.T) {
	s := sender(t)
	url, bodies := hook(t, nil)
	for _, events := range [][]string{{}, {models.NotifyMerged}, {models.NotifyReady}} {
		testkit.Must(t, s.Send(t.Context(), config.Notify{Webhook: url, Events: events}, models.Notification{Event: models.NotifyReady}))
	}
	if all := logged(t, s.File); len(bodies) != 1 || len(all) != 3 || all[0].V != 1 || all[0].Time == "" {
		t.Errorf("%d delivered; logged %v", len(bodies), all)
	}
}

func TestTargetsDoNotWaitForEachOtherOrNeedTheLog(t *testing.T) {
	s := sender(t)
	testkit.Write(t, filepath.Dir(s.File), "a file where the folder belongs")
	t.Setenv("DISPLAY", "made-up")
	// Each target ends only once all three have begun.
	var begun sync.WaitGroup
	begun.Add(3)
	meet := func() { begun.Done(); begun.Wait() }
	s.Run = func(context.Context, proc.Cmd) (proc.Result, error) {
		meet()
		return proc.Result{}, errors.New("broke")
	}
	url, _ := hook(t, func(w http.ResponseWriter, _ *http.Request) { meet(); w.WriteHeader(http.StatusBadGateway) })
	err := s.Send(t.Context(), config.Notify{Desktop: true, Exec: []string{"x"}, Webhook: url}, sample())
	for _, want := range []string{"log the notification", "notify.desktop: broke", "notify.exec: broke", "notify.webhook: HTTP 502"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

func TestHungTargetsAreGivenUp(t *testing.T) {
	s := sender(t)
	s.timeout = 50 * time.Millisecond
	url, _ := hook(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	err := fmt.Sprint(s.Send(t.Context(), config.Notify{Exec: []string{"tail", "-f", "/dev/null"}, Webhook: url}, sample()))
	if !strings.Contains(err, "stopped after 50ms") || !strings.Contains(err, "no answer within 50ms") {
		t.Error(err)
	}
}

func TestNoErrorHoldsTheWebhook(t *testing.T) {
	s := sender(t)
	elsewhere, followed := hook(t, nil)
	moved, _ := hook(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	dropped, _ := hook(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for url, want := range map[string]string{
		moved: "follows no redirect", dropped: "connection failed", dropped + "%zz": "not an http", "hidden-path": "not an http",
	} {
		err := fmt.Sprint(s.Send(t.Context(), config.Notify{Webhook: url, Exec: []string{"sh", "-c", `echo "$0" >&2; exit 1`, url}}, sample()))
		if !strings.Contains(err, want) || strings.Contains(err, "hidden-path") || strings.Contains(err, "127.0.0.1") {
			t.Errorf("got %q, want %q", err, want)
		}
	}
	if len(followed) != 0 {
		t.Error("a redirect was followed")
	}
}

func TestDesktopTextStaysText(t *testing.T) {
	s, n := sender(t), sample()
	n.Text = "-u <b>&\\074\" & quit\n\x1b\u202e."
	for goos, want := range map[string][]string{
		"linux": {"notify-send", "--app-name=jig", "--", "jig: shop/auth", `-u &lt;b&gt;&amp;\\074" &amp; quit .`},
		"darwin": {
			"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", "jig: shop/auth", `-u <b>&\074" & quit .`,
		},
	} {
		var got []string
		s.goos, s.Run = goos, func(_ context.Context, c proc.Cmd) (proc.Result, error) { got = c.Argv; return proc.Result{}, nil }
		if err := s.Send(t.Context(), config.Notify{Desktop: true}, n); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v", goos, got, err)
		}
	}
}

func TestHavingNoDesktopIsNoError(t *testing.T) {
	s, bin := sender(t), testkit.Dir(t)
	s.goos = "linux"
	t.Setenv("PATH", bin)
	t.Setenv("DISPLAY", "made-up")
	testkit.Must(t, s.Send(t.Context(), config.Notify{Desktop: true}, sample()))
	t.Setenv("DISPLAY", "")
	testkit.Must(t, store.WriteProgram(filepath.Join(bin, "notify-send"), []byte("#!/bin/sh\nexit 1\n")))
	testkit.Must(t, s.Send(t.Context(), config.Notify{Desktop: true}, sample()))
}

func TestAFullLogIsSetAsideOnceAndNoLineIsLost(t *testing.T) {
	s := sender(t)
	testkit.Write(t, s.File+".1", "older\n")
	testkit.Write(t, s.File, strings.Repeat("x", maxLog)+"\n")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := s.Send(t.Context(), config.Notify{}, sample()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if n, old := len(logged(t, s.File)), testkit.Read(t, s.File+".1"); n != 8 || len(old) != maxLog+1 {
		t.Errorf("%d lines, and %d bytes set aside", n, len(old))
	}
}

func TestTurnsReachTheDesktopAsOneAndAProgramOnlyIfListed(t *testing.T) {
	for want, events := range map[int][]string{0: nil, 2: {models.NotifyTurnDone}} {
		var mu sync.Mutex
		ran := map[string][]string{}
		s := Sender{File: filepath.Join(t.TempDir(), "log"), goos: "linux", Run: func(_ context.Context, c proc.Cmd) (proc.Result, error) {
			mu.Lock()
			defer mu.Unlock()
			ran[c.Argv[0]] = append(ran[c.Argv[0]], c.Argv[len(c.Argv)-1])
			return proc.Result{}, nil
		}}
		testkit.Must(t, s.Send(t.Context(), config.Notify{Desktop: true, Exec: []string{"page"}, Events: events},
			models.Notification{Event: models.NotifyTurnDone, Worker: "a", Text: "has finished"},
			models.Notification{Event: models.NotifyTurnDone, Worker: "b", Text: "has a question"}))
		if !slices.Equal(ran["notify-send"], []string{"a has finished; b has a question"}) || len(ran["page"]) != want {
			t.Errorf("with events %q it ran %q", events, ran)
		}
	}
}
