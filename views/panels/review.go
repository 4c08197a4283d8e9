package panels

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// review is the approval screen.
type review struct {
	models.Panel
	// from is who offered it.
	from    string
	sending bool
	scroll  ui.Scroll
	drawn   look
}

// look is what drawn lines depend on, besides their text.
type look struct {
	width int
	theme ui.Theme
}

func (p *Pane) reviewKeys() []ui.Key {
	r := p.review
	if r.sending {
		return nil
	}
	return append([]ui.Key{
		ui.Bind(action.AllowPanel, "allow", func() tea.Cmd { return p.approve(false) }),
		ui.Bind(action.DeclinePanel, "cancel", func() tea.Cmd {
			p.leave()
			return attempt(func() error { return p.engine.Decline(p.Ctx, r.PanelPlace) })
		}),
		ui.Bind(action.AllowPanelUntilQuit, "until jig quits", func() tea.Cmd { return p.approve(true) }),
		ui.Do(action.Back, "later", p.leave),
	}, r.scroll.Keys()...)
}

func (p *Pane) approve(untilQuit bool) tea.Cmd {
	r := p.review
	r.sending = true
	return func() tea.Msg {
		err := p.engine.Approve(p.Ctx, models.PanelApproval{PanelPlace: r.PanelPlace, Seen: r.Fingerprint, UntilQuit: untilQuit})
		return done(func() tea.Cmd {
			switch {
			case p.review != r:
				return nil
			case err != nil:
				return tea.Batch(ui.Send(ui.Outcome("", err)), p.open(r.PanelPlace))
			}
			p.review, p.screen, p.deafUntil = nil, newScreen(p, r.Panel), p.Now().Add(settleTime)
			return nil
		})
	}
}

func (r *review) draw(env ui.Env, size ui.Size) []string {
	t := env.Theme
	box := ui.Box{Size: size, Bare: size.Narrow(), Title: t.Warn.Paint("Allow ") + t.Title.Paint(ui.Clean(r.Title)) + t.Warn.Paint("?")}
	box.Corner = t.Dim.Paint(ui.Count(len(r.Tools), "tool"))
	inner := box.Inner()
	if now := (look{inner.Width, *t}); now != r.drawn {
		r.drawn = now
		r.scroll.Set(r.lines(env, inner.Width), inner.Height)
	}
	r.scroll.Resize(inner.Height)
	return t.Draw(box, r.scroll.View(t))
}

// lines cuts nothing. A line break in a value is drawn as a sign, so that no
// value can pass for the next one.
func (r *review) lines(env ui.Env, width int) []string {
	const labels = 8
	t := env.Theme
	fact := func(label string, colour ui.Ink, text string) []string {
		if text == "" {
			return nil
		}
		return ui.Hang(t.Dim.Paint(ui.Fit(label, labels)), t.Code(colour, ui.Clean(text), width-labels))
	}
	var changes []string
	for i, change := range r.Changes {
		if i == 0 {
			changes = ui.Prose(t.Warn, "Since you last approved it:", width)
		}
		changes = append(changes, ui.Hang(t.Warn.Paint("! "), ui.Prose(t.Warn, ui.Clean(change), width-2))...)
	}
	blocks := [][]string{
		ui.Prose(t.Plain, "These tools will run as you, outside the sandbox, with your environment and any JSON arguments.", width),
		changes,
		slices.Concat(fact("from", t.Plain, r.from), fact("folder", t.Plain, env.Path(r.Folder)), fact("runs in", t.Plain, env.Path(r.Dir))),
	}
	for _, tool := range r.Tools {
		lines := slices.Concat(
			t.Code(t.Title, tool.Name, width), fact("command", t.Bold, tool.Command),
			fact("program", t.Plain, env.Path(tool.Program)), fact("problem", t.Bad, tool.Problem),
		)
		for _, file := range tool.Files {
			lines = append(lines, fact("file", t.Plain, env.Path(file))...)
		}
		blocks = append(blocks, lines)
	}
	return ui.Paragraphs(blocks...)
}
