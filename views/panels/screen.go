package panels

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

const (
	// leastRows is the height that each view must get for all to be stacked.
	leastRows = 6
	// tailEvery bounds how often a busy job redraws the screen.
	tailEvery = 100 * time.Millisecond
)

// screen is an open panel.
type screen struct {
	models.Panel
	pane *Pane
	// ctx ends the views' calls when the screen is left.
	ctx  context.Context
	stop func()

	// pages ends with the one on show. The first holds the panel's own views, and
	// those over it a row, a result, a job or the tool list.
	pages []*page
	// field, if set, takes the filter, or else the arguments of the tool asking.
	field  *ui.Field
	asking string
	// acting holds the labels of the actions under way, and last is the latest result.
	acting []string
	last   *view
}

type page struct {
	views []*view
	focus int
}

func newScreen(p *Pane, panel models.Panel) *screen {
	s := &screen{Panel: panel, pane: p}
	s.ctx, s.stop = context.WithCancel(p.Ctx)
	var views []*view
	for _, v := range panel.Views {
		views = append(views, newView(v))
	}
	if views == nil {
		views = s.toolViews()
	}
	s.push(views...)
	return s
}

func (s *screen) push(views ...*view) { s.pages = append(s.pages, &page{views: views}) }
func (s *screen) page() *page         { return s.pages[len(s.pages)-1] }
func (s *screen) current() *view      { return s.page().views[s.page().focus] }
func (s *screen) jobs() []models.Job  { return s.pane.listing(s.PanelPlace).Jobs }

func (s *screen) call(v *view) models.ToolCall {
	return models.ToolCall{PanelPlace: s.PanelPlace, Tool: v.Tool, Args: v.Args}
}

// visible returns all the page's views if they fit, or else the one in focus.
func (s *screen) visible() []*view {
	views := slices.DeleteFunc(slices.Clone(s.page().views), s.hidden)
	if len(views)*leastRows > s.pane.size.Height {
		return []*view{s.current()}
	}
	return views
}

// hidden is true of a list of jobs that has none.
func (s *screen) hidden(v *view) bool {
	return v.Kind == jobsView && s.jobs() == nil && v != s.current()
}

// load starts whatever the views in sight are due.
func (s *screen) load() tea.Cmd {
	var cmds []tea.Cmd
	for _, v := range s.visible() {
		// The slack is for ticks, which come only once a second.
		due := v.loadedAt.IsZero() || v.Refresh > 0 && s.pane.Now().Sub(v.loadedAt) >= v.Refresh-time.Second/2
		switch {
		case v.Kind == jobsView:
			v.table.set(jobRows(s.jobs(), s.pane.Now()))
		case v.loading:
		case v.Kind == models.LogView:
			cmds = append(cmds, s.follow(v))
		case v.Tool != "" && due:
			cmds = append(cmds, s.fetch(v))
		}
	}
	return tea.Batch(cmds...)
}

func (s *screen) fetch(v *view) tea.Cmd {
	v.loading, v.stale = true, false
	call, declared := s.call(v), v.PanelView
	return func() tea.Msg {
		var rows rows
		var text string
		result, err := s.pane.engine.Call(s.ctx, call)
		if err == nil && declared.Kind == models.TableView {
			rows, err = rowsOf(result, declared)
		} else if err == nil {
			text = textOf(result, declared.Kind == resultView)
		}
		return done(func() tea.Cmd {
			if v.loading, v.loadedAt, v.err = false, s.pane.Now(), err; err == nil {
				v.table.set(rows)
				v.text.set(text)
			}
			if v.stale {
				v.reload()
			}
			return nil
		})
	}
}

// follow takes a log view's next step: it finds or starts its job, or waits for output.
func (s *screen) follow(v *view) tea.Cmd {
	call, engine := s.call(v), s.pane.engine
	if v.log.job == "" && !v.stale {
		// Coming back to a panel does not run its job again.
		for _, job := range s.jobs() {
			if job.Call == call.Digest() {
				v.log.job = job.ID
			}
		}
	}
	if v.err != nil || v.log.exit != nil {
		return nil
	}
	v.loading, v.stale = true, false
	job, after := v.log.job, v.log.after
	return func() tea.Msg {
		var events []models.JobEvent
		var err error
		if job == "" {
			job, err = engine.StartJob(s.pane.Ctx, call)
		} else {
			events, err = engine.TailJob(s.ctx, job, after)
		}
		return done(func() tea.Cmd {
			v.log.job, v.err = job, err
			v.log.add(events)
			return s.pane.After(tailEvery, done(func() tea.Cmd {
				if v.loading = false; v.stale {
					v.reload()
				}
				return nil
			}))
		})
	}
}

func (s *screen) draw() []string {
	t, size, views := s.pane.Theme, s.pane.size, s.visible()
	var prompt []string
	if s.field != nil {
		label := "Filter"
		if s.asking != "" {
			label = "Arguments for " + ui.Clean(s.asking)
		}
		s.field.Resize(size.Width-2, 1)
		prompt = ui.Hang(" ", append([]string{t.Bold.Paint(label)}, s.field.View(t)...))
	}
	boxes, wants := make([]ui.Box, len(views)), make([]int, len(views))
	for i, v := range views {
		boxes[i] = ui.Box{Size: size, Bare: size.Narrow(), Title: s.title(v, i == 0, len(views) > 1), Corner: s.corner(v)}
		inner := boxes[i].Inner()
		wants[i] = size.Height - inner.Height + v.wants(t, inner)
	}
	var lines []string
	for i, height := range share(size.Height-len(prompt), wants) {
		boxes[i].Height = height
		lines = append(lines, t.Draw(boxes[i], views[i].draw(s.pane.Env, boxes[i].Inner(), views[i] == s.current()))...)
	}
	return append(lines, prompt...)
}

// share divides a height. A view that needs less than its part leaves the rest
// to the others, and what nobody needs goes to the last.
func share(height int, wants []int) []int {
	got := make([]int, len(wants))
	for growing := true; growing; {
		growing = false
		for i := range got {
			if height > 0 && got[i] < wants[i] {
				got[i], height, growing = got[i]+1, height-1, true
			}
		}
	}
	got[len(got)-1] += max(height, 0)
	return got
}

func (s *screen) title(v *view, first, stacked bool) string {
	t, page := s.pane.Theme, s.page()
	title := ui.Clean(v.Title)
	switch {
	case first && title == "":
		title = ui.Clean(s.Title)
	case first:
		title = ui.Clean(s.Title) + " · " + title
	case title == "":
		title = ui.Clean(v.Tool)
	}
	switch {
	case stacked && v == s.current():
		return t.Title.Paint("[" + title + "]")
	case stacked:
		return t.Dim.Paint(title)
	case len(page.views) > 1 && !s.hidden(page.views[1]):
		title = fmt.Sprintf("%d/%d %s", page.focus+1, len(page.views), title)
	}
	return t.Title.Paint(title)
}

func (s *screen) corner(v *view) string {
	t := s.pane.Theme
	if len(s.acting) > 0 && v == s.current() {
		return t.Info.Paint(ui.Clean(s.acting[0]) + "…")
	}
	return v.status(t, s.pane.Now(), s.pane.size.Narrow())
}
