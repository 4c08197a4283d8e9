package watch

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"jig/engine/guard/mask"
	"jig/engine/sys/testkit"
	"jig/models"
)

// stage is a Kind, a Delegate and a worker's mailbox, on synctest's clock.
type stage struct {
	*testing.T
	store   *Store
	runner  *Runner
	changes chan string
	stop    func()
	began   time.Time

	mu sync.Mutex
	// answer is what a poll does; polls holds when each began, in seconds.
	answer func(context.Context, Probe) (Report, error)
	polls  []int
	denial error
	news   []string
	// typing, if set, takes over once a delivery has begun.
	typing   func() error
	inUse    bool
	prompts  int
	messages []string
	removed  bool
	trouble  string
}

func onStage(t *testing.T, play func(*stage)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := &stage{T: t, store: &Store{State: dir}, began: time.Now(), changes: make(chan string, 1000)}
		s.answers(Report{})
		s.start()
		defer func() { s.stop() }()
		play(s)
	})
}

func (s *stage) start() {
	ctx, cancel := context.WithCancel(s.Context())
	s.runner = &Runner{Store: s.store, Kinds: Kinds{s}, Delegate: s, Log: slog.New(slog.DiscardHandler), Trouble: func(text string) { s.set(func() { s.trouble = text }) }}
	s.runner.Load()
	var running sync.WaitGroup
	running.Go(func() { s.runner.Run(ctx, s.changes) })
	s.stop = func() { cancel(); running.Wait() }
}

func (s *stage) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *stage) answers(r Report) {
	s.set(func() { s.answer = func(context.Context, Probe) (Report, error) { return r, nil } })
}

func succeeded(summary string) Report {
	return Report{WatchResult: models.WatchResult{Outcome: models.WatchSucceeded, Summary: summary}}
}

// until lets the clock run to that many seconds from the start.
func (s *stage) until(seconds float64) {
	time.Sleep(time.Until(s.began.Add(time.Duration(seconds * float64(time.Second)))))
	synctest.Wait()
}

func (s *stage) second() int { return int(time.Since(s.began).Seconds()) }

func (s *stage) add(n models.NewWatch) string {
	n.Kind = "test"
	w, _, err := Kinds{s}.Draft(s.Context(), n, "/", mask.New(mask.Options{}).Text)
	testkit.Must(s, err)
	w.WorkerID, w.Worker = n.Worker, n.Worker
	w, err = s.store.Add(w)
	testkit.Must(s, err)
	s.changes <- w.ID
	return w.ID
}

func (s *stage) do(id string, act Act) {
	testkit.Must(s, s.store.Do(s.Context(), id, act))
	s.changes <- id
}

func (s *stage) get(id string) models.Watch {
	w, err := s.store.Get(id)
	testkit.Must(s, err)
	return w
}

func (s *stage) worker(state models.State, began time.Time) {
	s.runner.Know([]models.Worker{{ID: "api", Origin: models.Origin{Name: "api", Agent: "claude"}, AgentState: state, Began: began}})
}

func want[T any](s *stage, what string, got *T, want T) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if fmt.Sprint(*got) != fmt.Sprint(want) {
		s.Fatalf("%s: got %v, want %v", what, *got, want)
	}
}

// heard checks when each message came, and which of the texts each held.
func (s *stage) heard(texts []string, wanted ...string) {
	s.Helper()
	var got []string
	s.set(func() {
		for _, message := range s.messages {
			at, _, _ := strings.Cut(message, " ")
			held := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.Contains(message, text) })
			got = append(got, at+":"+strings.Join(held, "+"))
		}
	})
	want(s, "messages", &got, wanted)
}

func (s *stage) Describe() models.WatchKind {
	return models.WatchKind{Name: "test", Params: []models.WatchParam{{Name: "what", Optional: true}}}
}
func (s *stage) Settle(context.Context, Spec, string) (string, error) { return "a test", nil }
func (s *stage) Reach(Spec) Reach                                     { return Reach{} }

func (s *stage) Poll(ctx context.Context, p Probe) (Report, error) {
	s.mu.Lock()
	answer := s.answer
	s.polls = append(s.polls, s.second())
	s.mu.Unlock()
	return answer(ctx, p)
}

func (s *stage) Access(context.Context, models.Watch, Reach) (a Access, err error) {
	s.set(func() { err = s.denial })
	key := func() ([]byte, error) { return make([]byte, 32), nil }
	return Access{Redact: mask.New(mask.Options{}).Text, Mask: mask.New(mask.Options{Personal: true, Key: key}).Text}, err
}

func (s *stage) Notify(n models.Notification) {
	s.set(func() { s.news = append(s.news, fmt.Sprint(s.second(), ":", n.Event)) })
}

func (s *stage) Exists(string) (exists bool) {
	s.set(func() { exists = !s.removed })
	return exists
}

func (s *stage) Tell(id string) error { return s.store.Deliver(s.Context(), id, s) }

func (s *stage) Prompts() (n int) {
	s.set(func() { n = s.prompts })
	return n
}

func (s *stage) Type(_ context.Context, text string, begin func() error) error {
	s.mu.Lock()
	inUse, typing := s.inUse, s.typing
	s.mu.Unlock()
	if inUse {
		return ErrNotNow
	}
	if err := begin(); err != nil {
		return err
	}
	if typing != nil {
		return typing()
	}
	s.set(func() { s.prompts, s.messages = s.prompts+1, append(s.messages, fmt.Sprint(s.second(), " ", text)) })
	return nil
}
