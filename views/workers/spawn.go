package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// spawnForm asks for a new worker. A task is enough: the rest has defaults.
type spawnForm struct {
	pane                                   *Pane
	task, name, base, dir, existing, after *ui.Field
	agent, model, plan, flags, host        *ui.Field
	rows                                   []spawnRow
	focus                                  int
	issue                                  *models.Issue
	defaults                               models.SpawnDefaults
	// choicesFor is the agent that model, plan and flags were filled in for.
	choicesFor string
	// forkHead is the commit from a fork that the person has agreed to run.
	forkHead string
	// began is set while the worker is being started, and progress then says how far that is.
	began    time.Time
	progress *spawnProgress
	problem  string
}

// spawnProgress is written by a spawn under way, and read at each redraw.
type spawnProgress struct {
	mu           sync.Mutex
	step, output string
	warnings     []string
}

func (s *spawnProgress) report(kind models.ReportKind, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kind {
	case models.StepBegun:
		s.step, s.output = text, ""
	case models.StepOutput:
		s.output = text
	case models.StepWarning:
		s.warnings = append(s.warnings, text)
	}
}

func (s *spawnProgress) now() (step, output string, warnings []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.step, "checking"), s.output, slices.Clone(s.warnings)
}

func (p *Pane) openSpawn() (cmd tea.Cmd) {
	if len(p.drafts.spawns) == 0 {
		form := newSpawnForm(p)
		p.drafts.spawns, cmd = append(p.drafts.spawns, form), form.loadDefaults()
	}
	p.dialog = p.drafts.spawns[0]
	return cmd
}

// keepTask makes a draft of a task that no worker has any more.
func (p *Pane) keepTask(task string) {
	form := newSpawnForm(p)
	form.task.Set(task)
	p.drafts.spawns = append(p.drafts.spawns, form)
}

func (f *spawnForm) discard() {
	f.pane.drafts.spawns = slices.DeleteFunc(f.pane.drafts.spawns, func(other *spawnForm) bool { return other == f })
}

func (f *spawnForm) blank() bool {
	return f.task.Value()+f.name.Value()+f.existing.Value() == "" && f.issue == nil
}

func (f *spawnForm) keys() []ui.Key {
	leave := func() {
		if f.pane.dialog = nil; f.blank() {
			f.discard()
		}
	}
	if !f.began.IsZero() {
		return []ui.Key{ui.Do(action.Back, "go on in the background", leave)}
	}
	pick, options := "choose", f.rows[f.focus].options
	if options == nil {
		pick, options = "issue", f.issues
	}
	return []ui.Key{
		ui.Bind(action.Submit, "start", f.submit),
		ui.Do(action.Cancel, "close", leave),
		ui.Bind(action.PickIssue, pick, func() tea.Cmd { return f.openPicker(options()) }),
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
	return f.rows[f.focus].field
}

func (f *spawnForm) submit() tea.Cmd {
	if f.blank() {
		return ui.Send(ui.Notice{Text: "Type a task, or at least a name."})
	}
	p := f.pane
	spawn, err := f.read()
	if err != nil {
		f.problem = err.Error()
		return nil
	}
	f.began, f.problem, f.progress = p.Now(), "", &spawnProgress{}
	spawn.Report = f.progress.report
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
		return f.announce(w)
	}
	p.drafts.spawns = append(p.drafts.spawns, f)
	var untrusted *models.UntrustedError
	var fork *models.ForkError
	switch f.problem = err.Error(); {
	case open && errors.As(err, &untrusted):
		p.confirmTrust(untrusted, f)
	case open && errors.As(err, &fork):
		f.problem = ""
		f.confirmFork(fork)
	case !open || !p.shown:
		return ui.Send(ui.Outcome("", err))
	}
	return nil
}

// announce says that a worker has started, and what was left undone.
func (f *spawnForm) announce(w models.Worker) tea.Cmd {
	text := "Started " + w.Name + " from " + w.Base + onHost(w) + "."
	if after := f.after.Value(); after != "" {
		text = "Queued " + w.Name + " until the work of " + after + " has merged."
	} else if w.Group != "" {
		text = "Started " + strings.Join(f.names(w.GroupName()), ", ") + " from " + w.Base + ". " + f.pane.Hint("%s compares them.", action.Compare)
	} else if f.existing.Value() != "" {
		text = "Started " + w.Name + " on " + w.Branch + "."
	}
	if _, _, warnings := f.progress.now(); len(warnings) > 0 {
		text += " Warning: " + strings.Join(warnings, "; ") + "."
	}
	return ui.Send(ui.Notice{Text: text})
}

// confirmFork shows what a pull request from a fork would change in guarded files.
func (f *spawnForm) confirmFork(fork *models.ForkError) {
	ask := &confirm{
		pane: f.pane, title: fmt.Sprintf("Run #%d from a fork?", fork.Number), key: action.Trust, verb: "trust and start", text: fork.Summary(),
		then: ui.Send(done(func(p *Pane) tea.Cmd {
			if f.forkHead = fork.Head; p.dialog == nil {
				p.dialog = f
			}
			return f.submit()
		})),
	}
	if fork.Diff != "" {
		ask.items = []string{fork.Diff}
	}
	f.pane.dialog = ask
}

// suggestName takes the task's first telling words, and avoids names in use.
func (f *spawnForm) suggestName() string {
	first := models.SuggestName("", f.task.Value())
	if f.issue != nil {
		first = models.SuggestName(f.issue.Key, f.issue.Title)
	}
	name := first
	for n := 2; slices.ContainsFunc(f.workers(), func(w models.Worker) bool { return slices.Contains(f.names(name), w.Name) }); n++ {
		name = fmt.Sprintf("%s-%d", first, n)
	}
	return name
}

// names returns those of the workers that the form would start under a name.
func (f *spawnForm) names(name string) []string { return models.SiblingNames(name, f.chosenAgents()) }

func (f *spawnForm) chosenAgents() []string { return models.Spawn{Agent: f.agent.Value()}.Agents() }

func (f *spawnForm) status(width int) []string {
	t := f.pane.Theme
	switch {
	case !f.began.IsZero():
		step, output, _ := f.progress.now()
		return []string{
			t.Info.Paint(ui.Cut("◌ "+ui.Age(f.pane.Now().Sub(f.began))+" "+ui.Clean(step)+"…", width)), t.Dim.Paint(ui.Cut("  "+ui.Clean(output), width)),
		}
	case f.problem != "":
		return ui.Hang(t.Bad.Paint("✗ "), ui.Prose(t.Bad, f.problem, width-2))
	case f.issue != nil:
		return []string{ui.Cut(t.Accent.Paint(ui.Clean(f.issue.Key))+" "+ui.Clean(f.issue.Title), width)}
	default:
		return nil
	}
}
