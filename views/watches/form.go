package watches

import (
	"encoding/json"
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// form asks for a new watch: first its kind, then that kind's fields.
type form struct {
	pane  *Pane
	kinds []models.WatchKind
	kind  int
	// fields is nil while the kind is being chosen. The kind's own come first.
	fields                 []*ui.Field
	labels                 []string
	title, worker, timeout *ui.Field
	focus, top             int
	busy                   bool
	problem                string
}

func (p *Pane) openForm() {
	if p.adding = true; p.form == nil {
		p.form = &form{pane: p, kinds: p.engine.Describe()}
	}
}

func (f *form) choose() {
	f.labels = nil
	for _, param := range f.kinds[f.kind].Params {
		f.fields = append(f.fields, ui.NewField(param.Help, false))
		f.labels = append(f.labels, param.Label)
	}
	f.title, f.worker, f.timeout = ui.NewField("what to call it, if you like", false), ui.NewField("you, or a worker's name", false), ui.NewField("1h", false)
	f.fields, f.labels = append(f.fields, f.title, f.worker, f.timeout), append(f.labels, "Title", "Tell", "Give up after")
	f.focus = 0
	f.moveFocus(0)
}

func (f *form) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.fields)) % len(f.fields)
	for i, field := range f.fields {
		field.Focus(i == f.focus)
	}
}

func (f *form) field() *ui.Field {
	if f.fields == nil {
		return nil
	}
	return f.fields[f.focus]
}

func (f *form) keys() []ui.Key {
	leave := func() { f.pane.adding = false }
	if f.fields == nil {
		return []ui.Key{
			ui.Do(action.Open, "choose", f.choose), ui.Do(action.Back, "close", leave),
			ui.Do(action.Down, "next kind", func() { f.kind = (f.kind + 1) % len(f.kinds) }).Or(action.NextView),
			ui.Do(action.Up, "previous kind", func() { f.kind = (f.kind + len(f.kinds) - 1) % len(f.kinds) }).Or(action.PreviousView).HelpOnly(),
		}
	}
	return []ui.Key{
		ui.Bind(action.Submit, "start", f.submit).Unless(f.busy, "It is being started."), ui.Do(action.Cancel, "close", leave),
		ui.Do(action.NextField, "next field", func() { f.moveFocus(1) }).Or(action.NextItem),
		ui.Do(action.Discard, "another kind", func() { f.fields, f.problem = nil, "" }),
		ui.Do(action.PreviousField, "previous field", func() { f.moveFocus(-1) }).Or(action.PreviousItem).HelpOnly(),
	}
}

func (f *form) submit() tea.Cmd {
	p, kind, spec := f.pane, f.kinds[f.kind], map[string]string{}
	for i, param := range kind.Params {
		spec[param.Name] = f.fields[i].Value()
	}
	n := models.NewWatch{Kind: kind.Name, Title: f.title.Value(), Worker: f.worker.Value()}
	n.Spec, _ = json.Marshal(spec)
	if text := f.timeout.Value(); text != "" {
		timeout, err := ui.ParseMinutes(text)
		if n.TimeoutMinutes = timeout.Minutes(); err != nil {
			f.problem = "Give up after: " + err.Error()
			return nil
		}
	}
	f.busy, f.problem = true, ""
	return func() tea.Msg {
		id, err := p.engine.Add(p.Ctx, n)
		return done(func() tea.Cmd { return f.finish(id, err) })
	}
}

// finish keeps all that was typed if the watch did not start.
func (f *form) finish(id string, err error) tea.Cmd {
	p := f.pane
	if f.busy = false; err == nil {
		p.form, p.adding, p.wanted = nil, false, id
	} else if f.problem = err.Error(); p.adding && p.shown {
		return nil
	}
	return ui.Send(ui.Outcome("Started watch "+id+".", err))
}

func (f *form) resize(size ui.Size) {
	for _, field := range f.fields {
		field.Resize(min(size.Width, 100), 1)
	}
}

func (f *form) view(size ui.Size) (title string, lines []string) {
	t := f.pane.Theme
	if f.fields == nil {
		from, to := ui.Window(f.top, f.kind, len(f.kinds), size.Height)
		f.top = from
		for i := from; i < to; i++ {
			lines = append(lines, cursorRow(t, ui.Fit(f.kinds[i].Name, 8)+t.Dim.Paint(ui.Clean(f.kinds[i].Until)), i == f.kind, size.Width))
		}
		return "Watch until…", lines
	}
	if f.busy {
		lines = []string{t.Info.Paint("◌ Starting…")}
	} else if f.problem != "" {
		lines = ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, f.problem, min(size.Width, 100)-2))
	}
	from, to := ui.Window(f.top, f.focus, len(f.fields), (size.Height-len(lines))/2)
	f.top = from
	for i := from; i < to; i++ {
		label := map[bool]ui.Ink{true: t.Bold, false: t.Dim}[i == f.focus]
		lines = slices.Concat(lines, []string{label.Paint(f.labels[i])}, f.fields[i].View(t))
	}
	return "Until " + f.kinds[f.kind].Until, lines
}
