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

// picker chooses an issue, or a field's value, for a spawnForm.
type picker struct {
	form *spawnForm
	list
	filter      *ui.Field
	all, shown  []option
	loaded      bool
	err         error
	cursor, top int
}

// list is what a picker offers.
type list struct {
	title, filterHint string
	// empty and advice are shown if there are no options, and cancel is what closing the picker means.
	empty, advice, cancel string
	// current is the value that the cursor starts on.
	current string
	// load runs outside Update. choose gets nil if the picker is closed.
	load   func() ([]option, error)
	choose func(*option)
}

// option is one row of a picker. The filter also finds it by its tags.
type option struct {
	value, text, remark, tags string
	issue                     *models.Issue
}

func (f *spawnForm) openPicker(l list) tea.Cmd {
	k := &picker{form: f, list: l, filter: ui.NewField(cmp.Or(l.filterHint, "filter"), false)}
	f.pane.dialog = k
	return func() tea.Msg {
		all, err := l.load()
		return done(func(*Pane) tea.Cmd {
			k.all, k.err, k.loaded = all, err, true
			if k.filter.Value() == "" {
				k.cursor = max(0, slices.IndexFunc(all, func(o option) bool { return o.value == l.current }))
			}
			return nil
		})
	}
}

func (k *picker) keys() []ui.Key {
	choose := func(o *option) {
		k.choose(o)
		k.form.problem, k.form.pane.dialog = "", k.form
	}
	return []ui.Key{
		ui.Do(action.Submit, "choose", func() { choose(&k.shown[k.cursor]) }).Unless(len(k.shown) == 0, "There is nothing to choose."),
		ui.Do(action.Cancel, cmp.Or(k.cancel, "back"), func() { choose(nil) }),
		ui.Do(action.NextItem, "next", func() { k.By(1) }),
		ui.Do(action.PreviousItem, "previous", func() { k.By(-1) }).HelpOnly(),
	}
}

// By moves the cursor.
func (k *picker) By(n int) { k.cursor = max(0, min(k.cursor+n, len(k.shown)-1)) }

func (k *picker) field() *ui.Field { return k.filter }

func (k *picker) resize(size ui.Size) {
	k.filter.Resize(min(size.Width, 60), 1)
	k.shown = slices.DeleteFunc(slices.Clone(k.all), func(o option) bool { return !matches(k.filter, o.value+" "+o.text+" "+o.tags) })
	k.By(0)
}

func (k *picker) view(size ui.Size) (string, []string) {
	t, lines := k.form.pane.Theme, k.filter.View(k.form.pane.Theme)
	switch size.Height--; {
	case !k.loaded:
		lines = append(lines, t.Empty(size, "Reading the "+strings.ToLower(k.title)+"…", "")...)
	case k.err != nil:
		return k.title, append(lines, ui.Prose(t.Bad, k.err.Error(), size.Width)...)
	case len(k.all) == 0:
		lines = append(lines, t.Empty(size, k.empty, k.advice)...)
	}
	from, to := ui.Window(k.top, k.cursor, len(k.shown), size.Height)
	k.top = from
	for i, o := range k.shown[from:to] {
		mark, row := "  ", t.Plain
		if from+i == k.cursor {
			mark, row = t.Accent.Paint("▶ "), t.Selected
		}
		text := ui.Clean(o.text)
		if o.value != "" {
			text = t.Accent.Paint(ui.Clean(o.value)) + " " + text
		}
		lines = append(lines, row.Paint(ui.Spread(mark+text, t.Dim.Paint(o.remark), size.Width)))
	}
	return k.title, lines
}
