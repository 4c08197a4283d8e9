package workers

import (
	"context"
	"errors"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// act says that slow work has begun, does it, and says how it ended.
func act(doing, success string, work func() error) tea.Cmd {
	return tea.Sequence(ui.Send(ui.Notice{Text: doing + "…"}), func() tea.Msg { return ui.Outcome(success, work()) })
}

func (p *Pane) resume(w models.Worker) tea.Cmd {
	return act("Resuming "+w.Name, "Resumed "+w.Name+".", func() error { return p.engine.Resume(p.Ctx, w.ID) })
}

func (p *Pane) openPull(pr models.PullRequest) tea.Cmd {
	return func() tea.Msg { return ui.Outcome("Opened "+pr.URL, p.Visit(pr.URL)) }
}

// enter takes the person to a place in a worker: beside jig from a side pane, and otherwise in jig's own terminal.
func (p *Pane) enter(w models.Worker, place models.Place) tea.Cmd {
	return func() tea.Msg {
		shown, err := p.engine.Beside(p.Ctx, w.ID, place)
		return done(func(p *Pane) tea.Cmd {
			p.detail.fitted = "" // an attached terminal takes its viewer's size
			if shown || err != nil {
				return ui.Send(ui.Outcome("", err))
			}
			return ui.HandOver("", func() error { return p.engine.Enter(p.Ctx, w.ID, place, os.Stdin, os.Stdout) })
		})
	}
}

func (p *Pane) confirmKill(w models.Worker) {
	p.dialog = &confirm{
		pane: p, title: "Stop " + w.Name + "?", key: action.Yes, verb: "stop",
		text: p.Hint("The agent ends and its terminal closes. Its worktree stays, and %s resumes its session.", action.ResumeWorker),
		then: act("Stopping "+w.Name, "Stopped "+w.Name+".", func() error { return p.engine.Kill(p.Ctx, w.ID) }),
	}
}

func (p *Pane) confirmRemove(w models.Worker) {
	p.dialog = &confirm{
		pane: p, title: "Remove " + w.Name + "?", key: action.Yes, verb: "remove",
		text: "The agent ends, and its worktree and branch are deleted. If they hold work that exists nowhere else, jig stops and tells you.",
		then: p.remove(w, false),
	}
}

func (p *Pane) remove(w models.Worker, force bool) tea.Cmd {
	return tea.Sequence(ui.Send(ui.Notice{Text: "Removing " + w.Name + "…"}), func() tea.Msg {
		removal, err := p.engine.Remove(context.WithoutCancel(p.Ctx), w.ID, force)
		return done(func(p *Pane) tea.Cmd {
			var unsaved *models.UnsavedError
			if removal.Unstarted {
				p.keepTask(removal.Task)
				return ui.Send(ui.Outcome("Removed "+w.Name+p.Hint(". Its task is in the form under %s.", action.NewWorker), err))
			}
			if !errors.As(err, &unsaved) || p.Typing() {
				return ui.Send(ui.Outcome("Removed "+w.Name+". `jig restore "+w.Name+"` brings it back.", err))
			}
			// Another key than the first question's, so that a double press deletes nothing.
			p.dialog = &confirm{
				pane: p, title: w.Name + " has unsaved work", key: action.Force, verb: "remove anyway",
				text:  "This exists nowhere else. If you remove the worker anyway, jig keeps it for 30 days, and `jig restore " + w.Name + "` brings it back.",
				items: unsaved.Work, then: p.remove(w, true),
			}
			return ui.Send(ui.Notice{})
		})
	})
}

// confirmTrust shows the exact commands that a repository wants to run.
func (p *Pane) confirmTrust(untrusted *models.UntrustedError, form *spawnForm) {
	var items []string
	for _, program := range untrusted.Programs {
		items = append(items, program.Key+" in "+program.File+":\n"+strings.TrimSpace(program.Text))
	}
	p.dialog = &confirm{
		pane: p, title: "Trust " + untrusted.Repo.Name + "?", key: action.Trust, verb: "trust and start", items: items,
		text: "This repository names commands that would run as you. jig asks again if their text changes.",
		then: func() tea.Msg {
			if err := p.engine.Trust(untrusted.Repo, untrusted.Programs); err != nil {
				return ui.Outcome("", err)
			}
			return done(func(p *Pane) tea.Cmd {
				if p.dialog == nil {
					p.dialog = form
				}
				return form.submit()
			})
		},
	}
}

// confirm is a question that one key answers with yes, or with no verb, a report.
type confirm struct {
	pane              *Pane
	title, text, verb string
	key               action.ID
	items             []string
	then              tea.Cmd
	ui.Scroll
}

func (c *confirm) keys() []ui.Key {
	if c.verb == "" {
		return append([]ui.Key{ui.Do(action.Back, "close", func() { c.pane.dialog = nil })}, c.Keys()...)
	}
	return append([]ui.Key{
		ui.Bind(c.key, c.verb, func() tea.Cmd {
			c.pane.dialog = nil
			return c.then
		}),
		ui.Do(action.Back, "cancel", func() { c.pane.dialog = nil }).Or(action.No),
	}, c.Keys()...)
}

func (c *confirm) field() *ui.Field { return nil }

func (c *confirm) resize(size ui.Size) {
	t := c.pane.Theme
	var items []string
	for _, item := range c.items {
		items = append(items, ui.Hang(t.Warn.Paint("▸ "), t.Code(t.Warn, item, size.Width-2))...)
	}
	c.Set(ui.Paragraphs(ui.Prose(t.Plain, c.text, min(size.Width, 80)), items), size.Height)
}

func (c *confirm) view(ui.Size) (string, []string) { return c.title, c.View(c.pane.Theme) }
