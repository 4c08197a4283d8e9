// Package review is the screen on which a person reads a worker's change, marks
// what they have read, and comments on it. What it shows changes only at a key.
package review

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// Engine is what this pane needs.
type Engine interface {
	Load(ctx context.Context, worker string, scope models.ReviewScope) (models.ReviewDiff, error)
	Text(ctx context.Context, d models.ReviewDiff, path string) ([]string, error)
	Mark(ctx context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error)
	Comment(ctx context.Context, d models.ReviewDiff, c models.LineComment) ([]models.LineComment, error)
	Comments(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error)
	Send(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error)
}

// Pane is the Review screen.
type Pane struct {
	ui.Env
	engine  Engine
	size    ui.Size
	shown   bool
	workers []models.Worker
	queue   queue

	// worker is the one under review, as of the last snapshot that had it.
	worker models.Worker
	gone   bool
	// doc is nil until the first load has ended, and if that failed with err.
	doc *document
	err error
	loading

	// unsaved has each worker's comments that the engine does not have yet. They outlast its review.
	unsaved map[string]*[]*note
	// At most one of these is set: a comment or a search is being typed, or a dialog is open.
	editing *note
	query   *ui.Field
	dialog  dialog
	// events is the worker's count of events when its comments were last asked for. They are
	// asked for again at the next few ticks, since a message counts as sent only after its event.
	events, rechecks int

	// listHidden and splitFlipped are the person's departures from what the width suggests.
	listHidden, splitFlipped bool
	listTop                  int
}

// New returns the pane. It shows nothing until it gets a ui.ShowChange.
func New(env ui.Env, engine Engine) *Pane {
	return &Pane{Env: env, engine: engine, unsaved: map[string]*[]*note{}}
}

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
	case ui.Shown:
		p.shown = bool(msg)
	case ui.ShowChange:
		p.open(msg.Worker)
	case models.Snapshot:
		p.workers = msg.Workers
		p.follow()
	case ui.Tick:
		p.refreshComments(true)
	case finished:
		cmd = p.queue.finish(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		if field := p.field(); field != nil {
			field.Update(msg)
		}
	case tea.MouseWheelMsg:
		p.wheel(ui.Wheel(msg))
	}
	if p.doc != nil {
		p.refreshComments(false)
		p.layOut()
	}
	return tea.Batch(cmd, p.queue.start())
}

func (p *Pane) open(worker string) {
	p.worker, p.doc, p.err = models.Worker{ID: worker}, nil, nil
	p.editing, p.query, p.dialog = nil, nil, nil
	if p.unsaved[worker] == nil {
		p.unsaved[worker] = new([]*note)
	}
	p.follow()
	p.load(models.ReviewScope{Kind: models.UnreadOrAll}, false)
}

// follow takes the worker from the latest snapshot.
func (p *Pane) follow() {
	p.gone = true
	for _, w := range p.workers {
		if w.ID == p.worker.ID {
			p.worker, p.gone = w, false
		}
	}
	if p.doc != nil && p.worker.Change.Tree == p.doc.diff.Change.Tree {
		p.lagging = ""
	}
}

func (p *Pane) wheel(by int) {
	switch {
	case p.dialog != nil:
		p.dialog.wheel(by)
	case p.doc != nil && !p.Typing():
		p.doc.scroll(by)
	}
}

func (p *Pane) field() *ui.Field {
	if p.editing != nil {
		return p.editing.field
	}
	return p.query
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.field() != nil }

func say(text string) tea.Cmd { return ui.Send(ui.Notice{Text: text}) }

func fail(what string, err error) tea.Cmd {
	return ui.Send(ui.Notice{Text: what + ": " + err.Error(), Bad: true})
}
