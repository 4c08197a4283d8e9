package tickets

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.dialog != nil:
		return p.dialogKeys()
	case p.Typing():
		return []ui.Key{
			ui.Do(action.Submit, "keep matches", func() { p.search.focus(false) }),
			ui.Do(action.Cancel, "clear", p.closeSearch),
			ui.Do(action.NextItem, "next match", func() { p.list.move(1) }),
			ui.Do(action.PreviousItem, "previous match", func() { p.list.move(-1) }).HelpOnly(),
		}
	case p.focused:
		return slices.Concat([]ui.Key{ui.Do(action.Back, "back", p.back).Or(action.Detail)}, p.itemKeys(), p.ticketKeys(), []ui.Key{p.searchKey(), p.newKey().HelpOnly()}, p.scrollKeys())
	}
	// One esc too many must not land on the workers, where x and y remove one.
	leave := ui.Do(action.Back, "all tickets", p.closeSearch).Unless(p.search == nil, p.Hint("All tickets are shown; %s goes to the workers.", action.Workers))
	open := ui.Do(action.Open, "open", func() { p.focused = true }).Or(action.Detail).Unless(len(p.list.rows) == 0, noTicket)
	return slices.Concat([]ui.Key{open, p.searchKey(), p.newKey(), leave}, p.ticketKeys(), moveKeys("ticket", p.list.move, len(p.list.rows)), p.detail.scroll.PageKeys())
}

const noTicket = "There is no ticket."

func (p *Pane) searchKey() ui.Key {
	return ui.Do(action.Filter, "recall", p.openSearch).Unless(len(p.list.all) == 0, noTicket)
}

func (p *Pane) newKey() ui.Key { return ui.Do(action.NewTicket, "new", p.askKey) }

// ticketKeys act on the selected ticket.
func (p *Pane) ticketKeys() []ui.Key {
	r := p.list.current()
	// Changing the view also opens it, where there is no room for it beside the list.
	turn := func(by int) func() {
		return func() {
			if _, detail := p.boxes(); detail.Width == 0 {
				p.focused = true
			} else {
				p.turn(by)
			}
		}
	}
	page, editable := map[tab]models.TicketPage{notesTab: models.NotesPage, planTab: models.PlanPage, checksTab: models.ChecksPage, cardTab: models.CardPage}[p.tab()]
	keys := []ui.Key{
		ui.Do(action.NextView, "next view", turn(1)).Or(action.Right),
		ui.Bind(action.Edit, "edit", func() tea.Cmd { return p.edit(r.Key, page) }).Unless(!editable, "Only the notes, plan, checks and card can be edited."),
		ui.Do(action.AddCheck, "add check", func() { p.askCheck(r.Key) }),
		ui.Do(action.CloseCheck, "close check", p.askOutcome).Unless(r.Key != "" && openChecks(p.ticket()) == 0, "It has no open check."),
		ui.Do(action.CloseTicket, "close ticket", func() { p.confirmClose(r.Ticket) }),
		ui.Do(action.PreviousView, "previous view", turn(-1)).Or(action.Left).HelpOnly(),
	}
	for i := range keys {
		keys[i] = keys[i].Unless(r.Key == "", noTicket)
	}
	return keys
}

func (p *Pane) itemKeys() []ui.Key {
	if p.tab() != evidenceTab || p.detail.item >= p.items() {
		return nil
	}
	return []ui.Key{ui.Bind(action.Open, "read", p.readEvidence)}
}

func (p *Pane) scrollKeys() []ui.Key {
	if p.items() == 0 {
		return p.detail.scroll.Keys()
	}
	move := func(by int) { p.detail.item = max(0, min(p.detail.item+by, p.items()-1)) }
	return append(moveKeys("item", move, p.items()), p.detail.scroll.PageKeys()...)
}

func moveKeys(noun string, move func(by int), length int) []ui.Key {
	return []ui.Key{
		ui.Do(action.Down, "next "+noun, func() { move(1) }).HelpOnly(),
		ui.Do(action.Up, "previous "+noun, func() { move(-1) }).HelpOnly(),
		ui.Do(action.Top, "first "+noun, func() { move(-length) }).HelpOnly(),
		ui.Do(action.End, "last "+noun, func() { move(length) }).HelpOnly(),
	}
}

func (p *Pane) back() { p.focused, p.detail.opened = p.detail.opened != nil, nil }
