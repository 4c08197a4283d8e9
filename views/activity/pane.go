// Package activity is the pane that sums up today's records, and shows what the workers take of the machine.
package activity

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// The records are read again this soon after a worker has acted, and in any
// case this often: agents that jig did not start announce nothing.
const (
	soonest = 2 * time.Second
	latest  = 15 * time.Second
)

// Engine is what this pane needs.
type Engine interface {
	// Day sums the records of the day that holds t.
	Day(t time.Time) (models.Day, error)
}

// Pane is the Activity pane. It reads nothing while it is out of sight.
type Pane struct {
	ui.Env
	engine Engine
	size   ui.Size

	shown, changed, loading bool
	loadedAt                time.Time
	day                     *loaded
	measure, waiting        int
	scroll                  ui.Scroll
	workers                 []models.Worker
	gauge                   gauge
}

type loaded struct {
	models.Day
	err error
}

// New returns the pane.
func New(env ui.Env, engine Engine) *Pane { return &Pane{Env: env, engine: engine} }

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
	case ui.Shown:
		p.shown, p.loadedAt = bool(msg), time.Time{}
		p.gauge.before, p.gauge.last = sample{}, sample{}
	case models.Snapshot:
		p.changed, p.waiting, p.workers = true, len(msg.Requests), msg.Workers
	case sample:
		p.gauge = gauge{before: p.gauge.last, last: msg}
	case *loaded:
		p.day, p.loading = msg, false
	case tea.MouseWheelMsg:
		p.scroll.By(ui.Wheel(msg))
	}
	return tea.Batch(p.readDay(), p.sample())
}

// readDay reads the records if that is due.
func (p *Pane) readDay() tea.Cmd {
	now := p.Now()
	if age := now.Sub(p.loadedAt); !p.shown || p.loading || age < soonest || age < latest && !p.changed {
		return nil
	}
	p.loading, p.changed, p.loadedAt = true, false, now
	return func() tea.Msg {
		day, err := p.engine.Day(now)
		return &loaded{day, err}
	}
}

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	next := (p.measure + 1) % len(measures())
	return append([]ui.Key{
		ui.Do(action.NextView, fmt.Sprintf("chart %s", measures()[next].name), func() { p.measure = next }),
		ui.Bind(action.Back, "back", func() tea.Cmd { return ui.Send(ui.Back{}) }),
	}, p.scroll.Keys()...)
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return false }
