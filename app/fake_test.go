package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"jig/models"
	"jig/views/ui"
	"jig/views/workers"
)

var (
	noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	shop = models.Repo{GitDir: "/src/shop/.git", Checkout: "/src/shop", Name: "shop"}
)

// fakeEngine answers at once, and remembers what it was asked to change.
type fakeEngine struct {
	preview models.Preview
	screen  []string
	message string
	fail    error
	// failures makes single actions fail.
	failures map[string]error

	answers  []models.Answer
	defaults models.SpawnDefaults
	spawns   []models.Spawn
	actions  []string
	looks    int

	tickets []models.TicketDetail
	hits    []models.Hit
	// feeds holds the life of each feed, and edits counts changes to the tickets.
	feeds []context.Context
	edits int

	panels  fakePanels
	watches []models.Watch
	reviews fakeReviews
}

func (f *fakeEngine) parts() Engine {
	return Engine{
		Workers: workers.Engine{Workers: f, Changes: fakeChanges{f}, Trust: f.Trust, Preview: f.Preview, Issues: f.Issues, Log: f.Log},
		Reviews: &f.reviews, Requests: f, Tickets: fakeTicketPart{f}, Watches: fakeWatchPart{f}, Panels: fakePanelPart{f}, Records: f, Visit: f.Visit,
	}
}

func (f *fakeEngine) did(action string) error {
	f.actions = append(f.actions, action)
	return cmp.Or(f.failures[action], f.fail)
}

func (f *fakeEngine) Spawn(_ context.Context, s models.Spawn) (models.Worker, error) {
	f.spawns = append(f.spawns, s)
	return models.Worker{ID: s.Name, Origin: models.Origin{Name: s.Name, Base: "origin/main"}}, f.fail
}

func (f *fakeEngine) Answer(_ context.Context, a models.Answer) error {
	f.answers = append(f.answers, a)
	return f.fail
}

func (f *fakeEngine) Remove(_ context.Context, id string, force bool) (models.Removal, error) {
	if force {
		id += " by force"
	}
	return models.Removal{}, f.did("remove " + id)
}

func (f *fakeEngine) Checkpoints(models.Worker) ([]models.Checkpoint, error) {
	return []models.Checkpoint{
		{ID: "c3", Cause: "turn end", Time: noon.Add(-time.Minute)},
		{ID: "c2", Cause: "turn start", Time: noon.Add(-4 * time.Minute)},
		{ID: "c1", Cause: "spawn", Time: noon.Add(-time.Hour)},
	}, nil
}

func (f *fakeEngine) PreviewUndo(_ context.Context, w models.Worker, to string) (models.Undo, error) {
	all, _ := f.Checkpoints(w)
	u := models.Undo{To: all[slices.IndexFunc(all, func(c models.Checkpoint) bool { return c.ID == cmp.Or(to, "c2") })]}
	if to != "c3" {
		u.Preview, u.Changes = f.preview, []models.FileChange{{Verb: "restore", Path: ".env"}, {Verb: "remove", Path: "api/orders_test.go"}}
	}
	return u, f.fail
}

func (f *fakeEngine) Undo(_ context.Context, w models.Worker, to string) (models.Undo, error) {
	return models.Undo{}, f.did("undo " + w.ID + " to " + to)
}

func (f *fakeEngine) Screen(context.Context, string) (models.Screen, error) {
	f.looks++
	return models.Screen{Lines: f.screen}, nil
}

func (f *fakeEngine) Enter(_ context.Context, id string, place models.Place, _, _ *os.File) error {
	return f.did(string(place) + " of " + id)
}

func (f *fakeEngine) Beside(_ context.Context, id string, place models.Place) (bool, error) {
	return true, f.did(string(place) + " of " + id + " beside")
}

func (f *fakeEngine) Revive(_ context.Context, id string) error { return f.did("revive " + id) }

func (f *fakeEngine) Send(_ context.Context, id, text string) error { return f.did(id + ": " + text) }
func (f *fakeEngine) Kill(_ context.Context, id string) error       { return f.did("kill " + id) }
func (f *fakeEngine) Resume(_ context.Context, id string) error     { return f.did("resume " + id) }
func (f *fakeEngine) Trust(models.Repo, []models.Program) error     { return f.did("trust") }
func (f *fakeEngine) Fit(context.Context, string, int, int) error   { return nil }

func (f *fakeEngine) Preview(context.Context, string) (models.Preview, error) { return f.preview, nil }
func (f *fakeEngine) Browse(context.Context, string) (string, error) {
	return "", errors.New("no browser")
}

func (f *fakeEngine) Visit(url string) error { return f.did("visit " + url) }

func (f *fakeEngine) SpawnDefaults(string) models.SpawnDefaults { return f.defaults }

func (f *fakeEngine) Models(_ context.Context, agent string) ([]string, error) {
	return []string{agent + "-big", agent + "-small"}, nil
}

func (f *fakeEngine) Branches(context.Context, string) ([]models.Branch, error) {
	return []models.Branch{{Name: "main", Remote: "origin"}, {Name: "main", CheckedOut: true}, {Name: "fix-cart", Remote: "origin"}}, nil
}

func (f *fakeEngine) Issues(context.Context, string) ([]models.Issue, error) {
	return []models.Issue{
		{Key: "ENG-130", Title: "Export orders as CSV", Planned: true, Blocked: true},
		{Key: "ENG-131", Title: "Fix the VAT rounding", Planned: true, Priority: 1},
	}, nil
}

func (f *fakeEngine) Message(string) (string, error) { return f.message, nil }
func (f *fakeEngine) MarkRead(id string, turn int) error {
	return f.did(fmt.Sprint("read ", id, " ", turn))
}

func (f *fakeEngine) Log(int) ([]string, error) {
	return []string{
		"2026-03-02 11:59:30 INFO  tick workers=7 actions=0 nudges=1 errors=0\n",
		"2026-03-02 11:59:30 INFO  nudged worker=shop/error-pages type=ci count=1 max=3\n",
	}, nil
}

func (f *fakeEngine) RuleText(rules []models.Rule) (string, string) {
	return "[[rules]]\ncommand = \"" + rules[0].Command + "\"", "/home/dev/.config/jig/always.toml"
}

func (f *fakeEngine) Timeline(string) ([]models.Event, error) {
	return []models.Event{
		{Time: noon.Add(-12 * time.Minute), Type: models.EventSpawned, Origin: &models.Origin{Base: "origin/main"}},
		{Time: noon.Add(-11 * time.Minute), Type: models.EventCall, Text: "edit auth.go"},
		{Time: noon.Add(-9 * time.Minute), Type: models.EventCommit, Hash: "9be77d1aa", Text: "Add the JWT middleware"},
		{Time: noon.Add(-8 * time.Minute), Type: models.EventBlocked, Text: "cat", Cause: models.ErrorDenied},
		{Time: noon.Add(-7 * time.Minute), Type: models.EventBlocked, Text: "rm"},
		{Time: noon.Add(-6 * time.Minute), Type: models.EventAnswered, Text: string(models.AllowSession)},
		{Time: noon.Add(-40 * time.Second), Type: models.EventAsked, Text: "git push"},
	}, nil
}

func (f *fakeEngine) Day(time.Time) (models.Day, error) {
	first := models.Tally{Calls: 412, Asks: 6, Blocks: 1, WaitedMs: 95_000, Tokens: 2_400_000}
	second := models.Tally{Calls: 38, Asks: 1, WaitedMs: 4000, Tokens: 91_000}
	day := models.Day{Date: "2026-03-02", Total: models.Tally{Calls: 450, Asks: 7, Blocks: 1, WaitedMs: 99_000, Tokens: 2_491_000}}
	day.Workers = []models.WorkerTally{{Worker: "jwt-auth", Tally: first}, {Worker: "pagination", Tally: second}}
	day.Hours[9].Calls, day.Hours[10].Calls, day.Hours[11].Calls = 120, 329, 1
	return day, nil
}

// session drives the root model as bubbletea would, on a clock of its own.
type session struct {
	t      *testing.T
	model  *Model
	engine *fakeEngine
	now    time.Time
	quit   bool
	// alarms holds the messages that are to come, by their time.
	alarms map[time.Time]tea.Msg
	// While slow is set, commands wait in held.
	slow bool
	held []tea.Cmd
}

func (s *session) Now() time.Time { return s.now }

func (s *session) After(d time.Duration, msg tea.Msg) tea.Cmd {
	s.alarms[s.now.Add(d)] = msg
	return nil
}

func open(t *testing.T, width, height int) *session {
	return openWith(t, width, height, func(*Options) {})
}

func openWith(t *testing.T, width, height int, set func(*Options)) *session {
	s := &session{t: t, now: noon, alarms: map[time.Time]tea.Msg{}, engine: &fakeEngine{preview: pushPreview(), screen: agentScreen()}}
	s.engine.tickets, s.engine.hits = someTickets(), someHits()
	s.engine.panels = somePanels()
	s.engine.watches = someWatches()
	s.engine.reviews.diff = someChange()
	options := Options{Scope: workers.Scope{Here: shop}, Home: "/home/dev", Theme: "dark", Pid: 7, Clock: s}
	set(&options)
	s.model = New(t.Context(), s.engine.parts(), options)
	s.run(s.model.Init())
	s.send(tea.WindowSizeMsg{Width: width, Height: height})
	return s
}

func (s *session) send(msg tea.Msg) {
	_, cmd := s.model.Update(msg)
	s.model.View()
	s.checkScreens()
	s.run(cmd)
}

func (s *session) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	if s.slow {
		s.held = append(s.held, cmd)
		return
	}
	msg := cmd()
	// A batch and a sequence are both lists of commands; only one is exported.
	if list := reflect.ValueOf(msg); list.Kind() == reflect.Slice {
		for i := range list.Len() {
			s.run(list.Index(i).Interface().(tea.Cmd))
		}
		return
	}
	if _, quit := msg.(tea.QuitMsg); quit {
		s.quit = true
	} else {
		s.send(msg)
	}
}

// catchUp runs the commands that were held.
func (s *session) catchUp() {
	held := s.held
	s.slow, s.held = false, nil
	for _, cmd := range held {
		s.run(cmd)
	}
}

func (s *session) wait(d time.Duration) {
	end := s.now.Add(d)
	for _, at := range slices.SortedFunc(maps.Keys(s.alarms), time.Time.Compare) {
		if msg := s.alarms[at]; !at.After(end) {
			if delete(s.alarms, at); at.After(s.now) {
				s.now = at
			}
			s.send(msg)
		}
	}
	s.now = end
	s.send(ui.Tick{})
}

// press presses keys with no time between them.
func (s *session) press(keys ...string) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "down": tea.KeyDown, "up": tea.KeyUp, "left": tea.KeyLeft, "space": tea.KeySpace}
	for _, key := range keys {
		if code, ok := named[key]; ok {
			s.send(tea.KeyPressMsg{Code: code})
		} else if letter, ok := strings.CutPrefix(key, "ctrl+"); ok {
			s.send(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else {
			s.send(tea.KeyPressMsg{Code: []rune(key)[0], Text: key})
		}
	}
}

func (s *session) typeText(text string) { s.press(strings.Split(text, "")...) }

// deliberately presses keys after a good look at the screen.
func (s *session) deliberately(keys ...string) {
	s.wait(400 * time.Millisecond)
	s.press(keys...)
}

func (s *session) text() string { return ansi.Strip(s.model.View().Content) }

func (s *session) shows(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(s.text()), " "), text) {
			s.t.Fatalf("want %q on\n%s", text, s.text())
		}
	}
}

func (s *session) lacks(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if strings.Contains(strings.Join(strings.Fields(s.text()), " "), text) {
			s.t.Fatalf("do not want %q on\n%s", text, s.text())
		}
	}
}

func (s *session) answered(want ...models.Answer) {
	s.t.Helper()
	if !reflect.DeepEqual(s.engine.answers, want) {
		s.t.Fatalf("got answers %+v, want %+v, on\n%s", s.engine.answers, want, s.text())
	}
}

type fakeChanges struct{ f *fakeEngine }

func (c fakeChanges) Preview(context.Context, string) (models.Preview, error) {
	return c.f.preview, nil
}
func (fakeChanges) Follow(context.Context, string) {}
