package tickets

import (
	"cmp"
	"slices"

	"jig/models"
	"jig/views/ui"
)

// tab is a view of a ticket, by its name.
type tab string

const (
	matchTab    tab = "match"
	notesTab    tab = "notes"
	planTab     tab = "plan"
	checksTab   tab = "checks"
	evidenceTab tab = "evidence"
	cardTab     tab = "card"
	workflowTab tab = "workflow"
)

// detail is the selected ticket. Its lines are drawn only when they change.
type detail struct {
	ticket *models.TicketDetail
	// tab is the one last chosen, which not every ticket has.
	tab tab
	// item is the cursor in the checks or the evidence.
	item int
	// opened is the file of evidence being read.
	opened *opened
	scroll ui.Scroll
	drawn  drawing
}

type opened struct{ name, text string }

// drawing is all that the detail's lines depend on.
type drawing struct {
	place
	ticket  *models.TicketDetail
	hit     *models.Hit
	room    ui.Size
	item    int
	focused bool
}

// place is what the scroll position belongs to.
type place struct {
	key    string
	tab    tab
	opened *opened
}

// take keeps the cursor on its item, so that a key meant for one check never
// closes another that has just taken its place.
func (d *detail) take(next *models.TicketDetail) {
	if old := d.ticket; old != nil && next != nil && old.Key == next.Key {
		switch {
		case d.tab == checksTab && d.item < len(old.Checks):
			id := ordered(old.Checks)[d.item].ID
			d.item = slices.IndexFunc(ordered(next.Checks), func(c models.TicketCheck) bool { return c.ID == id })
		case d.tab == evidenceTab && d.item < len(old.Evidence):
			file := old.Evidence[d.item].File
			d.item = slices.IndexFunc(next.Evidence, func(e models.Evidence) bool { return e.File == file })
		}
	}
	d.ticket, d.item = next, max(d.item, 0)
}

// ordered puts the open checks first.
func ordered(checks []models.TicketCheck) []models.TicketCheck {
	return slices.SortedStableFunc(slices.Values(checks), func(a, b models.TicketCheck) int { return cmp.Compare(b.Status, a.Status) })
}

func openChecks(t *models.TicketDetail) (n int) {
	for _, c := range t.Checks {
		if c.Status == models.CheckOpen {
			n++
		}
	}
	return n
}

// ticket returns the selected ticket's detail, which is empty until it is read.
func (p *Pane) ticket() *models.TicketDetail {
	if t := p.detail.ticket; t != nil && t.Key == p.list.current().Key {
		return t
	}
	return &models.TicketDetail{}
}

func (p *Pane) tabs() []tab {
	tabs := []tab{notesTab, planTab, checksTab, evidenceTab, cardTab}
	if p.list.current().hit != nil {
		tabs = slices.Insert(tabs, 0, matchTab)
	}
	if p.ticket().Workflow != "" {
		tabs = append(tabs, workflowTab)
	}
	return tabs
}

func (p *Pane) tab() tab {
	if slices.Contains(p.tabs(), p.detail.tab) {
		return p.detail.tab
	}
	return notesTab
}

func (p *Pane) turn(by int) {
	tabs := p.tabs()
	p.showTab(tabs[(slices.Index(tabs, p.tab())+by+len(tabs))%len(tabs)])
}

func (p *Pane) showTab(t tab) {
	if t != p.tab() {
		p.detail.item = 0
	}
	p.detail.tab, p.detail.opened = t, nil
}

// items is how many things the cursor can be on.
func (p *Pane) items() int {
	switch {
	case p.tab() == checksTab:
		return len(p.ticket().Checks)
	case p.tab() == evidenceTab && p.detail.opened == nil:
		return len(p.ticket().Evidence)
	}
	return 0
}

func (p *Pane) draw(room ui.Size) {
	d, r := &p.detail, p.list.current()
	if r.Key != d.drawn.key && d.drawn.key != "" {
		d.item, d.opened = 0, nil
	}
	want := drawing{place{r.Key, p.tab(), d.opened}, d.ticket, r.hit, room, d.item, p.focused}
	if want == d.drawn {
		return
	}
	if want.place != d.drawn.place && d.drawn.key != "" {
		d.scroll = ui.Scroll{}
	}
	d.drawn = want
	items := p.content(room)
	d.scroll.Set(slices.Concat(items...), room.Height)
	if p.focused && d.item < p.items() {
		from := len(slices.Concat(items[:d.item]...))
		d.scroll.Reveal(from, from+len(items[d.item]))
	}
}
