package tickets

import (
	"fmt"
	"strings"
	"time"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// content returns the lines of each item, or of the whole page as one.
func (p *Pane) content(room ui.Size) [][]string {
	t, ticket := p.Theme, p.ticket()
	page := func(text, headline, next string) [][]string {
		if strings.TrimSpace(text) == "" {
			return [][]string{t.Empty(room, headline, next)}
		}
		return [][]string{t.Markdown(text, room.Width)}
	}
	switch tab := p.tab(); {
	case tab == matchTab:
		return [][]string{match(t, p.list.current().hit, room.Width)}
	case ticket.Key == "":
		return [][]string{{t.Dim.Paint("Loading…")}}
	case p.detail.opened != nil:
		return [][]string{ui.Paragraphs(t.Code(t.Dim, p.detail.opened.name, room.Width), t.Code(t.Plain, p.detail.opened.text, room.Width))}
	case tab == notesTab:
		return page(ticket.Notes, "No notes yet.", p.Hint("Press %s to write some.", action.Edit))
	case tab == planTab:
		return page(ticket.Plan, "No plan yet.", p.Hint("Press %s to write one.", action.Edit))
	case tab == workflowTab:
		return page(ticket.Workflow, "", "")
	case tab == cardTab && ticket.Draft:
		return page(p.Hint("> A draft. Press %s to fill it in, then %s to close the ticket.\n\n", action.Edit, action.CloseTicket)+sectionsFirst(ticket.CardText), "", "")
	case tab == cardTab:
		return page(ticket.CardText, "No card yet.", p.Hint("Press %s to close the ticket, or %s to write its card yourself.", action.CloseTicket, action.Edit))
	case tab == checksTab && len(ticket.Checks) == 0:
		return page("", "No checks.", p.Hint("Press %s to add one. The agent is reminded of open checks with every prompt.", action.AddCheck))
	case tab == checksTab:
		return p.cursored(checks(t, ticket.Checks, room.Width-2))
	case len(ticket.Evidence) == 0:
		return page("", "No evidence yet.", "While the ticket is active, jig keeps what its agents' commands print.")
	}
	return p.cursored(evidence(t, ticket.Evidence, p.Now(), room.Width-2))
}

// sectionsFirst leaves out a draft's front matter, which jig writes anew anyway.
func sectionsFirst(draft string) string {
	if at := strings.Index(draft, "\n## Problem"); at >= 0 {
		return draft[at:]
	}
	return draft
}

func (p *Pane) cursored(items [][]string) [][]string {
	for i := range items {
		cursor := "  "
		if p.focused && i == p.detail.item {
			cursor = p.Theme.Accent.Paint("▶ ")
		}
		items[i] = ui.Hang(cursor, items[i])
	}
	return items
}

func checks(t *ui.Theme, all []models.TicketCheck, width int) (items [][]string) {
	for _, c := range ordered(all) {
		mark, colour := t.Warn.Paint("☐ "), t.Plain
		if c.Status != models.CheckOpen {
			mark, colour = t.Good.Paint("✓ "), t.Dim
		}
		mark += t.Dim.Paint(ui.Cut(ui.Clean(string(c.ID)), 8)) + " "
		lines := ui.Prose(colour, c.Text, width-ui.Width(mark))
		if c.Outcome != "" {
			lines = append(lines, ui.Prose(t.Plain, "→ "+c.Outcome, width-ui.Width(mark))...)
		}
		items = append(items, ui.Hang(mark, lines))
	}
	return items
}

func evidence(t *ui.Theme, all []models.Evidence, now time.Time, width int) (items [][]string) {
	for _, e := range all {
		what := e.Action
		if _, label, pasted := strings.Cut(e.File, "Z-pasted-"); pasted {
			what = label[:max(strings.LastIndexByte(label, '-'), 0)]
		}
		lines := []string{t.Dim.Paint(e.Time.In(now.Location()).Format("Jan _2 15:04:05")) + "  " + ui.Clean(e.Tool) + " " + t.Info.Paint(ui.Clean(what))}
		if e.Gist != "" {
			lines = append(lines, "  "+ui.Cut(ui.Clean(e.Gist), width-2))
		}
		items = append(items, lines)
	}
	return items
}

func match(t *ui.Theme, h *models.Hit, width int) []string {
	section := func(title, text string) []string {
		if text == "" {
			return nil
		}
		return append([]string{t.Title.Paint(title)}, t.Marked(t.Plain, text, h.Terms, width)...)
	}
	why := section(fmt.Sprintf("Matched, with a score of %.1f", h.Score), h.Reason)
	if !h.Card {
		return ui.Paragraphs(why, section("Notes, which may be stale", h.Excerpt))
	}
	return ui.Paragraphs(why, section("Problem", h.Title), section("Cause", h.Cause), section("Fix", h.Fix))
}
