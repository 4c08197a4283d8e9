package workers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// mostLiveLines is how much of a check's output is kept while it runs.
const mostLiveLines = 8

// landRun shows a landing as it goes, and then how it went. It goes on out of sight.
type landRun struct {
	ui.Scroll
	pane    *Pane
	workers []models.Worker
	began   time.Time
	stop    context.CancelFunc
	// result is nil until the landing has ended.
	result  *models.LandResult
	err     error
	consent consent

	// mu guards what the landing reports. The pane draws it at each tick.
	mu                      sync.Mutex
	steps, warnings, output []string
}

func (p *Pane) startLanding(plan models.Landing) tea.Cmd {
	ctx, stop := context.WithCancel(p.Ctx)
	r := &landRun{pane: p, began: p.Now(), stop: stop}
	for _, c := range plan.Candidates {
		r.workers = append(r.workers, c.Worker)
	}
	for _, target := range plan.Targets() {
		r.warnings = append(r.warnings, target.Warnings...)
	}
	p.dialog, p.bulk.landing = r, r
	return func() tea.Msg {
		defer stop()
		result, err := p.engine.Landings.Land(ctx, plan, r.report)
		return done(func(*Pane) tea.Cmd { return r.end(result, err) })
	}
}

func (r *landRun) report(kind models.ReportKind, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch kind {
	case models.StepBegun:
		r.steps, r.output = append(r.steps, text), nil
	case models.StepWarning:
		r.warnings = append(r.warnings, text)
	case models.StepOutput:
		r.output = append(r.output[max(0, len(r.output)+1-mostLiveLines):], text)
	}
}

// end shows the outcome. Out of sight it is a notice, since a dialog would take keys that were meant for the list.
func (r *landRun) end(result models.LandResult, err error) tea.Cmd {
	p := r.pane
	if errors.Is(err, context.Canceled) {
		err = errors.New("the landing was stopped")
	}
	r.result, r.err, p.bulk.landing = &result, err, nil
	r.consent.unsettle(p.Now())
	r.Reset()
	var sentences []string
	failed := err != nil
	for _, o := range result.Outcomes {
		sentences = append(sentences, o.Sentence()+".")
		if o.Commit != "" {
			p.mark(o.ID, false)
		}
		failed = failed || o.Commit == ""
	}
	if err != nil {
		sentences = append(sentences, err.Error())
	}
	if p.dialog == r && p.shown {
		return nil
	}
	if others := r.siblings(); others != nil {
		sentences = append(sentences, "On the same task, and not landed: "+strings.Join(p.names(others), ", ")+".")
	}
	return ui.Send(ui.Notice{Text: strings.Join(sentences, "\n"), Bad: failed})
}

func (r *landRun) siblings() (all []models.Worker) {
	for _, o := range r.result.Outcomes {
		all = append(all, r.pane.where(func(w models.Worker) bool {
			return slices.ContainsFunc(o.Siblings, func(sibling models.Worker) bool { return sibling.ID == w.ID })
		})...)
	}
	return all
}

func (r *landRun) keys() []ui.Key {
	p := r.pane
	leave := func() { p.dialog = nil }
	if r.result == nil {
		return append([]ui.Key{ui.Do(action.Back, "let it go on", leave), ui.Do(action.No, "stop it", r.stop)}, r.Keys()...)
	}
	others := r.siblings()
	if others == nil {
		return append([]ui.Key{ui.Do(action.Back, "close", leave)}, r.Keys()...)
	}
	return append([]ui.Key{
		ui.Bind(action.Force, "remove "+p.several(others), r.consent.to(p, r, func() tea.Cmd {
			leave()
			return later(p.removal(others, true))
		})),
		ui.Do(action.Back, "keep", leave).Or(action.No),
	}, r.Keys()...)
}

func (r *landRun) field() *ui.Field { return nil }

func (r *landRun) resize(size ui.Size) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.pane.Theme
	var warnings []string
	for _, warning := range r.warnings {
		warnings = append(warnings, signed(t.Warn, "!", warning, size.Width)...)
	}
	if r.result != nil {
		r.Set(r.outcome(t, warnings, size.Width), size.Height)
		return
	}
	lines := ui.Paragraphs(warnings, r.progress(t, size.Width))
	r.Set(lines[max(0, len(lines)-size.Height):], size.Height)
}

func (r *landRun) progress(t *ui.Theme, width int) (lines []string) {
	if len(r.steps) == 0 {
		return signed(t.Plain, "●", "starting…", width)
	}
	last := len(r.steps) - 1
	for _, step := range r.steps[:last] {
		lines = append(lines, signed(t.Dim, "·", step, width)...)
	}
	lines = append(lines, signed(t.Plain, "●", r.steps[last]+"…", width)...)
	for _, line := range r.output {
		lines = append(lines, "  "+t.Dim.Paint(ui.Cut(ui.Clean(line), width-2)))
	}
	return lines
}

func (r *landRun) outcome(t *ui.Theme, warnings []string, width int) []string {
	var summary, offer []string
	var outputs [][]string
	if r.err != nil {
		summary = signed(t.Bad, "✗", r.err.Error(), width)
	}
	for _, o := range r.result.Outcomes {
		if o.Commit != "" {
			summary = append(summary, signed(t.Good, "✓", o.Sentence()+".", width)...)
		} else {
			summary = append(summary, signed(t.Bad, "✗", o.Sentence()+".", width)...)
		}
		if o.Output != "" {
			outputs = append(outputs, append(ui.Prose(t.Bold, "The output for "+o.Name+" ended:", width), t.Code(t.Dim, o.Output, width)...))
		}
	}
	if others := r.siblings(); others != nil {
		offer = ui.Prose(t.Plain, "Remove "+strings.Join(r.pane.names(others), ", ")+", which had the same task? jig keeps that work for 30 days, for `jig restore`.", width)
	}
	return ui.Paragraphs(append([][]string{summary, offer, warnings}, outputs...)...)
}

func (r *landRun) view(ui.Size) (string, []string) {
	title := "Landing " + r.pane.several(r.workers)
	if r.result == nil {
		title += " · " + ui.Age(r.pane.Now().Sub(r.began))
	}
	return title, r.View(r.pane.Theme)
}
