// Package approvals is the pane on which a person answers requests. A key can
// answer only a request that has been on screen long enough to be seen.
package approvals

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"jig/models"
	"jig/views/ui"
)

// Engine is what this pane needs.
type Engine interface {
	Preview(ctx context.Context, request string) (models.Preview, error)
	Answer(ctx context.Context, answer models.Answer) error
	// RuleText returns the rules as they would be written, and the file.
	RuleText(rules []models.Rule) (text, file string)
	// Browse serves a page until ctx ends, opens it, and returns its address.
	Browse(ctx context.Context, page string) (url string, err error)
}

// Options are the user's settings.
type Options struct {
	// AlwaysBrowse opens each request in the browser without being asked.
	AlwaysBrowse bool
	// Theme is the page's: "light", "dark", or anything else for the system's.
	Theme string
	// Popup is set where going back closes the app.
	Popup bool
}

// Pane is the Approvals pane.
type Pane struct {
	ui.Env
	engine  Engine
	options Options
	size    ui.Size
	shown   bool

	queue []models.Request
	// answered hides requests until a snapshot has caught up with their answers.
	answered map[string]bool
	top      int
	// open is the request on screen, if any.
	open  *review
	guard guard
}

// review is one request on screen, and all that was typed or chosen for it.
type review struct {
	models.Request
	look   ui.Look
	scroll ui.Scroll
	// drawn is set once there has been time to put it on the terminal.
	drawn bool
	// undrawn is set when the scroll's lines must be drawn again.
	undrawn bool
	// expanded shows a dialog's preview in full.
	expanded bool
	// At most one of these is set: a reason is being typed, a rule confirmed.
	explaining, always bool
	scope              models.Scope
	reason             *ui.Field
	form               *form
	// sending is set while an answer is on its way; gone, once none can arrive.
	sending, gone bool
	// ctx ends when the request leaves the screen.
	ctx   context.Context
	close context.CancelFunc
}

// done carries the result of slow work back to Update.
type done func(*Pane) tea.Cmd

// New returns the pane.
func New(env ui.Env, engine Engine, options Options) *Pane {
	return &Pane{Env: env, engine: engine, options: options, answered: map[string]bool{}}
}

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
		p.redraw()
	case ui.Shown:
		if p.shown = bool(msg); p.shown {
			p.guard.receipt.forget()
			cmd = p.show(0)
		} else {
			p.show(-1)
		}
	case ui.Review:
		cmd = p.show(max(0, p.index(msg.Request)))
	case models.Snapshot:
		cmd = p.take(msg.Requests)
	case uv.PrimaryDeviceAttributesEvent:
		cmd = p.guard.receipt.reply()
	case done:
		cmd = msg(p)
	case tea.KeyPressMsg, tea.PasteMsg:
		if field := p.field(); field != nil {
			field.Update(msg)
		}
	case tea.MouseWheelMsg:
		if p.open != nil {
			p.open.scroll.By(ui.Wheel(msg))
		}
	}
	return cmd
}

// take adopts a new queue. The request on screen stays for as long as it waits.
func (p *Pane) take(requests []models.Request) tea.Cmd {
	answered := p.answered
	p.queue, p.answered = nil, map[string]bool{}
	for _, r := range requests {
		if answered[r.ID] {
			p.answered[r.ID] = true
		} else {
			p.queue = append(p.queue, r)
		}
	}
	r := p.open
	switch {
	case !p.shown:
		return nil
	case r == nil:
		return p.show(0)
	}
	if i := p.index(r.ID); i >= 0 && !p.queue[i].Stale.Equal(r.Stale) {
		if r.Stale, r.undrawn = p.queue[i].Stale, true; r.Stale.IsZero() { // its link is back, and no key meant for the wait may answer it
			r.look = ui.Look{}
			return tea.Batch(p.present(r), p.preview(r, false))
		}
	}
	// While someone types, the screen stays: their next letter could be a y.
	if r.gone = p.index(r.ID) < 0; !r.gone || r.sending || p.Typing() {
		return nil
	}
	return tea.Batch(p.show(0), ui.Send(ui.Notice{Text: r.Asker() + "'s request is no longer waiting."}))
}

func (p *Pane) index(id string) int {
	return slices.IndexFunc(p.queue, func(r models.Request) bool { return r.ID == id })
}

// show puts the request at place i on screen, or none if there is none there.
func (p *Pane) show(i int) tea.Cmd {
	if p.open != nil {
		p.open.close()
	}
	if p.open = nil; i < 0 || i >= len(p.queue) {
		return nil
	}
	r := &review{Request: p.queue[i], undrawn: true, reason: ui.NewField("The agent reads this", false)}
	r.ctx, r.close = context.WithCancel(p.Ctx)
	if r.Approval == models.Form && len(r.Questions) > 0 {
		r.form = newForm(r.Questions)
	}
	p.open = r
	return tea.Batch(p.present(r), p.preview(r, p.options.AlwaysBrowse && r.form == nil))
}

func (p *Pane) preview(r *review, thenBrowse bool) tea.Cmd {
	ctx, id := r.ctx, r.ID
	return func() tea.Msg {
		preview, err := p.engine.Preview(ctx, id)
		return done(func(p *Pane) tea.Cmd {
			var cmd tea.Cmd
			if r.look.Loaded && p.open == r && preview.Fingerprint != r.look.Fingerprint {
				cmd = p.present(r)
			}
			if r.look, r.undrawn = (ui.Look{Preview: preview, Loaded: true, Err: err}), true; thenBrowse && p.open == r {
				return tea.Batch(cmd, p.browse())
			}
			return cmd
		})
	}
}

func (p *Pane) redraw() {
	if p.open != nil {
		p.open.undrawn = true
	}
}

func (p *Pane) field() *ui.Field {
	switch r := p.open; {
	case r == nil:
		return nil
	case r.form != nil && r.form.typing:
		return r.form.page().own
	case r.explaining:
		return r.reason
	default:
		return nil
	}
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.field() != nil }
