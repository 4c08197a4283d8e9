package ticket

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/config/textfile"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
	"jig/models"
)

// longestShown is how much of a page is drawn.
const longestShown = 256 << 10

// Detail reads all that is shown of a ticket, and changes nothing. A file that
// cannot be used is one of its Problems.
func (t Ticket) Detail() (detail models.TicketDetail, err error) {
	problem := func(err error) {
		if err != nil {
			detail.Problems = append(detail.Problems, strings.ReplaceAll(err.Error(), t.Path+"/", ""))
		}
	}
	shown := func(d dir, name string) string {
		data, err := optional(d.read(name))
		whole, unclean := textfile.Decode(data)
		if problem(err); unclean != nil {
			problem(fmt.Errorf("%s %w", name, unclean))
		}
		if len(whole) > longestShown {
			return terms.Head(whole, longestShown) + fmt.Sprintf("\n\n[only the first %d KB are shown]", longestShown>>10)
		}
		return whole
	}
	err = t.in(func(d dir) (err error) {
		detail.Ticket, detail.Folder = d.row(t.Key), t.Path
		detail.Notes, detail.Plan = shown(d, page.NotesFile), shown(d, planFile)
		if detail.Draft = d.cardFile() == page.DraftFile; detail.Draft {
			detail.CardText = shown(d, page.DraftFile)
		}
		if detail.Card {
			card, err := d.card(t.Key)
			if problem(err); !detail.Draft {
				data, _ := d.head(page.CardFile, page.MaxCard)
				if detail.CardText, _ = textfile.Decode(data); err == nil {
					detail.CardText = describe(card)
				}
			}
		}
		detail.Workflow, err = d.workflow()
		problem(err)
		_, detail.Repositories, err = d.bindings()
		problem(err)
		problem(d.conflicts())
		return nil
	})
	if err != nil {
		return detail, err
	}
	detail.Checks, err = t.Checks()
	problem(err)
	detail.Evidence, err = t.Evidence()
	problem(err)
	if notice := t.EmptyNotice(); notice != "" {
		detail.Problems = append(detail.Problems, notice)
	}
	return detail, nil
}

// describe puts a card's sections before its facts.
func describe(c page.Card) string {
	text := fmt.Sprintf("## Problem\n%s\n\n## Cause\n%s\n\n## Fix\n%s\n\n---\n**Closed** %s\n", c.Problem, c.Cause, c.Fix, c.ClosedAt.Local().Format(time.DateOnly))
	for _, list := range []struct {
		name  string
		items []string
	}{{"Repositories", c.Repositories}, {"Keys", c.Keys}, {"Identifiers", c.Identifiers}} {
		if len(list.items) > 0 {
			text += "**" + list.name + "** " + strings.Join(list.items, ", ") + "\n"
		}
	}
	if len(c.Errors) > 0 {
		text += strings.Join(slices.Concat([]string{"**Errors**"}, c.Errors), "\n- ")
	}
	return text
}
