package tickets

import (
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// dialog asks for a line of text or, with no field, for a yes.
type dialog struct {
	title, text, verb string
	field             *ui.Field
	// needed is set if the text cannot be left out.
	needed bool
	// then, if set, follows a success.
	then func(text string)
	// submit does the work, away from the model, and says how it went.
	submit func(text string) (string, error)
}

func (d *dialog) view(t *ui.Theme, width int) []string {
	lines := ui.Prose(t.Plain, d.text, min(width, 80))
	if d.field == nil {
		return lines
	}
	return ui.Paragraphs(d.field.View(t), lines)
}

func (p *Pane) dialogKeys() []ui.Key {
	d, cancel := p.dialog, func() { p.dialog = nil }
	if d.field == nil {
		return []ui.Key{ui.Bind(action.Yes, d.verb, p.submit), ui.Do(action.Back, "cancel", cancel).Or(action.No)}
	}
	return []ui.Key{ui.Bind(action.Submit, d.verb, p.submit).Unless(d.needed && d.field.Value() == "", "Type something first."), ui.Do(action.Cancel, "cancel", cancel)}
}

// submit brings the dialog back if its text was refused, so that none is lost.
func (p *Pane) submit() tea.Cmd {
	d, text, begun := p.dialog, "", ui.Notice{}
	if p.dialog = nil; d.field != nil {
		text = d.field.Value()
	} else {
		begun.Text = "Closing…"
	}
	return tea.Sequence(ui.Send(begun), func() tea.Msg {
		success, err := d.submit(text)
		return done(func(p *Pane) tea.Cmd {
			if err != nil && d.field != nil && !p.Typing() {
				p.dialog = d
			}
			if err == nil && d.then != nil {
				d.then(text)
			}
			return ui.Send(ui.Outcome(success, err))
		})
	})
}

func (p *Pane) askKey() {
	edit := p.Hint(" Press %s to write its notes.", action.Edit)
	p.dialog = &dialog{
		title: "New ticket", verb: "make", field: ui.NewField("A key, such as ENG-42", false), needed: true,
		text: "A worker whose task starts with a key such as ENG-42 gets that ticket. For any other key, run `jig ticket KEY --worker NAME`.",
		submit: func(key string) (string, error) {
			key = strings.TrimSpace(key)
			return "Made " + key + "." + edit, p.engine.Create(key)
		},
		then: func(key string) {
			p.list.awaited = strings.TrimSpace(key)
			p.closeSearch()
			p.showTab(notesTab)
		},
	}
}

func (p *Pane) askCheck(key string) {
	p.showTab(checksTab)
	p.dialog = &dialog{
		title: "New check on " + key, verb: "add", field: ui.NewField("What must be verified?", false), needed: true,
		text: "Its agents are reminded with every prompt, until the check is closed.",
		submit: func(text string) (string, error) {
			return "Added a check to " + key + ".", p.engine.AddCheck(key, text)
		},
	}
}

// askOutcome first shows the checks, unless it is clear which one is meant.
func (p *Pane) askOutcome() {
	ticket, chosen := p.ticket(), p.focused && p.tab() == checksTab
	p.showTab(checksTab)
	if p.detail.item >= openChecks(ticket) {
		p.detail.item, chosen = 0, false
	}
	if !chosen && openChecks(ticket) > 1 {
		p.focused = true
		return
	}
	check := ordered(ticket.Checks)[p.detail.item]
	p.dialog = &dialog{
		title: "Close check " + string(check.ID), text: check.Text, verb: "close check", field: ui.NewField("What was the outcome?", false),
		submit: func(outcome string) (string, error) {
			return "Closed check " + string(check.ID) + ".", p.engine.CloseCheck(ticket.Key, check.ID, outcome)
		},
	}
}

func (p *Pane) confirmClose(ticket models.Ticket) {
	text := "If its card is written, jig checks and files it. If not, jig drafts one for you to fill in."
	if len(ticket.Workers) > 0 {
		text = "If its card is not written yet, jig asks a running agent on it for one. Once that passes, the ticket is no longer active for " +
			strings.Join(ticket.Workers, ", ") + "."
	}
	if open := openChecks(p.ticket()); open > 0 {
		text += "\n\nIt still has " + ui.Count(open, "open check") + "."
	}
	p.showTab(cardTab)
	p.dialog = &dialog{title: "Close " + ticket.Key + "?", text: text, verb: "close ticket", submit: func(string) (string, error) {
		closing, err := p.engine.Close(p.Ctx, ticket.Key, "")
		switch {
		case closing.Closed:
			return "Closed " + ticket.Key + ".", err
		case closing.Asked != "":
			return "Asked " + closing.Asked + " for the card.", err
		}
		return p.Hint("Drafted the card. Press %s to fill it in, then %s.", action.Edit, action.CloseTicket), err
	}}
}

func (p *Pane) readEvidence() tea.Cmd {
	key, name := p.ticket().Key, p.ticket().Evidence[p.detail.item].File
	return func() tea.Msg {
		text, err := p.engine.Evidence(key, name)
		if err != nil {
			return ui.Outcome("", err)
		}
		return done(func(p *Pane) tea.Cmd {
			if p.focused && p.tab() == evidenceTab && p.ticket().Key == key {
				p.detail.opened = &opened{name, strings.ReplaceAll(text, "\r\n", "\n")}
			}
			return nil
		})
	}
}

func (p *Pane) edit(key string, page models.TicketPage) tea.Cmd {
	success := ""
	if page == models.CardPage {
		success = "The card passes."
		if t := p.ticket(); t.Draft || !t.Card || len(t.Workers) > 0 {
			success += p.Hint(" Press %s to close the ticket with it.", action.CloseTicket)
		}
	}
	return ui.HandOver(success, func() error { return p.engine.Edit(p.Ctx, key, page, os.Stdin, os.Stdout) })
}
