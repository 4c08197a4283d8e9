// Package panels is the pane that lists panels, asks for their approval and
// draws their views.
package panels

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// settleTime is how long keys that would run something are ignored after the
// screen changes under them.
const settleTime = 350 * time.Millisecond

// Engine is what this pane needs.
type Engine interface {
	Find() []models.PanelListing
	Open(ctx context.Context, place models.PanelPlace) (models.Panel, error)
	Approve(ctx context.Context, approval models.PanelApproval) error
	Decline(ctx context.Context, place models.PanelPlace) error
	Close(ctx context.Context, place models.PanelPlace) error
	Call(ctx context.Context, call models.ToolCall) (models.ToolResult, error)
	StartJob(ctx context.Context, call models.ToolCall) (string, error)
	TailJob(ctx context.Context, id string, after int) ([]models.JobEvent, error)
	CancelJob(ctx context.Context, id string) error
}

// Asked tells the root that `jig panel open` wants this pane in front.
type Asked struct{ Title string }

// done carries the result of slow work back to Update.
type done func() tea.Cmd

// Pane is the Panels pane. It shows the list, or a review, or a panel's screen,
// and calls no tool while it is out of sight.
type Pane struct {
	ui.Env
	engine Engine
	size   ui.Size
	shown  bool

	// live is from the daemon, and found from the folders.
	live, found []models.PanelListing
	cursor      models.PanelPlace
	top         int
	// opening is the panel that is being read, and asked the last Asked dealt with.
	opening models.PanelPlace
	asked   time.Time
	// eager opens the first panel in place of the list, once.
	eager bool

	review    *review
	screen    *screen
	deafUntil time.Time
}

// New returns the pane. An eager one begins on its first panel.
func New(env ui.Env, engine Engine, eager bool) *Pane {
	return &Pane{Env: env, engine: engine, asked: env.Now(), eager: eager}
}

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
	case ui.Shown:
		if p.shown = bool(msg); p.shown {
			p.Unsettle()
			cmd = p.find()
		}
	case models.Snapshot:
		cmd = p.follow(msg.Panels)
	case done:
		cmd = msg()
	case tea.MouseWheelMsg:
		p.wheel(ui.Wheel(msg))
	case tea.KeyPressMsg, tea.PasteMsg:
		if p.Typing() {
			p.screen.typed(msg)
		}
	}
	if cmd = tea.Batch(cmd, p.openAsked()); p.screen == nil || !p.shown {
		return cmd
	}
	return tea.Batch(cmd, p.screen.load())
}

func (p *Pane) wheel(lines int) {
	switch {
	case p.review != nil:
		p.review.scroll.By(lines)
	case p.screen != nil:
		p.screen.current().move(lines)
	default:
		p.move(lines / 3)
	}
}

func (p *Pane) find() tea.Cmd {
	return func() tea.Msg {
		found := p.engine.Find()
		return done(func() tea.Cmd {
			if p.found = found; p.eager && len(found) > 0 {
				p.eager = false
				return p.open(found[0].PanelPlace)
			}
			return nil
		})
	}
}

// listing returns what the daemon says of a panel.
func (p *Pane) listing(place models.PanelPlace) models.PanelListing {
	if i := slices.IndexFunc(p.live, func(l models.PanelListing) bool { return l.PanelPlace == place }); i >= 0 {
		return p.live[i]
	}
	return models.PanelListing{}
}

func (p *Pane) follow(live []models.PanelListing) (cmd tea.Cmd) {
	// A snapshot may be older than the screen, so only a change counts.
	wasOpen := p.screen != nil && p.listing(p.screen.PanelPlace).State == models.PanelOpen
	if p.live = live; wasOpen {
		if state := p.listing(p.screen.PanelPlace).State; state != models.PanelOpen && state != models.PanelWaiting {
			cmd = ui.Send(ui.Notice{Text: p.screen.Title + " was closed."})
			p.leave()
		}
	}
	return cmd
}

// openAsked opens what `jig panel open` has asked for, once nothing is being typed here.
func (p *Pane) openAsked() (cmd tea.Cmd) {
	for _, l := range p.live {
		if l.Asked.After(p.asked) && !p.Typing() {
			p.asked, cmd = l.Asked, tea.Batch(p.open(l.PanelPlace), ui.Send(Asked{l.Title}))
		}
	}
	return cmd
}

// leave goes back to the list. The panel stays open, and its jobs go on.
func (p *Pane) leave() {
	if p.screen != nil {
		p.screen.stop()
	}
	p.screen, p.review, p.opening = nil, nil, models.PanelPlace{}
}

// open reads a panel anew, and shows its review or its screen.
func (p *Pane) open(place models.PanelPlace) tea.Cmd {
	p.leave()
	p.cursor, p.opening = place, place
	return func() tea.Msg {
		panel, err := p.engine.Open(p.Ctx, place)
		return done(func() tea.Cmd {
			if p.opening != place {
				return nil
			}
			switch p.opening = (models.PanelPlace{}); {
			case err != nil:
				return tea.Batch(p.find(), ui.Send(ui.Outcome("", err)))
			case panel.Approved:
				p.screen = newScreen(p, panel)
			default:
				p.review = &review{Panel: panel, from: p.listing(place).From}
			}
			p.deafUntil = p.Now().Add(settleTime)
			return nil
		})
	}
}

// Unsettle implements ui.Guarded.
func (p *Pane) Unsettle() {
	if p.review != nil {
		p.deafUntil = p.Now().Add(settleTime)
	}
}

// Deaf implements ui.Guarded. On a panel's screen it drops only the panel's own keys.
func (p *Pane) Deaf(key string) bool {
	if p.Typing() || !p.Now().Before(p.deafUntil) {
		return false
	}
	if p.review != nil && p.Keymap.Is(action.Back, key) {
		return false
	}
	p.Unsettle()
	return p.review != nil || p.screen != nil && slices.ContainsFunc(p.screen.current().Keys, func(k models.PanelKey) bool { return k.Key == key })
}

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.review != nil:
		return p.reviewKeys()
	case p.screen != nil:
		return p.screen.keys()
	}
	return p.listKeys()
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.screen != nil && p.screen.field != nil }

// View implements ui.Pane.
func (p *Pane) View() []string {
	switch {
	case p.review != nil:
		return p.review.draw(p.Env, p.size)
	case p.screen != nil:
		return p.screen.draw()
	}
	return p.drawList()
}

// attempt runs work that has no result, and says only if it failed.
func attempt(work func() error) tea.Cmd {
	return func() tea.Msg {
		if err := work(); err != nil {
			return ui.Outcome("", err)
		}
		return nil
	}
}
