package panels

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// The kinds of view that the pane makes for itself.
const (
	toolsView  models.ViewKind = "tools"
	jobsView   models.ViewKind = "jobs"
	resultView models.ViewKind = "result"
)

// body is what a view holds.
type body interface {
	// height is how many lines it could fill.
	height(t *ui.Theme, width int) int
	draw(t *ui.Theme, size ui.Size, focused bool) []string
	// move goes down by n lines, or up if n is negative.
	move(n int)
	// setWords keeps what holds all the words, which are in lower case.
	setWords(words []string)
}

// view is one box of a screen. Its kind says which of table, text and log is its body.
type view struct {
	models.PanelView
	body
	table table
	text  text
	log   log

	filter string
	// page is how many lines were last drawn.
	page int
	// stale asks for a new call or job, even if one is under way or at hand.
	loading, stale bool
	loadedAt       time.Time
	err            error
}

func newView(declared models.PanelView) *view {
	v := &view{PanelView: declared}
	switch v.Kind {
	case models.LogView:
		v.body = &v.log
	case models.TextView, resultView:
		v.body, v.text.verbatim = &v.text, v.Kind == resultView
		v.text.set(declared.Text)
	default:
		v.body = &v.table
	}
	return v
}

func newResult(title, text string) *view {
	return newView(models.PanelView{Kind: resultView, Title: title, Text: text})
}

func (s *screen) toolViews() []*view {
	if s.Tools == nil {
		return []*view{newResult("", "This panel has no tools or views. `jig docs panels` says how to add them.")}
	}
	list := rows{columns: []string{"tool", "does"}}
	for _, tool := range s.Tools {
		does := tool.Command
		if tool.Description != "" {
			does = tool.Description
		}
		list.add(tool.Name, nil, tool.Name, does)
	}
	tools := newView(models.PanelView{Kind: toolsView, Title: "tools"})
	tools.table.set(list)
	return []*view{tools, newView(models.PanelView{Kind: jobsView, Title: "jobs"})}
}

func jobRows(jobs []models.Job, now time.Time) rows {
	list := rows{columns: []string{"tool", "state", "age", "job"}}
	for _, job := range slices.Backward(jobs) {
		state := "running"
		if job.Code != nil {
			state = fmt.Sprint("exit ", *job.Code)
		}
		list.add(job.ID, nil, job.Tool, state, ui.Age(now.Sub(job.Started)), job.ID)
	}
	return list
}

// reload has the view's tool run again, once the call under way has ended.
func (v *view) reload() {
	if v.stale = true; v.loading {
		return
	}
	if v.loadedAt = (time.Time{}); v.Kind == models.LogView {
		v.err, v.log = nil, log{words: v.log.words}
	}
}

func (v *view) setFilter(filter string) {
	v.filter = filter
	v.setWords(strings.Fields(strings.ToLower(filter)))
}

func matches(text string, words []string) bool {
	if len(words) > 0 {
		text = strings.ToLower(text)
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (v *view) moveKeys() []ui.Key {
	const far = 1 << 30
	key := func(id action.ID, help string, by int) ui.Key {
		return ui.Do(id, help, func() { v.move(by) }).HelpOnly()
	}
	return []ui.Key{
		key(action.Down, "go down", 1), key(action.Up, "go up", -1),
		key(action.PageDown, "go down a page", max(v.page-1, 1)), key(action.PageUp, "go up a page", -max(v.page-1, 1)),
		key(action.Top, "go to the top", -far), key(action.End, "go to the end", far),
	}
}

func (v *view) trouble(t *ui.Theme, width int) []string {
	if v.err == nil {
		return nil
	}
	return ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, v.err.Error(), width-2))
}

func (v *view) wants(t *ui.Theme, size ui.Size) int {
	return len(v.trouble(t, size.Width)) + max(v.height(t, size.Width), 2)
}

// draw shows an error above what the last good call gave.
func (v *view) draw(env ui.Env, size ui.Size, focused bool) []string {
	t := env.Theme
	trouble, empty := v.trouble(t, size.Width), v.height(t, size.Width) == 0
	room := size.Height
	if !empty {
		room = max(size.Height-v.height(t, size.Width), size.Height/2)
	}
	// The end is where a program says what went wrong.
	if len(trouble) > room && room > 2 {
		trouble = slices.Concat(trouble[:1], []string{t.Dim.Paint("  …")}, trouble[len(trouble)-room+2:])
	}
	size.Height -= len(trouble)
	v.page = size.Height
	switch {
	case !empty && size.Height > 0:
		return append(trouble, v.body.draw(t, size, focused)...)
	case trouble != nil:
		return trouble
	case v.filter != "":
		return ui.Prose(t.Dim, env.Hint("Nothing matches. %s clears the filter.", action.Back), size.Width)
	case v.loading && v.log.exit == nil:
		return ui.Prose(t.Dim, "Running "+v.Tool+"…", size.Width)
	}
	return ui.Prose(t.Dim, "Nothing to show.", size.Width)
}

func (v *view) status(t *ui.Theme, now time.Time, narrow bool) string {
	var parts []string
	if v.filter != "" {
		parts = append(parts, t.Info.Paint("/"+ui.Cut(ui.Clean(v.filter), 16)))
	}
	if count := v.table.count(); count != "" && v.Kind == models.TableView {
		parts = append(parts, t.Dim.Paint(count))
	}
	switch exit := v.log.exit; {
	case exit != nil && *exit.Code == 0:
		parts = append(parts, t.Good.Paint("✓ exit 0"))
	case exit != nil:
		parts = append(parts, t.Bad.Paint(fmt.Sprint("✗ exit ", *exit.Code)))
	case v.log.job != "" && v.err == nil:
		parts = append(parts, t.Good.Paint("● job "+ui.Clean(v.log.job)))
	case v.loading:
		parts = append(parts, t.Dim.Paint("running…"))
	case !v.loadedAt.IsZero() && !narrow:
		parts = append(parts, t.Dim.Paint(ui.Age(now.Sub(v.loadedAt))+" ago"))
	}
	return strings.Join(parts, t.Dim.Paint(" · "))
}
