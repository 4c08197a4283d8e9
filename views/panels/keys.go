package panels

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// noticeLength is how much of an action's result is shown unasked.
const noticeLength = 160

// keys has the panel's own first, so they win over the letters below.
func (s *screen) keys() (keys []ui.Key) {
	v, page := s.current(), s.page()
	if s.field != nil {
		return s.fieldKeys(v)
	}
	for _, k := range v.Keys {
		keys = append(keys, ui.Key{Names: []string{k.Key}, Help: ui.Clean(k.Label), Run: func() tea.Cmd { return s.act(v, k) }}.
			Unless(slices.Contains(s.acting, k.Label), k.Label+" is still running."))
	}
	turn := func(by int) {
		if next := (page.focus + by) % len(page.views); !s.hidden(page.views[next]) {
			page.focus = next
		}
	}
	alone, back := len(page.views) < 2 || s.hidden(page.views[1]), "back"
	if v.filter != "" {
		back = "clear the filter"
	}
	return slices.Concat(keys, s.viewKeys(v), []ui.Key{
		ui.Do(action.NextView, "next view", func() { turn(1) }).Unless(alone, "There is no other view."),
		ui.Do(action.Filter, "filter", func() {
			s.field = ui.NewField("words to look for", false)
			s.field.Set(v.filter)
		}),
		ui.Do(action.Back, back, s.back),
		ui.Do(action.LastResult, "last result", func() { s.push(s.last) }).Unless(s.last == nil || v == s.last, "No action has given a result."),
		ui.Do(action.Tools, "tools", func() { s.push(s.toolViews()...) }).
			Unless(s.Tools == nil, "This panel has no tools.").Unless(s.Views == nil || len(s.pages) > 1, "Go back first."),
		ui.Bind(action.Reopen, "reopen", func() tea.Cmd { return s.pane.open(s.PanelPlace) }),
		ui.Do(action.PreviousView, "previous view", func() { turn(len(page.views) - 1) }).HelpOnly().Unless(alone, "There is no other view."),
	}, v.moveKeys())
}

func (s *screen) viewKeys(v *view) []ui.Key {
	chosen, found := v.table.chosen()
	enter := func(help string, do func()) ui.Key {
		return ui.Do(action.Open, help, do).Unless(!found, "There is no row.")
	}
	cancel := func(job string, over bool) ui.Key {
		return ui.Bind(action.EndJob, "end the job", func() tea.Cmd {
			return attempt(func() error { return s.pane.engine.CancelJob(s.pane.Ctx, job) })
		}).Unless(job == "" || over, "No job is running.")
	}
	refresh := ui.Do(action.Refresh, "refresh", v.reload).Unless(v.Tool == "", "This view has no tool.")
	switch v.Kind {
	case models.TableView:
		return []ui.Key{enter("details", func() { s.push(newResult(chosen.cells[0], indented(chosen.data))) }), refresh}
	case toolsView:
		return []ui.Key{enter("run", func() { s.field, s.asking = ui.NewField(`JSON, such as {"number": 7}; or nothing`, false), chosen.id })}
	case jobsView:
		over := !slices.ContainsFunc(s.jobs(), func(j models.Job) bool { return j.ID == chosen.id && j.Code == nil })
		return []ui.Key{enter("output", func() {
			log := newView(models.PanelView{Kind: models.LogView, Title: "job " + chosen.id})
			log.log.job = chosen.id
			s.push(log)
		}), cancel(chosen.id, over)}
	case models.LogView:
		over := v.log.exit != nil || v.err != nil
		return []ui.Key{
			cancel(v.log.job, over),
			ui.Do(action.Refresh, "run again", v.reload).Unless(v.Tool == "", "Run it from the tool list.").Unless(!over, "It is still running."),
		}
	case resultView:
		refresh.Help = "run again"
	}
	return []ui.Key{refresh}
}

func (s *screen) back() {
	switch v := s.current(); {
	case v.filter != "":
		v.setFilter("")
	case len(s.pages) > 1:
		s.pages = s.pages[:len(s.pages)-1]
	default:
		s.pane.leave()
	}
}

func (s *screen) fieldKeys(v *view) []ui.Key {
	if s.asking == "" {
		return []ui.Key{ui.Do(action.Submit, "keep", func() { s.field = nil }), ui.Do(action.Cancel, "clear", func() {
			s.field = nil
			v.setFilter("")
		})}
	}
	run := func(kind models.ViewKind) func() tea.Cmd {
		return func() tea.Cmd {
			args := json.RawMessage(cmp.Or(s.field.Value(), "{}"))
			if err := json.Unmarshal(args, new(json.RawMessage)); err != nil {
				return ui.Send(ui.Outcome("", fmt.Errorf(`that is not JSON (%w); write it like {"number": 7}`, err)))
			}
			s.show(models.PanelView{Kind: kind, Title: s.asking, Tool: s.asking, Args: args})
			s.field, s.asking = nil, ""
			return nil
		}
	}
	return []ui.Key{
		ui.Bind(action.Submit, "call", run(resultView)), ui.Bind(action.RunAsJob, "run as a job", run(models.LogView)),
		ui.Do(action.Cancel, "cancel", func() { s.field, s.asking = nil, "" }),
	}
}

func (s *screen) typed(msg tea.Msg) {
	if s.field.Update(msg); s.asking == "" {
		s.current().setFilter(s.field.Value())
	}
}

// show runs a tool anew, on a page of its own.
func (s *screen) show(declared models.PanelView) {
	v := newView(declared)
	v.reload()
	s.push(v)
}

// act runs a key's tool on the chosen row. Leaving the screen does not end it.
func (s *screen) act(v *view, k models.PanelKey) tea.Cmd {
	chosen, _ := v.table.chosen()
	args, err := fill(k.Args, chosen.data)
	if err != nil {
		return ui.Send(ui.Outcome("", errors.New(k.Label+": "+err.Error())))
	}
	if k.Job {
		s.show(models.PanelView{Kind: models.LogView, Title: k.Label, Tool: k.Run, Args: args})
		return nil
	}
	s.acting = append(s.acting, k.Label)
	return func() tea.Msg {
		result, err := s.pane.engine.Call(s.pane.Ctx, models.ToolCall{PanelPlace: s.PanelPlace, Tool: k.Run, Args: args})
		text := textOf(result, true)
		brief := cmp.Or(ui.Cut(ui.Clean(strings.Join(strings.Fields(head(text, 4*noticeLength)), " ")), noticeLength), "done")
		return done(func() tea.Cmd {
			s.acting = slices.DeleteFunc(s.acting, func(label string) bool { return label == k.Label })
			if v.Kind != models.LogView {
				v.reload()
			}
			if err != nil {
				text = err.Error()
			}
			s.last = newResult(k.Label, text)
			return ui.Send(ui.Outcome(k.Label+": "+brief, err))
		})
	}
}
