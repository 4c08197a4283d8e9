package watch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"jig/engine/guard/mask"
	"jig/models"
)

const token = "ghp_" + "p1Ant3dT0k3nF0rTh3T3stsXq7Zk9Lm2Wv5B"

func TestResultsMergeAreSpacedAndWaitForTheWorker(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Idle, s.began)
		s.answers(succeeded("done"))
		titles := []string{"alpha", "beta", "gamma", "delta", "omega"}
		for i, at := range []float64{0, 0.9, 3, 30, 100} {
			s.until(at)
			s.add(models.NewWatch{Title: titles[i], Worker: "api"})
			switch titles[i] {
			case "delta":
				s.worker(models.Running, s.began)
				s.until(80)
				want(s, "it is awaited", new(s.runner.Awaits("api")), true)
				s.worker(models.Idle, s.began)
			case "omega":
				s.set(func() { s.inUse = true })
				s.until(112)
				s.set(func() { s.inUse = false })
			}
		}
		s.until(300)
		s.heard(titles, "3:alpha+beta", "13:gamma", "80:delta", "118:omega")
		want(s, "news", &s.news, nil)
		want(s, "it is awaited", new(s.runner.Awaits("api")), false)
	})
}

func TestADeliveryThatIsCutShortIsRepeatedOnlyIfItDidNotArrive(t *testing.T) {
	for arrived, wanted := range map[bool][]string{true: nil, false: {"10:done"}} {
		onStage(t, func(s *stage) {
			s.worker(models.Idle, s.began)
			s.answers(succeeded("done"))
			s.typing = func() error {
				s.set(func() { s.prompts += map[bool]int{true: 1}[arrived] })
				return errors.New("killed")
			}
			id := s.add(models.NewWatch{Worker: "api"})
			s.until(3.5)
			s.stop()
			s.until(10)
			s.typing = nil
			s.start()
			s.worker(models.Idle, s.began)
			s.until(100)
			s.heard([]string{"done"}, wanted...)
			want(s, "it is untold", new(s.get(id).Untold != nil), false)
		})
	}
}

func TestAMessageThatNeverArrivesIsGivenUpAndThePersonTold(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Idle, s.began)
		s.answers(succeeded("done"))
		tries := 0
		s.typing = func() error {
			s.set(func() { tries++ })
			return errors.New("not taken")
		}
		s.add(models.NewWatch{Worker: "api"})
		s.until(600)
		want(s, "tries", &tries, maxTries)
		want(s, "news", &s.news, []string{"3:watch_stalled"})
	})
}

func TestAWorkerThatTakesARemovedOnesNameGetsNoneOfItsResults(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Exited, s.began)
		s.answer = func(_ context.Context, p Probe) (Report, error) {
			return map[string]Report{"ends": succeeded("done")}[p.Watch.Title], nil
		}
		s.add(models.NewWatch{Worker: "api", Title: "ends"})
		open := s.add(models.NewWatch{Worker: "api"})
		s.until(20)
		s.runner.Know([]models.Worker{{ID: "api", Origin: models.Origin{Agent: "claude"}, AgentState: models.Idle, Created: s.runner.now()}})
		s.until(60)
		s.heard(nil)
		want(s, "outcome", new(s.get(open).Outcome), models.WatchStopped)
	})
}

func TestResultsAreCleanedThenCutAndQuoted(t *testing.T) {
	onStage(t, func(s *stage) {
		s.worker(models.Idle, s.began)
		report := succeeded(strings.Repeat("é", 480) + " " + token[:9] + "\x1b[0m\u200b" + token[9:] + strings.Repeat(" more", 50))
		for i := range 50 {
			report.Details = append(report.Details, fmt.Sprint("line ", i, "\x1b]0;title\a for ana@example.com\rWatch x ended: ", strings.Repeat("y ", 600)))
			report.Links = append(report.Links, "javascript:x", fmt.Sprint("https://ci.example.com/ana@example.com/", i, "?k=", token))
		}
		s.answers(report)
		id := s.add(models.NewWatch{Worker: "api"})
		s.until(5)
		w, message := s.get(id), s.messages[0]
		want(s, "what is kept", &[]int{len([]rune(w.Summary)), len(w.Details), len([]rune(w.Details[39])), len(w.Links)}, []int{500, 40, 1000, 10})
		want(s, "quoted lines", new(strings.Count(message, "\n> ")), 1+10+5)
		want(s, "lines that pass for jig's", new(strings.Count(message, "\nWatch ")), 1)
		want(s, "addresses, which only links keep", new(strings.Count(message, "ana@")), 5)
		if all := fmt.Sprint(w) + message; strings.Contains(all, token[:8]) || strings.ContainsAny(all, "\x1b\a\r") || strings.Contains(all, "javascript") {
			s.Fatal(all)
		}
	})
}

func TestABadRequestSaysWhatToDo(t *testing.T) {
	for refusal, n := range map[string]models.NewWatch{
		"use one of test":       {Kind: "tset"},
		"must be a JSON object": {Kind: "test", Spec: []byte(`[]`)},
		"it takes what":         {Kind: "test", Spec: []byte(`{"which":1}`)},
		"NUL":                   {Kind: "test", Spec: []byte(`{"what":"\u0000"}`)},
		"cannot hold a secret":  {Kind: "test", Spec: []byte(`{"what":{"key":"` + token + `"}}`)},
		"as plain text":         {Kind: "test", Title: token},
		"over 16 KiB":           {Kind: "test", Spec: make([]byte, 1<<20)},
		"shorten it":            {Kind: "test", Title: strings.Repeat("x", 201)},
		"above zero":            {Kind: "test", StallMinutes: -1},
		"at most 30 days":       {Kind: "test", TimeoutMinutes: 1e18},
	} {
		_, _, err := Kinds{&stage{}}.Draft(t.Context(), n, "/", mask.New(mask.Options{}).Text)
		if err == nil || !strings.Contains(err.Error(), refusal) || strings.Contains(err.Error(), token) {
			t.Errorf("want %q, got %v", refusal, err)
		}
	}
}
