// Package tickets is the pane that shows each ticket's notes, checks, evidence
// and card, and searches earlier tickets.
package tickets

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// retryEvery paces reading a tickets folder that could not be read.
const retryEvery = 5 * time.Second

// Engine is what this pane needs.
type Engine interface {
	Follow(ctx context.Context) models.TicketFeed
	Searcher() models.Searcher
	Create(key string) error
	Evidence(key, file string) (string, error)
	AddCheck(key, text string) error
	CloseCheck(key string, id models.CheckID, outcome string) error
	Edit(ctx context.Context, key string, page models.TicketPage, in, out *os.File) error
	Close(ctx context.Context, key, workerID string) (models.Closing, error)
}

// Pane is the Tickets pane. It reads and watches nothing while out of sight.
type Pane struct {
	ui.Env
	engine Engine
	size   ui.Size

	feed    *feed // nil while hidden
	loaded  bool
	trouble error

	list   list
	search *search // nil unless the list is of matches
	detail detail
	dialog *dialog
	// focused gives the keys to the detail, and the whole pane unless it is wide.
	focused bool
}

// feed is the engine's feed, for as long as the pane stays in sight.
type feed struct {
	ctx  context.Context
	stop context.CancelFunc
	next models.TicketFeed // nil until the first call has returned
	// key was last asked for, and interrupt is set while that call is under way.
	key       string
	interrupt context.CancelFunc
	// A call that failed is not made again before this, except for another key.
	restUntil time.Time
}

// done brings the result of slow work back to the model.
type done func(*Pane) tea.Cmd

// New returns the pane.
func New(env ui.Env, engine Engine) *Pane { return &Pane{Env: env, engine: engine} }

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case ui.Size:
		p.size, p.detail.drawn = msg, drawing{} // the theme may have changed too
	case ui.Shown:
		p.show(bool(msg))
	case done:
		cmd = msg(p)
	case tea.MouseWheelMsg:
		p.wheel(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		if field := p.field(); field != nil {
			field.Update(msg)
		}
	}
	if p.feed == nil {
		return cmd
	}
	p.layOut()
	return tea.Batch(cmd, p.follow(), p.recall())
}

func (p *Pane) show(shown bool) {
	if p.feed != nil {
		p.feed.stop()
	}
	if p.feed = nil; shown {
		p.feed = &feed{}
		p.feed.ctx, p.feed.stop = context.WithCancel(p.Ctx)
	}
}

// follow keeps one call to the feed under way, for the selected ticket.
func (p *Pane) follow() tea.Cmd {
	f, key := p.feed, p.list.current().Key
	switch {
	case f.interrupt != nil && f.key != key:
		f.interrupt()
		return nil
	case f.interrupt != nil, f.ctx.Err() != nil, f.key == key && p.Now().Before(f.restUntil):
		return nil
	}
	ctx, interrupt := context.WithCancel(f.ctx)
	f.key, f.interrupt = key, interrupt
	next := f.next
	return func() tea.Msg {
		defer interrupt()
		if next == nil {
			next = p.engine.Follow(f.ctx)
		}
		view, err := next(ctx, key)
		failed := err != nil && ctx.Err() == nil
		return done(func(p *Pane) tea.Cmd {
			f.next, f.interrupt, f.restUntil = next, nil, time.Time{}
			if failed {
				f.restUntil = p.Now().Add(retryEvery)
			}
			if p.feed == f && !errors.Is(err, context.Canceled) {
				p.take(view, err)
			}
			return nil
		})
	}
}

func (p *Pane) take(view models.TicketView, err error) {
	p.loaded, p.trouble = true, err
	p.list.all = view.Tickets
	p.list.arrange(p.search)
	p.detail.take(view.Detail)
}

func (p *Pane) wheel(msg tea.MouseWheelMsg) {
	list, detail := p.boxes()
	switch overList := msg.X < list.Width && msg.Y <= list.Height; {
	case p.dialog != nil:
	case overList || detail.Width == 0:
		p.list.move(ui.Wheel(msg) / 3)
	default:
		p.detail.scroll.By(ui.Wheel(msg))
	}
}

// field returns the place where typing goes now, if there is one.
func (p *Pane) field() *ui.Field {
	switch {
	case p.dialog != nil:
		return p.dialog.field
	case p.search != nil && p.search.typing:
		return p.search.field
	}
	return nil
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.dialog != nil || p.field() != nil }
