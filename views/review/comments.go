package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// comment opens a field: on the person's own comment at the cursor, or else under the chosen lines.
func (p *Pane) comment() {
	d := p.doc
	n := d.here().note
	if n == nil || n.State == models.CommentOnForge || d.anchor != nil {
		n = &note{LineComment: d.target()}
		if i := slices.IndexFunc(*d.unsaved, func(kept *note) bool {
			return !kept.saving && kept.ID == "" && kept.tree == d.diff.To && kept.Path == n.Path && kept.Last == n.Last && endsAlike(kept.Quote, n.Quote)
		}); i >= 0 {
			n = (*d.unsaved)[i]
		}
	}
	d.rearrange(func() {
		if n.field == nil {
			n.field, n.tree = ui.NewField("What should change?", true), d.diff.To
			n.field.Resize(d.noteWidth()+2, d.room)
			n.field.Set(n.Body)
			*d.unsaved = append(*d.unsaved, n)
		}
		n.typing, p.editing, d.anchor = true, n, nil
	})
	d.cursor = place{item: d.find(bookmark{note: n})}
	d.reveal(1)
}

func endsAlike(a, b []string) bool { return slices.Equal(a[max(len(a)-1, 0):], b[max(len(b)-1, 0):]) }

// stopTyping keeps what was typed, if anything was.
func (p *Pane) stopTyping() {
	d, n := p.doc, p.editing
	n.typing, p.editing = false, nil
	if text := n.text(); text == "" || text == n.Body {
		d.forget(n)
	}
}

// forget drops the text that the engine does not have.
func (d *document) forget(n *note) {
	d.rearrange(func() { *d.unsaved = slices.DeleteFunc(*d.unsaved, n.same) })
}

func (p *Pane) save() {
	d, n := p.doc, p.editing
	n.typing, n.saving, p.editing = false, true, nil
	if n.ID != "" && n.text() == n.Body && n.State == models.CommentDraft {
		d.forget(n)
		return
	}
	c := n.LineComment
	c.Body = n.text()
	p.queue.add(func() slowPart {
		shown, written := d.diff, d.diff
		written.To = n.tree
		return func() finished {
			comments, err := p.engine.Comment(p.Ctx, written, c)
			if err == nil && written.To != shown.To { // it was begun on an earlier version
				comments, _ = p.engine.Comments(p.Ctx, shown)
			}
			return func() tea.Cmd {
				if n.saving = false; err != nil {
					return fail("The comment was not saved", err)
				}
				d.rearrange(func() {
					if i := slices.IndexFunc(comments, func(saved models.LineComment) bool {
						return !slices.ContainsFunc(shown.Comments, func(old models.LineComment) bool { return old.ID == saved.ID })
					}); i >= 0 && n.ID == "" {
						n.ID = comments[i].ID // so that the cursor stays on it
					}
					*d.unsaved, d.diff.Comments = slices.DeleteFunc(*d.unsaved, n.same), comments
				})
				return nil
			}
		}
	})
}

// drop deletes a comment, or only the unsaved changes to one.
func (p *Pane) drop(n *note) {
	d := p.doc
	if n.field != nil {
		d.forget(n)
		return
	}
	p.changeComments(func(diff models.ReviewDiff) ([]models.LineComment, error) {
		return p.engine.Comment(p.Ctx, diff, models.LineComment{ID: n.ID})
	}, func(err error) tea.Cmd {
		if err != nil {
			return fail("The comment was not deleted", err)
		}
		return nil
	})
}

func (p *Pane) send() {
	d, name := p.doc, p.worker.Name
	drafts := ui.Count(len(d.drafts()), "comment")
	p.dialog = nil
	p.changeComments(func(diff models.ReviewDiff) ([]models.LineComment, error) { return p.engine.Send(p.Ctx, diff) }, func(err error) tea.Cmd {
		switch {
		case err != nil:
			return fail("Could not send", err)
		case d.count(models.CommentQueued) > 0:
			return say(drafts + " will go to " + name + " when it is free.")
		default:
			return say("Sent " + drafts + " to " + name + ".")
		}
	})
}

// refreshComments asks what has become of queued comments, when the worker has done something.
func (p *Pane) refreshComments(tick bool) {
	d, name := p.doc, p.worker.Name
	switch {
	case d == nil || p.queue.busy || d.count(models.CommentQueued) == 0:
		return
	case p.events != p.worker.Events:
		p.events, p.rechecks = p.worker.Events, 3
	case tick && p.rechecks > 0:
		p.rechecks--
	default:
		return
	}
	queued, drafts := d.count(models.CommentQueued), d.count(models.CommentDraft)
	p.changeComments(func(diff models.ReviewDiff) ([]models.LineComment, error) { return p.engine.Comments(p.Ctx, diff) }, func(error) tea.Cmd {
		switch left := queued - d.count(models.CommentQueued); {
		case left <= 0 || d != p.doc:
			return nil
		case d.count(models.CommentDraft) > drafts:
			return ui.Send(ui.Notice{Text: "Your comments did not reach " + name + p.Hint(". Press %s in its review to send them again.", action.SendComments), Bad: true})
		default:
			return ui.Send(ui.Notice{Text: "Sent " + ui.Count(left, "comment") + " to " + name + ".", Minor: true})
		}
	})
}

// changeComments shows the comments that a call returns, and then reports.
func (p *Pane) changeComments(call func(models.ReviewDiff) ([]models.LineComment, error), report func(error) tea.Cmd) {
	d := p.doc
	p.queue.add(func() slowPart {
		diff := d.diff
		return func() finished {
			comments, err := call(diff)
			return func() tea.Cmd {
				if err == nil || comments != nil {
					d.setComments(comments)
				}
				return report(err)
			}
		}
	})
}

func (d *document) count(state models.CommentState) (n int) {
	for _, c := range d.diff.Comments {
		if c.State == state {
			n++
		}
	}
	return n
}

// drafts returns what sending would send, once those on their way have been saved.
func (d *document) drafts() (drafts []models.LineComment) {
	for _, n := range d.notes() {
		if c := n.LineComment; n.saving {
			c.Body = n.text()
			drafts = append(drafts, c)
		} else if c.State == models.CommentDraft {
			drafts = append(drafts, c)
		}
	}
	return drafts
}
