package workers

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Checks is what this pane uses of the engine's part of that name.
type Checks interface {
	Run(ctx context.Context, id string, again bool, out io.Writer) (models.CheckReport, error)
	Last(id string) (models.CheckReport, error)
	Stop(id string) (stopped bool)
	Send(ctx context.Context, id string, failure models.CheckReport) (queued bool, err error)
	Save(ctx context.Context, repo models.Repo, line string) error
}

// checkKeys act on the selected worker, which is zero if there is none.
func (p *Pane) checkKeys(w models.Worker) []ui.Key {
	return []ui.Key{
		ui.Bind(action.Check, "check", func() tea.Cmd { return p.openCheck(w) }).Unless(w.AgentState == models.Queued, "It has not started, so it has no files."),
	}
}

// checkView shows a worker's check as it runs, and then how it ended. The check goes on if it is closed.
type checkView struct {
	ui.Scroll
	pane   *Pane
	worker models.Worker
	report models.CheckReport
	err    error
	// began is when this dialog started the check. It is zero for one that it only watches.
	began   time.Time
	looking bool
	// head stands above the output, which was wrapped from drawn to fit drawnAt.
	head    []string
	drawn   string
	drawnAt ui.Size
}

func (p *Pane) openCheck(w models.Worker) tea.Cmd {
	v := &checkView{pane: p, worker: w}
	p.dialog = v
	if w.Check.State == models.CheckRunning {
		v.report.State = models.CheckRunning
		return v.tick()
	}
	return v.start(false)
}

func (v *checkView) running() bool { return v.report.State == models.CheckRunning }

func (v *checkView) start(again bool) tea.Cmd {
	v.report, v.err, v.began = models.CheckReport{Command: v.report.Command}, nil, v.pane.Now()
	v.report.State = models.CheckRunning
	p, id := v.pane, v.worker.ID
	return func() tea.Msg {
		report, err := p.engine.Checks.Run(p.Ctx, id, again, nil)
		return done(func(*Pane) tea.Cmd { return v.ended(report, err) })
	}
}

func (v *checkView) ended(report models.CheckReport, err error) tea.Cmd {
	if err != nil {
		report.Command, report.Output = v.report.Command, v.report.Output
	}
	v.report, v.err, v.began = report, err, time.Time{}
	p, untrusted := v.pane, new(models.UntrustedError)
	shown, _ := p.dialog.(*checkView)
	switch {
	case shown == v && errors.As(err, &untrusted):
		v.confirmTrust(untrusted)
	case shown == v:
	case shown != nil && shown.worker.ID == v.worker.ID && shown.running() && shown.began.IsZero(): // it was opened again
		shown.report, shown.err = report, err
	case errors.Is(err, context.Canceled):
	case err != nil:
		return ui.Send(ui.Notice{Bad: true, Text: "The check of " + v.worker.Name + p.Hint(" could not run; %s says why.", action.Check)})
	default:
		return ui.Send(ui.Notice{Bad: report.State == models.CheckFailed, Text: "The check of " + v.worker.Name + " " + report.Verdict() + "."})
	}
	return nil
}

// tick fetches the output so far, and the result of a check that someone else began.
func (v *checkView) tick() tea.Cmd {
	if !v.running() || v.looking {
		return nil
	}
	v.looking = true
	checks, id := v.pane.engine.Checks, v.worker.ID
	return func() tea.Msg {
		last, err := checks.Last(id)
		return done(func(*Pane) tea.Cmd {
			v.looking = false
			if v.running() && (last.State == models.CheckRunning || v.began.IsZero()) {
				// After an interruption, the last result is that of an earlier check.
				if last.State != models.CheckRunning && last.Tree != v.worker.Check.Tree && err == nil {
					last, err = models.CheckReport{Command: last.Command, Output: v.report.Output}, context.Canceled
				}
				v.report, v.err = last, err
			}
			return nil
		})
	}
}

// confirmTrust shows the exact commands that the check would run.
func (v *checkView) confirmTrust(untrusted *models.UntrustedError) {
	p := v.pane
	var items []string
	for _, program := range untrusted.Programs {
		items = append(items, program.Key+" in "+program.File+":\n"+strings.TrimSpace(program.Text))
	}
	p.dialog = &confirm{
		pane: p, title: "Trust " + untrusted.Repo.Name + "?", key: action.Trust, verb: "trust and check", items: items,
		text: "This repository names commands that jig would run. It asks again if their text changes.",
		then: v.startAfter(func() error { return p.engine.Trust(untrusted.Repo, untrusted.Programs) }),
	}
}

// startAfter starts the check once prepare has done what it waited for.
func (v *checkView) startAfter(prepare func() error) tea.Cmd {
	return func() tea.Msg {
		if err := prepare(); err != nil {
			return ui.Outcome("", err)
		}
		return done(func(p *Pane) tea.Cmd {
			if p.dialog == nil {
				p.dialog = v
			}
			if v.running() {
				return nil
			}
			return v.start(false)
		})
	}
}

func (v *checkView) send() tea.Cmd {
	p, w, failure := v.pane, v.worker, v.report
	p.dialog = nil
	return func() tea.Msg {
		queued, err := p.engine.Checks.Send(p.Ctx, w.ID, failure)
		if queued {
			return ui.Notice{Text: w.Name + " will get the failure when it is free."}
		}
		return ui.Outcome("Sent the failure to "+w.Name+".", err)
	}
}

func (v *checkView) stop() tea.Cmd {
	checks, id := v.pane.engine.Checks, v.worker.ID
	return func() tea.Msg {
		if checks.Stop(id) {
			return nil
		}
		return ui.Notice{Text: "Another jig runs this check; stop it there."}
	}
}

func (v *checkView) keys() []ui.Key {
	p, none := v.pane, new(models.NoCheckError)
	back := ui.Do(action.Back, "close", func() { p.dialog = nil })
	again := ui.Bind(action.Check, "check again", func() tea.Cmd { return v.start(v.err == nil) })
	var keys []ui.Key
	switch {
	case v.running():
		back.Help = "close, and let it run"
		keys = []ui.Key{back, ui.Bind(action.No, "stop", v.stop)}
	case errors.As(v.err, &none) && none.Suggestion != "":
		save := v.startAfter(func() error { return p.engine.Checks.Save(p.Ctx, none.Repo, none.Suggestion) })
		keys = []ui.Key{ui.Bind(action.Yes, "save in jig.local.toml and run", func() tea.Cmd { return save }), back, again.HelpOnly()}
	case v.report.State == models.CheckFailed:
		keys = []ui.Key{ui.Bind(action.Message, "send to the agent", v.send), again, back}
	default:
		keys = []ui.Key{back, again}
	}
	return append(keys, v.Keys()...)
}

func (v *checkView) field() *ui.Field { return nil }

func (v *checkView) wide() {}

// heading says what runs, and how it stands.
func (v *checkView) heading(width int) (lines []string) {
	t, none := v.pane.Theme, new(models.NoCheckError)
	switch {
	case errors.As(v.err, &none):
		return ui.Paragraphs(ui.Prose(t.Plain, none.Advice(), min(width, 80)), t.Code(t.Accent, none.Setting(), width))
	case errors.Is(v.err, context.Canceled):
		lines = ui.Prose(t.Warn, "It was stopped, and has no result.", width)
	case v.err != nil:
		lines = ui.Prose(t.Bad, "It could not run: "+v.err.Error(), width)
	case v.running() && v.began.IsZero():
		lines = []string{t.Info.Paint("● running")}
	case v.running():
		lines = []string{t.Info.Paint("● running " + ui.AgeAt(v.began, v.pane.Now()))}
	case v.report.State == models.CheckPassed:
		lines = ui.Prose(t.Good, "✓ "+v.report.Verdict(), width)
	default:
		lines = ui.Prose(t.Bad, "✗ "+v.report.Verdict(), width)
	}
	if v.report.Stale {
		lines = append(lines, ui.Prose(t.Warn, "Its files have changed since.", width)...)
	}
	if v.report.Command != "" {
		lines = append(lines, t.Dim.Paint(ui.Cut("$ "+ui.Clean(strings.TrimSpace(v.report.Command)), width)))
	}
	return append(lines, "")
}

// resize keeps the end of the output in sight, unless the person has scrolled away from it.
func (v *checkView) resize(size ui.Size) {
	t := v.pane.Theme
	v.head = v.heading(size.Width)
	if size.Height -= len(v.head); size == v.drawnAt && v.report.Output == v.drawn {
		return
	}
	v.drawn, v.drawnAt = v.report.Output, size
	further := v.Scroll
	further.By(1)
	atEnd := slices.Equal(further.View(t), v.View(t))
	var lines []string
	if text := strings.TrimRight(v.drawn, "\n"); text != "" {
		lines = t.Code(t.Plain, text, size.Width)
	}
	if v.Set(lines, size.Height); atEnd {
		v.By(len(lines))
	}
}

func (v *checkView) view(ui.Size) (string, []string) {
	return "Check · " + v.worker.Name, slices.Concat(v.head, v.View(v.pane.Theme))
}
