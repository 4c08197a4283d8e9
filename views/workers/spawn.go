package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// spawnForm asks for a new worker. A task is enough: the rest has defaults.
type spawnForm struct {
	pane                         *Pane
	task, name, base, dir, agent *ui.Field
	labels                       []string
	fields                       []*ui.Field
	focus                        int
	issue                        *models.Issue
	// began is set while the worker is being started.
	began   time.Time
	problem string
}

func (p *Pane) openSpawn() {
	if len(p.drafts.spawns) == 0 {
		form := &spawnForm{
			pane: p, task: ui.NewField("", true), name: ui.NewField("", false),
			base: ui.NewField("the default branch", false), dir: ui.NewField("the path of a git repository", false),
		}
		form.agent = ui.NewField(strings.Join(p.scope.Agents, ", "), false)
		form.fields, form.labels = []*ui.Field{form.task, form.name, form.base}, []string{"Task", "Name and branch", "Start from"}
		if w, _ := p.table.current(); p.scope.All {
			form.dir.Set(cmp.Or(p.scope.Here.Checkout, w.Repo.Checkout))
			form.fields, form.labels = append(form.fields, form.dir), append(form.labels, "Repository")
		}
		if len(p.scope.Agents) > 1 {
			form.fields, form.labels = append(form.fields, form.agent), append(form.labels, "Agent, if not the default")
		}
		form.moveFocus(0)
		p.drafts.spawns = append(p.drafts.spawns, form)
	}
	p.dialog = p.drafts.spawns[0]
}

func (f *spawnForm) discard() {
	f.pane.drafts.spawns = slices.DeleteFunc(f.pane.drafts.spawns, func(other *spawnForm) bool { return other == f })
}

func (f *spawnForm) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.fields)) % len(f.fields)
	for i, field := range f.fields {
		field.Focus(i == f.focus)
	}
}

func (f *spawnForm) blank() bool { return f.task.Value()+f.name.Value() == "" && f.issue == nil }

func (f *spawnForm) keys() []ui.Key {
	leave := func() {
		if f.pane.dialog = nil; f.blank() {
			f.discard()
		}
	}
	if !f.began.IsZero() {
		return []ui.Key{ui.Do(action.Back, "go on in the background", leave)}
	}
	return []ui.Key{
		ui.Bind(action.Submit, "start", f.submit),
		ui.Do(action.Cancel, "close", leave),
		ui.Bind(action.PickIssue, "issue", f.pickIssue),
		ui.Do(action.NextField, "next field", func() { f.moveFocus(1) }),
		ui.Do(action.Discard, "discard", func() {
			f.discard()
			leave()
		}).Unless(f.task.Value() == "" && f.problem == "" && f.issue == nil, "There is nothing to discard."),
		ui.Do(action.PreviousField, "previous field", func() { f.moveFocus(-1) }).HelpOnly(),
		ui.Do(action.Newline, "new line", func() { f.task.Update(tea.PasteMsg{Content: "\n"}) }).Unless(f.focus != 0, "Only the task can have several lines."),
	}
}

func (f *spawnForm) field() *ui.Field {
	if !f.began.IsZero() {
		return nil
	}
	return f.fields[f.focus]
}

func (f *spawnForm) submit() tea.Cmd {
	if f.blank() {
		return ui.Send(ui.Notice{Text: "Type a task, or at least a name."})
	}
	p := f.pane
	spawn := models.Spawn{Task: f.task.Value(), Name: cmp.Or(f.name.Value(), f.suggestName()), Base: f.base.Value(), Dir: f.dir.Value(), Issue: f.issue}
	spawn.Agent = strings.TrimSpace(f.agent.Value())
	f.began, f.problem = p.Now(), ""
	f.discard()
	return func() tea.Msg {
		w, err := p.engine.Spawn(context.WithoutCancel(p.Ctx), spawn) // quitting must not lose the task
		return done(func(*Pane) tea.Cmd { return f.finish(w, err) })
	}
}

// finish keeps all that was typed if the worker did not start.
func (f *spawnForm) finish(w models.Worker, err error) tea.Cmd {
	p, open := f.pane, f.pane.dialog == dialog(f)
	f.began = time.Time{}
	if err == nil {
		if open {
			p.dialog, p.table.wanted = nil, w.ID
		}
		return ui.Send(ui.Notice{Text: "Started " + w.Name + " from " + w.Base + "."})
	}
	p.drafts.spawns = append(p.drafts.spawns, f)
	var untrusted *models.UntrustedError
	switch f.problem = err.Error(); {
	case open && errors.As(err, &untrusted):
		p.confirmTrust(untrusted, f)
	case !open || !p.shown:
		return ui.Send(ui.Outcome("", err))
	}
	return nil
}

func (f *spawnForm) resize(size ui.Size) {
	if f.blank() {
		f.name.Hint = "taken from the task"
	} else if f.began.IsZero() {
		f.name.Hint = f.suggestName()
	}
	if f.task.Hint = "What should the agent do?"; f.issue != nil {
		f.task.Hint = "Anything to add to the issue?"
	}
	width := min(size.Width, 100)
	for _, field := range f.fields {
		field.Resize(width, 1)
	}
	f.task.Resize(width, min(8, size.Height-2*len(f.fields)-len(f.status(width))-1))
}

// suggestName takes the task's first telling words, and avoids names in use.
func (f *spawnForm) suggestName() string {
	first := models.SuggestName("", f.task.Value())
	if f.issue != nil {
		first = models.SuggestName(f.issue.Key, f.issue.Title)
	}
	name := first
	for n := 2; f.pane.snapshot != nil && slices.ContainsFunc(f.pane.snapshot.Workers, func(w models.Worker) bool { return w.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", first, n)
	}
	return name
}

func (f *spawnForm) status(width int) []string {
	t := f.pane.Theme
	switch {
	case !f.began.IsZero():
		return ui.Prose(t.Info, "◌ Making the worktree and starting the agent… "+ui.Age(f.pane.Now().Sub(f.began)), width)
	case f.problem != "":
		return ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, f.problem, width-2))
	case f.issue != nil:
		return []string{ui.Cut(t.Accent.Paint(ui.Clean(f.issue.Key))+" "+ui.Clean(f.issue.Title), width)}
	default:
		return nil
	}
}

func (f *spawnForm) view(size ui.Size) (string, []string) {
	t := f.pane.Theme
	var lines []string
	for i, field := range f.fields {
		label := t.Dim
		if i == f.focus {
			label = t.Bold
		}
		lines = append(lines, label.Paint(f.labels[i]))
		lines = append(lines, field.View(t)...)
	}
	return "New worker", ui.Paragraphs(f.status(min(size.Width, 100)), lines)
}
