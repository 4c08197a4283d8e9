package approvals

import (
	"fmt"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

const (
	// queueFrom is the width from which the queue stands beside the request.
	queueFrom = 110
	// dialogArgument is how many characters of an argument a dialog shows.
	dialogArgument = 200
)

// View implements ui.Pane.
func (p *Pane) View() []string {
	t := p.Theme
	box := ui.Box{Size: p.size, Bare: p.size.Narrow()}
	if p.open == nil {
		if !box.Bare {
			box.Title = t.Title.Paint("Approvals")
		}
		next := p.Hint("Press %s to see the workers.", action.Back)
		if p.options.Popup {
			next = p.Hint("Press %s to close.", action.Back)
		}
		return t.Draw(box, t.Empty(box.Inner(), "Nothing is waiting for you.", "Risky calls, such as a push, stop here until you answer. "+next))
	}
	if p.size.Width < queueFrom {
		return p.requestView(box)
	}
	list := ui.Box{Size: ui.Size{Width: min(max(p.size.Width/4, 32), 50), Height: p.size.Height}, Title: t.Title.Paint("Waiting")}
	box.Width -= list.Width
	return ui.Beside(t.Draw(list, p.queueView(list.Inner())), p.requestView(box))
}

func (p *Pane) queueView(size ui.Size) []string {
	t, place := p.Theme, p.index(p.open.ID)
	from, to := ui.Window(p.top, max(place, 0), len(p.queue), size.Height/2)
	p.top = from
	var lines []string
	for i, r := range p.queue[from:to] {
		mark, row := "  ", t.Plain
		if from+i == place {
			mark, row = t.Accent.Paint("▶ "), t.Selected
		}
		what := r.Subject
		if len(r.Asks) > 0 && r.Asks[0].Part != "" {
			what = r.Asks[0].Part
		} else if r.Tool != models.ToolBash {
			what = r.Tool + " " + what
		}
		lines = append(lines,
			row.Paint(ui.Spread(mark+ui.Clean(r.Asker()), t.Warn.Paint(ui.Age(p.Now().Sub(r.Since))), size.Width)),
			row.Paint(ui.Fit("  "+t.Dim.Paint(ui.Clean(what[:min(len(what), 4*size.Width)])), size.Width)))
	}
	return lines
}

func (p *Pane) requestView(box ui.Box) []string {
	t, r := p.Theme, p.open
	box.Title, box.Corner = t.Warn.Paint("◆ ")+t.Bold.Paint(ui.Clean(r.Asker())), t.Warn.Paint(ui.Age(p.Now().Sub(r.Since)))
	// Even a side pane names the repository when a name alone could mislead.
	namesake := func(other models.Request) bool { return other.Asker() == r.Asker() && other.Repo != r.Repo }
	if r.Repo.Name != "" && (!box.Bare || slices.ContainsFunc(p.queue, namesake)) {
		box.Title += t.Dim.Paint(" · " + ui.Clean(r.Repo.Name))
	}
	if !box.Bare {
		box.Title += t.Dim.Paint(" · " + ui.Clean(r.Agent))
		box.Corner = t.Dim.Paint("waiting ") + box.Corner
	}
	if len(p.queue) > 1 && !r.gone {
		box.Corner += t.Dim.Paint(fmt.Sprintf(" · %d/%d", p.index(r.ID)+1, len(p.queue)))
	}
	inner := box.Inner()
	foot := p.footView(inner.Width)
	height := max(inner.Height-len(foot), 1)
	switch {
	case r.form != nil:
		lines, from, to := r.form.view(t, inner.Width)
		r.scroll.Set(lines, height)
		r.scroll.Reveal(from, to)
	case r.undrawn:
		r.undrawn = false
		r.scroll.Set(p.body(inner.Width), height)
	default:
		r.scroll.Resize(height)
	}
	return t.Draw(box, append(ui.Exactly(r.scroll.View(t), height), foot...))
}

func (p *Pane) body(width int) []string {
	t, r := p.Theme, p.open
	if r.always {
		text, file := p.engine.RuleText(r.Scoped(r.scope).Rules())
		where := "worker and repository"
		if r.scope.Here {
			where = "worker in " + ui.Clean(r.Repo.Name)
		}
		if r.Host != "" { // its host keeps the rule, so no host can widen what holds here
			where, file = where+" on "+r.Host, filepath.Base(file)+", beside jig's config on "+r.Host
		}
		return ui.Paragraphs(
			ui.Prose(t.Bold, "Allow this always, for every "+where+"?", width),
			t.Code(t.Info, text, width),
			slices.Concat(ui.Prose(t.Dim, "To take it back, delete it from", width), t.Code(t.Dim, p.Path(file), width)))
	}
	if !r.Stale.IsZero() && r.look.Err != nil { // which only says that the link is down
		return t.Request(r.Request, ui.Look{Loaded: true}, width)
	}
	if !r.abridged() {
		return t.Request(r.Request, r.look, width)
	}
	look := r.look
	look.Diff, look.Commits, look.Facts = "", nil, slices.Clone(look.Facts)
	for i, fact := range look.Facts {
		if value := []rune(fact.Value); len(value) > dialogArgument {
			look.Facts[i].Value = fmt.Sprintf("%s… (%d more)", string(value[:dialogArgument]), len(value)-dialogArgument)
		}
	}
	return ui.Paragraphs(t.Request(r.Request, look, width), ui.Prose(t.Warn, p.Hint("Some of this is left out. Press %s to view it all.", action.ViewAll), width))
}

// abridged reports whether a dialog leaves out something that a review would show.
func (r *review) abridged() bool {
	long := func(f models.Fact) bool { return utf8.RuneCountInString(f.Value) > dialogArgument }
	return r.Approval == models.Dialog && !r.expanded &&
		(r.look.Diff != "" || len(r.look.Commits) > 0 || slices.ContainsFunc(r.look.Facts, long))
}

// footView is what stands under the request: a field, or news of the answer.
func (p *Pane) footView(width int) []string {
	t, r := p.Theme, p.open
	var lines []string
	switch {
	case r.sending:
		return []string{t.Info.Paint("Answering…")}
	case r.gone:
		lines = ui.Prose(t.Bad, p.Hint("This request is no longer waiting. Press %s.", ui.WayOut(p)), width)
	case !r.Stale.IsZero():
		lines = ui.Prose(t.Warn, fmt.Sprintf("%s has not answered for %s. This request waits there, and you can answer it once the link is back.",
			r.Host, ui.Age(p.Now().Sub(r.Stale))), width)
	case r.explaining:
		lines = []string{ui.Spread(t.Bold.Paint("Why not?"), t.Dim.Paint(fmt.Sprintf("%d/%d", utf8.RuneCountInString(r.reason.Value()), models.MaxReason)), min(width, 100))}
	case r.Server() != nil && !r.always:
		covers := func(b models.Breadth) string {
			name := ui.Clean(r.Server().Name)
			return map[models.Breadth]string{
				"": "this tool", models.ServerReads: name + "'s reads (get, list, search and the like)", models.WholeServer: "all of " + name + "'s tools",
			}[b]
		}
		lines = slices.Concat(
			ui.Prose(t.Bold, "Session and always cover "+covers(r.scope.Breadth)+".", width),
			ui.Prose(t.Dim, p.Hint("Press %s for ", action.Widen)+covers(r.nextBreadth())+".", width))
	}
	if field := p.field(); field != nil {
		field.Resize(min(width, 100), 3)
		lines = append(lines, field.View(t)...)
	}
	return lines
}
