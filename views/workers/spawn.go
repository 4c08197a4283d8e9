package workers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// spawnForm asks for a new worker. A task is enough: the rest has defaults.
type spawnForm struct {
	pane                  *Pane
	task, name, base, dir *ui.Field
	fields                []*ui.Field
	focus                 int
	// began is set while the worker is being started.
	began   time.Time
	problem string
}

func (p *Pane) openSpawn() {
	form := p.drafts.spawn
	if form == nil {
		form = &spawnForm{
			pane: p, task: ui.NewField("What should the agent do?", true), name: ui.NewField("", false),
			base: ui.NewField("the default branch", false), dir: ui.NewField("the path of a git repository", false),
		}
		form.fields = []*ui.Field{form.task, form.name, form.base}
		if w, _ := p.table.current(); p.scope.All {
			form.dir.Set(cmp.Or(p.scope.Here.Checkout, w.Repo.Checkout))
			form.fields = append(form.fields, form.dir)
		}
		form.moveFocus(0)
	}
	p.dialog, p.drafts.spawn = form, form
}

func (f *spawnForm) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.fields)) % len(f.fields)
	for i, field := range f.fields {
		field.Focus(i == f.focus)
	}
}

func (f *spawnForm) keys() []ui.Key {
	leave := func() { f.pane.dialog = nil }
	if !f.began.IsZero() {
		return []ui.Key{ui.Do("esc", "go on in the background", leave)}
	}
	return []ui.Key{
		ui.Bind("enter", "start", f.submit).Unless(f.task.Value()+f.name.Value() == "", "Type a task, or at least a name."),
		ui.Do("esc", "close", leave),
		ui.Do("tab", "next field", func() { f.moveFocus(1) }),
		ui.Do("shift+tab", "previous field", func() { f.moveFocus(-1) }).HelpOnly(),
		ui.Do("ctrl+j", "new line", func() { f.task.Update(tea.PasteMsg{Content: "\n"}) }).Unless(f.focus != 0, "Only the task can have several lines."),
	}
}

func (f *spawnForm) field() *ui.Field {
	if !f.began.IsZero() {
		return nil
	}
	return f.fields[f.focus]
}

func (f *spawnForm) submit() tea.Cmd {
	p := f.pane
	spawn := models.Spawn{Task: f.task.Value(), Name: cmp.Or(f.name.Value(), f.name.Hint), Base: f.base.Value(), Dir: f.dir.Value()}
	f.began, f.problem, p.drafts.spawn = p.Now(), "", nil
	return func() tea.Msg {
		w, err := p.engine.Spawn(p.Ctx, spawn)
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
	p.drafts.spawn = cmp.Or(p.drafts.spawn, f)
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
	if f.began.IsZero() {
		f.name.Hint = f.suggestName()
	}
	width := min(size.Width, 100)
	for _, field := range f.fields {
		field.Resize(width, 1)
	}
	f.task.Resize(width, min(8, size.Height-2*len(f.fields)-len(f.status(width))))
}

// suggestName takes the task's first telling words, and avoids names in use.
func (f *spawnForm) suggestName() string {
	task := f.task.Value()
	words := strings.FieldsFunc(strings.ToLower(task[:min(len(task), 200)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains(strings.Fields("a an the to of in on for and please"), word)
	})
	stem := []rune(cmp.Or(strings.Join(words[:min(len(words), 3)], "-"), "worker"))
	first := strings.TrimRight(string(stem[:min(len(stem), 30)]), "-")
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
		lines = append(lines, label.Paint([]string{"Task", "Name and branch", "Start from", "Repository"}[i]))
		lines = append(lines, field.View(t)...)
	}
	return "New worker", ui.Paragraphs(f.status(min(size.Width, 100)), lines)
}
