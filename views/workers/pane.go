// Package workers is the pane that lists the workers, shows one in detail, and
// acts on it.
package workers

import (
	"context"
	"os"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// Engine is what this pane needs.
type Engine struct {
	Workers
	Changes  Changes
	Checks   Checks
	Radar    Radar
	Landings Landings
	Trust    func(repo models.Repo, programs []models.Program) error
	Preview  func(ctx context.Context, request string) (models.Preview, error)
	// Issues lists those of the repository that holds dir, or of this one.
	Issues func(ctx context.Context, dir string) ([]models.Issue, error)
	// Log returns the daemon's last n lines, the newest first.
	Log func(n int) ([]string, error)
}

// Workers acts on workers, which it names by id.
type Workers interface {
	Spawn(ctx context.Context, s models.Spawn) (models.Worker, error)
	SpawnDefaults(dir string) models.SpawnDefaults
	Models(ctx context.Context, agent string) ([]string, error)
	Branches(ctx context.Context, dir string) ([]models.Branch, error)
	Enter(ctx context.Context, id string, place models.Place, in, out *os.File) error
	Beside(ctx context.Context, id string, place models.Place) (shown bool, err error)
	Send(ctx context.Context, id, text string) error
	Kill(ctx context.Context, id string) error
	Resume(ctx context.Context, id string) error
	Revive(ctx context.Context, id string) error
	Remove(ctx context.Context, id string, force bool) (models.Removal, error)
	Checkpoints(w models.Worker) ([]models.Checkpoint, error)
	PreviewUndo(ctx context.Context, w models.Worker, to string) (models.Undo, error)
	Undo(ctx context.Context, w models.Worker, to string) (models.Undo, error)

	Screen(ctx context.Context, id string) (models.Screen, error)
	Fit(ctx context.Context, id string, cols, rows int) error
	Timeline(id string) ([]models.Event, error)
	Message(id string) (string, error)
	MarkRead(id string, turn int) error
}

// Changes shows what workers have changed.
type Changes interface {
	Preview(ctx context.Context, id string) (models.Preview, error)
	Follow(ctx context.Context, id string)
}

// Scope says whose workers are shown.
type Scope struct {
	// Here is the repository that jig was started in, if any.
	Here models.Repo
	All  bool
	// Agents are those that are installed, for a new worker to choose from.
	Agents []string
}

// Pane is the Workers pane.
type Pane struct {
	ui.Env
	engine Engine
	scope  Scope
	size   ui.Size
	shown  bool

	snapshot *models.Snapshot // nil until the first one comes
	table    table
	detail   detail
	visit    visit
	watched  watched
	// zoomed gives the detail the whole pane.
	zoomed bool
	// dialog, if open, has the keys. drafts keeps what was typed into closed ones.
	dialog dialog
	drafts drafts
	bulk   bulk
}

// dialog is something that the pane asks, in place of its detail.
type dialog interface {
	keys() []ui.Key
	// field is where typing goes, if anywhere.
	field() *ui.Field
	resize(ui.Size)
	view(ui.Size) (title string, lines []string)
}

type drafts struct {
	spawns   []*spawnForm
	messages map[string]*messageForm
}

// done carries the result of an action back to Update.
type done func(*Pane) tea.Cmd

// New returns the pane.
func New(env ui.Env, engine Engine, scope Scope) *Pane {
	p := &Pane{Env: env, engine: engine, scope: scope}
	p.table.filter = ui.NewField("filter by name, state or task", false)
	p.drafts.messages = map[string]*messageForm{}
	return p
}

// Update implements ui.Pane.
func (p *Pane) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	_, p.detail.ticked = msg.(ui.Tick)
	switch msg := msg.(type) {
	case ui.Size:
		p.size = msg
		p.layOut()
	case ui.Shown:
		p.shown = bool(msg)
	case models.Snapshot:
		p.snapshot = &msg
		cmd = p.onSnapshot()
	case ui.Tick:
		if log, open := p.dialog.(*logView); open && p.shown {
			cmd = log.load()
		}
		if live, open := p.dialog.(interface{ tick() tea.Cmd }); open && p.shown {
			cmd = live.tick()
		}
		cmd = tea.Batch(cmd, p.markRead())
	case ui.Pressed:
		p.arrive()
	case ui.Act:
		cmd = p.act(msg)
	case done:
		cmd = msg(p)
	case tea.KeyPressMsg, tea.PasteMsg:
		if field := p.field(); field != nil {
			field.Update(msg)
		}
	case tea.MouseWheelMsg:
		p.wheel(msg)
		p.arrive()
	}
	return tea.Batch(cmd, p.settle())
}

// settle brings the rows and the detail in line with whatever has changed.
func (p *Pane) settle() tea.Cmd {
	if p.snapshot != nil {
		p.table.show(p.snapshot.Workers, p.scope)
	}
	if _, ok := p.table.current(); !ok {
		p.zoomed = false
	}
	if p.dialog != nil {
		p.dialog.resize(p.dialogBox().Inner())
	}
	return tea.Batch(p.follow(), p.watchFiles())
}

func (p *Pane) wheel(msg tea.MouseWheelMsg) {
	list, _ := p.boxes()
	switch n := ui.Wheel(msg); {
	case n == 0:
	case p.dialog != nil:
		if scrolled, ok := p.dialog.(interface{ By(lines int) }); ok {
			scrolled.By(n)
		}
	case msg.X < list.Width && msg.Y <= list.Height:
		p.table.move(n / max(n, -n))
	default:
		p.detail.scroll.By(n)
	}
}

func (p *Pane) field() *ui.Field {
	switch {
	case p.dialog != nil:
		return p.dialog.field()
	case p.table.filtering:
		return p.table.filter
	default:
		return nil
	}
}

// Typing implements ui.Pane.
func (p *Pane) Typing() bool { return p.field() != nil }

// request returns the oldest request of a worker.
func (p *Pane) request(w models.Worker) (models.Request, bool) {
	for _, r := range p.snapshot.Requests {
		if r.WorkerID == w.ID {
			return r, true
		}
	}
	return models.Request{}, false
}
