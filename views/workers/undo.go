package workers

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// mostChanges is how many files an undo lists above its diff.
const mostChanges = 200

// undoDialog shows what returning a worker to a checkpoint would change.
type undoDialog struct {
	ui.Scroll
	pane   *Pane
	worker models.Worker
	// all has the newest first, and at is the place of the one that is shown.
	all []models.Checkpoint
	at  int
	// plan is nil while it is being worked out, or if that failed with err.
	plan    *models.Undo
	err     error
	asked   int
	drawnAt ui.Size
}

func (p *Pane) openUndo(w models.Worker) tea.Cmd {
	d := &undoDialog{pane: p, worker: w}
	p.dialog = d
	return d.load("")
}

// load previews the checkpoint with this id, or with none, the start of the last turn.
func (d *undoDialog) load(id string) tea.Cmd {
	d.asked++
	d.plan, d.err, d.drawnAt = nil, nil, ui.Size{}
	p, w, all, asked := d.pane, d.worker, d.all, d.asked
	return func() tea.Msg {
		if all == nil {
			all, _ = p.engine.Checkpoints(w) // the preview reports the same fault
		}
		plan, err := p.engine.PreviewUndo(p.Ctx, w, id)
		return done(func(*Pane) tea.Cmd {
			if asked != d.asked {
				return nil
			}
			d.all, d.err, d.drawnAt = all, err, ui.Size{}
			if err == nil {
				d.plan, d.at = &plan, max(0, slices.IndexFunc(all, func(c models.Checkpoint) bool { return c.ID == plan.To.ID }))
			}
			d.Reset()
			return nil
		})
	}
}

func (d *undoDialog) step(by int) tea.Cmd {
	d.at += by
	return d.load(d.all[d.at].ID)
}

func (d *undoDialog) keys() []ui.Key {
	return append([]ui.Key{
		ui.Bind(action.Yes, "undo", d.undo).Unless(d.plan == nil, "Nothing is shown to go back to.").
			Unless(d.plan != nil && d.plan.Nothing(), "This checkpoint would change nothing."),
		ui.Bind(action.Older, "older", func() tea.Cmd { return d.step(1) }).Unless(d.at >= len(d.all)-1, "There is no older checkpoint."),
		ui.Bind(action.Newer, "newer", func() tea.Cmd { return d.step(-1) }).Unless(d.at == 0, "There is no newer checkpoint."),
		ui.Do(action.Back, "cancel", func() { d.pane.dialog = nil }).Or(action.No),
	}, d.Keys()...)
}

func (d *undoDialog) undo() tea.Cmd {
	p, w, to := d.pane, d.worker, d.plan.To
	p.dialog = nil
	return act("Undoing", fmt.Sprintf("Returned %s to %s. What it had is the newest checkpoint.", w.Name, to.ID), func() error {
		_, err := p.engine.Undo(context.WithoutCancel(p.Ctx), w, to.ID)
		return err
	})
}

func (d *undoDialog) field() *ui.Field { return nil }

func (d *undoDialog) resize(size ui.Size) {
	if size != d.drawnAt {
		d.drawnAt = size
		d.Set(d.lines(d.pane.Theme, size.Width), size.Height)
	}
}

func (d *undoDialog) lines(t *ui.Theme, width int) []string {
	switch {
	case d.err != nil:
		return ui.Prose(t.Bad, d.err.Error(), width)
	case d.plan == nil:
		return ui.Prose(t.Dim, "Working out what would change…", width)
	}
	to, preview := d.plan.To, d.plan.Preview
	heading := ui.Prose(t.Plain, fmt.Sprintf("Back to %s, %s ago (%d of %d)", to.Cause, ui.Age(d.pane.Clock.Now().Sub(to.Time)), d.at+1, len(d.all)), width)
	if d.plan.Nothing() {
		return ui.Paragraphs(heading, ui.Prose(t.Dim, d.pane.Hint("Nothing would change. %s shows an older checkpoint.", action.Older), width))
	}
	var commits, changes []string
	if len(preview.Commits) > 0 {
		commits = append(ui.Prose(t.Plain, "Commits that leave the branch:", width), t.Commits(preview.Commits, width)...)
	}
	for _, change := range d.plan.Changes[:min(len(d.plan.Changes), mostChanges)] {
		colour := map[string]ui.Ink{"restore": t.Good, "revert": t.Warn, "remove": t.Bad}[change.Verb]
		changes = append(changes, ui.Hang(colour.Paint(ui.Fit(change.Verb, 8)), t.Code(t.Plain, change.Path, width-8))...)
	}
	if more := len(d.plan.Changes) - mostChanges; more > 0 {
		changes = append(changes, t.Dim.Paint("and "+ui.Count(more, "other file")))
	}
	if commits == nil && changes == nil {
		changes = ui.Prose(t.Dim, "No file changes; only the index, HEAD or a stopped operation does.", width)
	}
	return ui.Paragraphs(heading, t.Warnings(preview.Warnings, width), commits, changes, t.Diff(preview.Diff, width))
}

func (d *undoDialog) view(ui.Size) (string, []string) {
	return "Undo in " + d.worker.Name + "?", d.View(d.pane.Theme)
}
