package workers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

type tab int

const (
	screenTab tab = iota
	diffTab
	timelineTab
	pullTab
	tabCount
)

// subject is what the detail shows. On the screen tab, a waiting request or the
// last turn's message takes the screen's place.
type subject struct {
	worker, request string
	tab             tab
	message         bool
	turn            int
}

// content draws what was loaded, for a given room.
type content func(*ui.Theme, ui.Size) []string

// detail is the selected worker's screen, diff or timeline.
type detail struct {
	tab tab
	// raw shows the screen although there is a message.
	raw     bool
	subject subject
	content content // nil until loaded
	scroll  ui.Scroll
	drawnAt ui.Size
	// fresh is set until a new message has been scrolled to its end.
	fresh bool

	// loading names the hosts that are being asked. One load at a time from each means that
	// holding an arrow key starts few programs, and that a slow host holds up no other.
	loading  []string
	ticked   bool // whether the message in hand is a tick
	loadedAt time.Time
	loadedAs string // the worker's stamp at that time
	fitted   string // the worker and size that a terminal was last fitted to
}

// stamp changes when there may be something new to show.
func (d *detail) stamp(w models.Worker) string {
	if d.tab == diffTab {
		return fmt.Sprint(w.Change.Tree, w.Change.Head, w.Change.Fork, w.Stale)
	}
	return fmt.Sprint(w.AgentState, w.Events, w.Progress, w.Stale)
}

// watched is the worker whose files are watched for edits by hand.
type watched struct {
	id   string
	stop context.CancelFunc
}

// watchFiles moves that watch to the selected worker, once it has a worktree.
func (p *Pane) watchFiles() tea.Cmd {
	w, _ := p.table.current()
	if w.Progress == nil {
		w.ID = ""
	}
	if w.ID == p.watched.id {
		return nil
	}
	if p.watched.stop != nil {
		p.watched.stop()
	}
	ctx, stop := context.WithCancel(p.Ctx)
	p.watched = watched{w.ID, stop}
	return func() tea.Msg {
		if w.ID != "" {
			p.engine.Changes.Follow(ctx, w.ID)
		}
		return nil
	}
}

// follow points the detail at the selected worker, and loads it when due.
func (p *Pane) follow() tea.Cmd {
	d := &p.detail
	w, ok := p.table.current()
	_, box := p.boxes()
	if !ok || box.Width == 0 || !p.shown {
		return nil
	}
	box.Title = " "
	request, _ := p.request(w)
	d.raw = d.raw && d.subject.worker == w.ID
	want := p.subjectOf(w)
	if want != d.subject {
		d.subject, d.content, d.drawnAt, d.loadedAt = want, nil, ui.Size{}, time.Time{}
		d.scroll.Reset()
		d.fresh = true
	}
	room := box.Inner()
	room.Height = max(room.Height-len(p.heading(w, room.Width))-len(p.replyBox(w)), 1)
	if room != d.drawnAt {
		d.drawnAt = room
		lines := []string{p.Theme.Dim.Paint("Loading…")}
		if d.content != nil {
			lines = d.content(p.Theme, room)
		}
		d.scroll.Set(lines, room.Height)
		if want.message && d.content != nil && d.fresh {
			d.scroll.By(len(lines)) // the end is what asks for an answer
			d.fresh = false
		}
	}
	if slices.Contains(d.loading, w.Host) || !d.due(w, p.Now()) {
		return nil
	}
	d.loading, d.loadedAt, d.loadedAs = append(d.loading, w.Host), p.Now(), d.stamp(w)
	load := p.loader(w, request, box.Inner())
	return func() tea.Msg {
		loaded := load()
		return done(func(p *Pane) tea.Cmd {
			p.detail.loading = slices.DeleteFunc(p.detail.loading, func(host string) bool { return host == w.Host })
			if p.detail.subject == want {
				p.detail.content, p.detail.drawnAt = loaded, ui.Size{}
			}
			return nil
		})
	}
}

func (p *Pane) subjectOf(w models.Worker) subject {
	s := subject{worker: w.ID, tab: p.detail.tab}
	switch request, asking := p.request(w); {
	case s.tab != screenTab, !w.Stale.IsZero():
	case asking:
		s.request = request.ID
	case hasMessage(w) && !p.detail.raw && w.AgentState != models.Asking:
		s.message, s.turn = true, w.Turns
	}
	return s
}

// due keeps a working agent's screen live, and costs next to nothing otherwise.
func (d *detail) due(w models.Worker, now time.Time) bool {
	age, changed := now.Sub(d.loadedAt), d.stamp(w) != d.loadedAs
	switch {
	case d.loadedAt.IsZero():
		return true
	case d.subject.request != "", d.subject.message:
		return false
	case d.tab != screenTab:
		return changed
	case changed:
		return age > 200*time.Millisecond
	case !d.ticked: // news of another worker is no reason to start a program
		return false
	case w.AgentState == models.Running || w.AgentState == models.Starting:
		return age > 700*time.Millisecond
	default:
		return !w.AgentState.Ended() && age > 5*time.Second
	}
}

// loader returns the slow part of showing the detail. That part leaves the pane alone.
func (p *Pane) loader(w models.Worker, request models.Request, room ui.Size) func() content {
	ctx, engine, zone := p.Ctx, p.engine, p.Now().Location()
	switch {
	case p.detail.subject.request != "":
		return func() content {
			preview, err := engine.Preview(ctx, request.ID)
			return func(t *ui.Theme, size ui.Size) []string {
				return t.Request(request, ui.Look{Preview: preview, Loaded: true, Err: err}, size.Width)
			}
		}
	case p.detail.subject.message:
		return func() content {
			message, err := engine.Message(w.ID)
			return orFailure(err, func(t *ui.Theme, size ui.Size) []string { return messageLines(t, w, message, size.Width) })
		}
	case p.detail.tab == diffTab:
		return func() content {
			changes, err := engine.Changes.Preview(ctx, w.ID)
			return orFailure(err, changesContent(w, changes))
		}
	case p.detail.tab == pullTab:
		return func() content { return pullContent(w) }
	case p.detail.tab == timelineTab:
		return func() content {
			events, err := engine.Timeline(w.ID)
			saved, _ := engine.Checkpoints(w) // the story is worth telling without them
			return orFailure(err, timelineContent(events, saved, zone))
		}
	}
	// Only the width counts: the height changes with every row of the table.
	fitting := fmt.Sprint(w.ID, w.AgentState.Ended(), w.AgentState == models.Starting, room.Width)
	refit := fitting != p.detail.fitted
	p.detail.fitted = fitting
	return func() content {
		if refit {
			_ = engine.Fit(ctx, w.ID, room.Width, room.Height) // a screen that does not fit is wrapped
		}
		screen, err := engine.Screen(ctx, w.ID)
		return p.screenContent(w, screen, err)
	}
}

func orFailure(err error, c content) content {
	if err == nil {
		return c
	}
	return func(t *ui.Theme, size ui.Size) []string { return ui.Prose(t.Bad, err.Error(), size.Width) }
}

func changesContent(w models.Worker, changes models.Preview) content {
	return func(t *ui.Theme, size ui.Size) []string {
		if len(changes.Commits) == 0 && changes.Diff == "" && len(changes.Warnings) == 0 {
			return t.Empty(size, "No changes yet.", "Commits and edits since "+w.Base+" will show here.")
		}
		return t.Preview(changes, size.Width)
	}
}

// heading says what a worker has cost, and what is unusual about it.
func (p *Pane) heading(w models.Worker, width int) []string {
	var notes []string
	if !w.Stale.IsZero() {
		notes = append(notes, w.Host+" has not answered since "+w.Stale.Local().Format("Mon 15:04")+". The worker goes on there.")
	}
	if w.Ungoverned {
		notes = append(notes, "Ungoverned: no hook has reported, so jig does not see its calls.")
	}
	if w.Unconfined != "" {
		notes = append(notes, "No sandbox: "+w.Unconfined)
	}
	if w.Note != "" {
		notes = append(notes, string(w.State)+": "+w.Note)
	}
	if w.Background {
		notes = append(notes, "Its turn has ended, and a command or subagent is still at work.")
	}
	lines := p.Theme.Warnings(notes, width)
	if spend := ui.SpendOf(w); spend != "" {
		lines = append(ui.Prose(p.Theme.Dim, spend, width), lines...)
	}
	return lines
}

func (p *Pane) detailView(box ui.Box) []string {
	t, d := p.Theme, &p.detail
	w, _ := p.table.current()
	names := [tabCount]string{"Screen", "Diff", "Timeline", "PR"}
	if _, asking := p.request(w); asking {
		names[screenTab] = "Request"
	} else if d.subject.message {
		names[screenTab] = "Message"
	}
	var tabs []string
	for i, name := range names {
		if tab(i) == d.tab {
			tabs = append(tabs, t.Title.Paint("["+name+"]"))
		} else if !box.Bare {
			tabs = append(tabs, t.Dim.Paint(name))
		}
	}
	box.Title, box.Corner = t.Bold.Paint(p.table.name(w)), strings.Join(tabs, " ")
	if !box.Bare {
		box.Title += t.Dim.Paint(" · " + ui.Clean(cmp.Or(w.Agent, "command")) + onHost(w) + " · " + ui.Age(p.Now().Sub(w.Created)))
	}
	return t.Draw(box, slices.Concat(p.heading(w, box.Inner().Width), d.scroll.View(t), p.replyBox(w)))
}

func onHost(w models.Worker) string {
	if w.Host == "" {
		return ""
	}
	return " on " + w.Host
}
