// Package watches is the pane that lists the watches, shows what each has
// found, and starts and stops them.
package watches

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// reloadEvery is just under a tick, so that each tick reads the list again.
const reloadEvery = 900 * time.Millisecond

// Engine is what this pane needs.
type Engine interface {
	// List may give an error beside those that it could read.
	List() ([]models.Watch, error)
	Describe() []models.WatchKind
	Add(ctx context.Context, n models.NewWatch) (id string, err error)
	Stop(ctx context.Context, id string) error
	Resume(ctx context.Context, id string) error
	Poll(ctx context.Context, id string) error
}

// Pane is the Watches pane. It reads nothing while it is out of sight.
type Pane struct {
	ui.Env
	engine Engine
	size   ui.Size

	shown, loading bool
	loadedAt       time.Time
	list           *loaded // nil until the first one comes
	// The cursor stays on the selected watch when rows move. wanted is one to
	// select as soon as it is listed.
	selected, wanted string
	cursor, top      int
	// link is the one that o opens.
	link   int
	scroll ui.Scroll
	zoomed bool
	// stopping is the watch that waits for a yes.
	stopping *models.Watch
	// form keeps what was typed while it is closed.
	form   *form
	adding bool
}

type loaded struct {
	rows []models.Watch
	err  error
}

// done carries the result of an action back to Update.
type done func() tea.Cmd

// New returns the pane.
func New(env ui.Env, engine Engine) *Pane { return &Pane{Env: env, engine: engine} }

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
	case ui.Shown:
		p.shown, p.loadedAt = bool(msg), time.Time{}
	case *loaded:
		p.list, p.loading = msg, false
		p.follow()
	case done:
		cmd, p.loadedAt = msg(), time.Time{}
	case tea.KeyPressMsg, tea.PasteMsg:
		if p.Typing() {
			p.form.field().Update(msg)
		}
	case tea.MouseWheelMsg:
		p.wheel(msg)
	}
	if p.adding {
		p.form.resize(p.dialogBox().Inner())
	}
	return tea.Batch(cmd, p.load())
}

func (p *Pane) load() tea.Cmd {
	if !p.shown || p.loading || p.Now().Sub(p.loadedAt) < reloadEvery {
		return nil
	}
	p.loading, p.loadedAt = true, p.Now()
	return func() tea.Msg {
		rows, err := p.engine.List()
		return &loaded{rows, err}
	}
}

func (p *Pane) rows() []models.Watch {
	if p.list == nil {
		return nil
	}
	return p.list.rows
}

func (p *Pane) current() (models.Watch, bool) {
	if rows := p.rows(); p.cursor < len(rows) {
		return rows[p.cursor], true
	}
	return models.Watch{}, false
}

func (p *Pane) follow() {
	index := func(id string) int {
		return slices.IndexFunc(p.rows(), func(w models.Watch) bool { return w.ID == id })
	}
	if i := index(p.wanted); i >= 0 {
		p.cursor, p.wanted = i, ""
	} else if i := index(p.selected); i >= 0 {
		p.cursor = i
	}
	p.move(0)
}

func (p *Pane) move(by int) {
	p.cursor = max(0, min(p.cursor+by, len(p.rows())-1))
	w, ok := p.current()
	if w.ID != p.selected || p.link >= len(w.Links) {
		p.link = 0
	}
	if w.ID != p.selected {
		p.scroll.Reset()
	}
	p.selected, p.zoomed = w.ID, p.zoomed && ok
}

func (p *Pane) wheel(msg tea.MouseWheelMsg) {
	list, _ := p.boxes()
	switch n := ui.Wheel(msg); {
	case n == 0 || p.adding || p.stopping != nil:
	case msg.X < list.Width && msg.Y <= list.Height:
		p.move(n / max(n, -n))
	default:
		p.scroll.By(n)
	}
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.adding && p.form.field() != nil }

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.adding:
		return p.form.keys()
	case p.stopping != nil:
		w := *p.stopping
		return []ui.Key{
			ui.Bind(action.Yes, "stop it", func() tea.Cmd {
				p.stopping = nil
				return p.act(p.engine.Stop, w, "Stopped")
			}),
			ui.Do(action.No, "keep it", func() { p.stopping = nil }).Or(action.Back),
		}
	case p.zoomed:
		return slices.Concat([]ui.Key{ui.Do(action.Back, "back", func() { p.zoomed = false }).Or(action.Detail, action.Open)}, p.watchKeys(), p.scroll.Keys())
	}
	none := len(p.rows()) == 0
	return slices.Concat([]ui.Key{
		ui.Do(action.NewWatch, "new", p.openForm),
		ui.Do(action.Open, "detail", func() { p.zoomed = true }).Or(action.Detail).Unless(none, p.noWatch()),
	}, p.watchKeys(), []ui.Key{
		ui.Bind(action.Back, "back", func() tea.Cmd { return ui.Send(ui.Back{}) }),
		ui.Do(action.Down, "next watch", func() { p.move(1) }).HelpOnly(),
		ui.Do(action.Up, "previous watch", func() { p.move(-1) }).HelpOnly(),
		ui.Do(action.Top, "first watch", func() { p.move(-len(p.rows())) }).HelpOnly(),
		ui.Do(action.End, "last watch", func() { p.move(len(p.rows())) }).HelpOnly(),
	}, p.scroll.PageKeys())
}

func (p *Pane) noWatch() string { return p.Hint("There is no watch; %s starts one.", action.NewWatch) }

// watchKeys act on the selected watch.
func (p *Pane) watchKeys() []ui.Key {
	w, ok := p.current()
	key := func(id action.ID, help string, run func() tea.Cmd) ui.Key {
		return ui.Bind(id, help, run).Unless(!ok, p.noWatch())
	}
	return []ui.Key{
		key(action.Poll, "poll now", func() tea.Cmd { return p.act(p.engine.Poll, w, "Polling") }).Unless(w.Status != models.WatchOpen, "Only an open watch can be polled."),
		key(action.ResumeWatch, "resume", func() tea.Cmd { return p.act(p.engine.Resume, w, "Resumed") }).Unless(w.Status != models.WatchPaused, "Only a paused watch can be resumed."),
		key(action.StopWatch, "stop", func() tea.Cmd {
			p.stopping = &w
			return nil
		}).Unless(w.Status == models.WatchFinished, "It has finished."),
		key(action.OpenLink, "open link", func() tea.Cmd {
			link := w.Links[p.link]
			return func() tea.Msg { return ui.Outcome("Opened "+link, p.Visit(link)) }
		}).Unless(len(w.Links) == 0, "It has no link."),
		ui.Do(action.NextView, "next link", func() { p.link = (p.link + 1) % len(w.Links) }).Unless(len(w.Links) < 2, "It has no other link."),
	}
}

func (p *Pane) act(do func(context.Context, string) error, w models.Watch, verb string) tea.Cmd {
	return func() tea.Msg {
		err := do(p.Ctx, w.ID)
		return done(func() tea.Cmd { return ui.Send(ui.Outcome(verb+": "+w.Title, err)) })
	}
}
