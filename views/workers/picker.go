package workers

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// picker chooses the issue for a spawnForm.
type picker struct {
	form        *spawnForm
	filter      *ui.Field
	all, shown  []models.Issue
	loaded      bool
	err         error
	cursor, top int
}

func (f *spawnForm) pickIssue() tea.Cmd {
	p, dir := f.pane, f.dir.Value()
	k := &picker{form: f, filter: ui.NewField("filter by key, title or label", false)}
	p.dialog = k
	return func() tea.Msg {
		all, err := p.engine.Issues(p.Ctx, dir)
		return done(func(*Pane) tea.Cmd {
			rank := func(i models.Issue) int {
				if i.Blocked || !i.Planned {
					return 100
				}
				return cmp.Or(i.Priority, 99)
			}
			k.all, k.err, k.loaded = slices.SortedStableFunc(slices.Values(all), func(a, b models.Issue) int { return rank(a) - rank(b) }), err, true
			return nil
		})
	}
}

func (k *picker) keys() []ui.Key {
	choose := func(issue *models.Issue) { k.form.issue, k.form.problem, k.form.pane.dialog = issue, "", k.form }
	return []ui.Key{
		ui.Do(action.Submit, "choose", func() { choose(new(k.shown[k.cursor])) }).Unless(len(k.shown) == 0, "There is no issue to choose."),
		ui.Do(action.Cancel, "no issue", func() { choose(nil) }),
		ui.Do(action.NextItem, "next", func() { k.By(1) }),
		ui.Do(action.PreviousItem, "previous", func() { k.By(-1) }).HelpOnly(),
	}
}

// By moves the cursor.
func (k *picker) By(n int) { k.cursor = max(0, min(k.cursor+n, len(k.shown)-1)) }

func (k *picker) field() *ui.Field { return k.filter }

func (k *picker) resize(size ui.Size) {
	k.filter.Resize(min(size.Width, 60), 1)
	k.shown = slices.DeleteFunc(slices.Clone(k.all), func(i models.Issue) bool {
		return !matches(k.filter, i.Key+" "+i.Title+" "+strings.Join(i.Labels, " "))
	})
	k.By(0)
}

func (k *picker) view(size ui.Size) (string, []string) {
	t, lines := k.form.pane.Theme, k.filter.View(k.form.pane.Theme)
	switch size.Height--; {
	case !k.loaded:
		lines = append(lines, t.Empty(size, "Reading the issues…", "")...)
	case k.err != nil:
		lines = append(lines, ui.Prose(t.Bad, k.err.Error(), size.Width)...)
	case len(k.all) == 0:
		lines = append(lines, t.Empty(size, "No open issues.", "Write one under issues/, or set issues.provider. `jig docs issues` says how.")...)
	}
	from, to := ui.Window(k.top, k.cursor, len(k.shown), size.Height)
	k.top = from
	for i, issue := range k.shown[from:to] {
		mark, row := "  ", t.Plain
		if from+i == k.cursor {
			mark, row = t.Accent.Paint("▶ "), t.Selected
		}
		text := mark + t.Accent.Paint(ui.Clean(issue.Key)) + " " + ui.Clean(issue.Title)
		lines = append(lines, row.Paint(ui.Spread(text, t.Dim.Paint(k.remark(issue)), size.Width)))
	}
	return "Issues", lines
}

func (k *picker) remark(issue models.Issue) string {
	p := k.form.pane
	switch {
	case p.snapshot != nil && slices.ContainsFunc(p.snapshot.Workers, func(w models.Worker) bool { return w.Issue == issue.Key }):
		return "has a worker"
	case issue.Blocked:
		return "blocked"
	case !issue.Planned:
		return "not planned"
	default:
		return ""
	}
}
