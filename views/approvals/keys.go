package approvals

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	back := ui.Bind(action.Back, "back", func() tea.Cmd { return ui.Send(ui.Back{}) })
	r := p.open
	later := ui.Bind(action.Later, "later", func() tea.Cmd { return p.show((p.index(r.ID) + 1) % len(p.queue)) }).
		Unless(len(p.queue) < 2, "No other request is waiting.")
	switch {
	case r == nil:
		return []ui.Key{back}
	case r.sending && r.Host == "":
		return nil
	// A host that is slow or gone must not hold up the others, nor be answered before its preview has come.
	case r.sending, r.Host != "" && !p.Typing() && (!r.Stale.IsZero() || !r.look.Loaded):
		return slices.Concat([]ui.Key{later, back}, r.scroll.Keys())
	case r.explaining:
		return []ui.Key{
			ui.Bind(action.Submit, "decline", func() tea.Cmd {
				return p.answer(models.Answer{Choice: models.Decline, Reason: r.reason.Value()})
			}),
			ui.Bind(action.Cancel, "cancel", p.stopTyping),
		}
	case r.always:
		return slices.Concat([]ui.Key{
			ui.Bind(action.Allow, "write it and allow", p.choose(models.AllowAlways)),
			ui.Do(action.Back, "cancel", func() { r.always, r.scope.Here, r.undrawn = false, false, true }).Or(action.Decline),
			ui.Do(action.OnlyHere, map[bool]string{false: "only this repository", true: "every repository"}[r.scope.Here], func() {
				r.scope.Here, r.undrawn = !r.scope.Here, true
			}).Unless(r.Repo.Checkout == "", "This call is in no repository."),
		}, r.scroll.Keys())
	}
	if r.form != nil {
		return p.formKeys(later, back)
	}
	if r.Plan {
		return slices.Concat([]ui.Key{
			ui.Bind(action.Allow, "go on", p.choose(models.AllowOnce)),
			ui.Do(action.Explain, "send back", func() { r.explaining = true }).Or(action.Decline), later, back,
			ui.Bind(action.Browse, "browser", p.browse).Unless(!r.look.Loaded, "The preview is not ready."),
		}, r.scroll.Keys())
	}
	scoped := r.Scoped(r.scope)
	onlyOnce := "This call can only be allowed once."
	return slices.Concat([]ui.Key{
		ui.Bind(action.Allow, "allow", p.choose(models.AllowOnce)),
		ui.Bind(action.Decline, "decline", p.choose(models.Decline)),
		ui.Bind(action.AllowSession, "session", p.choose(models.AllowSession)).Unless(scoped.Grants() == nil, onlyOnce),
		ui.Do(action.AllowAlways, "always", func() {
			r.always, r.undrawn = true, true
			r.scroll.Reset()
		}).Unless(scoped.Rules() == nil, "No narrow rule would allow this call."),
		ui.Do(action.Widen, "widen", func() { r.scope.Breadth = r.nextBreadth() }).Unless(r.Server() == nil, "This call has no wider answer."),
		ui.Do(action.Explain, "say why", func() { r.explaining = true }),
		later, back,
		ui.Do(action.ViewAll, "view all", func() { r.expanded, r.undrawn = true, true }).Unless(!r.abridged(), "Everything is shown."),
		ui.Bind(action.Browse, "browser", p.browse).Unless(!r.look.Loaded, "The preview is not ready."),
	}, r.scroll.Keys())
}

// nextBreadth goes round from the tool alone to the whole server.
func (r *review) nextBreadth() models.Breadth {
	all := append([]models.Breadth{""}, r.Server().Breadths()...)
	return all[(slices.Index(all, r.scope.Breadth)+1)%len(all)]
}

// stopTyping also lets go of a request that left while its field was open.
func (p *Pane) stopTyping() tea.Cmd {
	r := p.open
	if r.explaining = false; r.form != nil {
		r.form.typing = false
	}
	if r.gone {
		return p.show(0)
	}
	return nil
}

// answer sends an answer to the request on screen, with what was seen of it.
func (p *Pane) answer(answer models.Answer) tea.Cmd {
	r := p.open
	answer.Request, answer.Seen, answer.Scope, r.sending = r.ID, r.look.Fingerprint, r.scope, true
	p.guard.last, p.guard.lastAt = p.guard.pressed, p.Now()
	return func() tea.Msg {
		err := p.engine.Answer(p.Ctx, answer)
		return done(func(p *Pane) tea.Cmd { return p.sent(r, answer, err) })
	}
}

func (p *Pane) sent(r *review, answer models.Answer, err error) tea.Cmd {
	r.sending = false
	verdict := map[models.Choice]string{
		models.AllowOnce: "Allowed once", models.AllowSession: "Allowed for this session",
		models.AllowAlways: "Allowed always", models.Decline: "Declined",
	}[answer.Choice]
	if answer.Replies != nil {
		verdict = "Answered"
	}
	notice := ui.Send(ui.Outcome(verdict+": "+r.Asker()+" "+ui.Wants(r.Request, r.look), err))
	place := max(0, p.index(r.ID))
	if err == nil {
		p.answered[r.ID] = true
		p.queue = slices.DeleteFunc(p.queue, func(q models.Request) bool { return q.ID == r.ID })
	}
	switch {
	case p.open != r:
		return notice
	case err != nil && !r.gone:
		r.always, r.undrawn = false, true
		return tea.Batch(notice, p.preview(r, false))
	case len(p.queue) == 0:
		p.show(-1)
		return tea.Sequence(ui.Send(ui.Back{Unasked: true}), notice)
	default:
		return tea.Batch(notice, p.show(place%len(p.queue)))
	}
}

func (p *Pane) browse() tea.Cmd {
	r := p.open
	ctx, page := r.ctx, Page(r.Request, r.look, p.options.Theme)
	return func() tea.Msg {
		url, err := p.engine.Browse(ctx, page)
		return ui.Outcome("Opened "+url, err)
	}
}
