package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

const stillLoading = "The change is still loading."

// Keys implements ui.Pane.
func (p *Pane) Keys() []ui.Key {
	switch {
	case p.doc == nil:
		return []ui.Key{p.backKey(), ui.Do(action.Reload, "try again", p.reload).Unless(p.err == nil, stillLoading)}
	case p.dialog != nil:
		return p.dialog.keys()
	case p.editing != nil:
		return []ui.Key{
			ui.Do(action.Submit, "save", p.save).Unless(p.editing.text() == "", "Type a comment first."),
			ui.Do(action.Newline, "new line", func() { p.editing.field.Update(tea.PasteMsg{Content: "\n"}) }),
			ui.Do(action.Cancel, "leave", p.stopTyping),
		}
	case p.query != nil:
		return []ui.Key{
			ui.Bind(action.Submit, "search", p.finishSearch),
			ui.Do(action.Cancel, "cancel", func() {
				p.query = nil
				p.doc.setSearch("")
			}),
		}
	}
	reload := ui.Do(action.Reload, "reload", p.reload)
	reload.Quiet = !p.outdated()
	marks, comments, jumps := p.markKeys(), p.commentKeys(), p.jumpKeys()
	return slices.Concat([]ui.Key{reload}, marks[:1], comments, jumps, p.nextKeys(), []ui.Key{p.backKey()}, p.viewKeys(), marks[1:], p.moveKeys())
}

// backKey also takes the key that quits, which leaves a pager.
func (p *Pane) backKey() ui.Key {
	switch d := p.doc; {
	case d != nil && d.anchor != nil:
		return ui.Do(action.Back, "no range", func() { d.anchor = nil }).Or(action.Quit)
	case d != nil && d.look.Find != "":
		return ui.Do(action.Back, "end search", func() { d.setSearch("") }).Or(action.Quit)
	default:
		return ui.Bind(action.Back, "back", func() tea.Cmd { return ui.Send(ui.Back{}) }).Or(action.Quit)
	}
}

func (p *Pane) markKeys() []ui.Key {
	d, help := p.doc, "read"
	if d.inFile() != nil {
		if read, markable := d.state(d.spot(false)); !markable {
			help = "next unread"
		} else if read {
			help = "unread"
		}
	}
	keys := []ui.Key{
		ui.Do(action.MarkRead, help, func() { p.toggle(false) }).Unless(d.inFile() == nil, "There is nothing to mark here."),
		ui.Do(action.MarkFile, "mark the file as read, or unread", func() { p.toggle(true) }).Unless(d.inFile() == nil, "There is no file here.").HelpOnly(),
		ui.Do(action.MarkAllRead, "all read", p.markAll).Unless(d.unreadFiles() == 0, "All of this is read."),
	}
	if d.here().kind == endItem && d.unreadFiles() > 0 {
		keys[0] = ui.Do(action.MarkRead, "first unread", d.start)
	}
	return p.unlessLoading(keys)
}

func (p *Pane) unlessLoading(keys []ui.Key) []ui.Key {
	for i, k := range keys {
		keys[i] = k.Unless(p.abandon != nil, stillLoading)
	}
	return keys
}

func (p *Pane) commentKeys() []ui.Key {
	d := p.doc
	n, help := d.here().note, "comment"
	own := n != nil && n.State != models.CommentOnForge
	if own && d.anchor == nil {
		help = "edit"
	}
	const saving = "The comment is being saved."
	return p.unlessLoading([]ui.Key{
		ui.Do(action.Comment, help, p.comment).Unless(own && n.saving, saving).
			Unless(!own && d.anchor == nil && d.inFile() == nil, "Go to a line or a file's name first."),
		ui.Do(action.DropComment, "delete", p.askToDrop).Unless(!own, "The cursor is on no comment of yours.").Unless(own && n.saving, saving),
		ui.Do(action.SendComments, "send", p.askToSend).Unless(len(d.drafts()) == 0, p.Hint("No comment is waiting to be sent. Press %s on a line to write one.", action.Comment)),
	})
}

func (p *Pane) jumpKeys() []ui.Key {
	d := p.doc
	jump := func(id action.ID, help string, move func(int) bool, by int, none string) ui.Key {
		return ui.Bind(id, help, func() tea.Cmd {
			if move(by) {
				return nil
			}
			return say(none)
		})
	}
	next := jump(action.NextHunk, "next hunk", d.nextHunk, 1, "This is the last hunk.")
	previous := jump(action.PreviousHunk, "previous hunk", d.nextHunk, -1, "This is the first hunk.").HelpOnly()
	if d.look.Find != "" {
		next, previous = ui.Do(action.NextHunk, "next match", func() { d.nextMatch(1) }), ui.Do(action.PreviousHunk, "previous", func() { d.nextMatch(-1) })
	}
	f, help := d.inFile(), "fold the file"
	if f != nil && f.folded {
		help = "open"
	}
	fold := ui.Do(action.Fold, help, d.fold).Unless(f == nil || len(f.hunks) == 0, "There are no lines to show or fold here.")
	fold.Quiet = f == nil || !f.folded
	return []ui.Key{
		fold, next, previous, jump(action.NextFile, "next file", d.nextFile, 1, "This is the last file."),
		jump(action.PreviousFile, "previous file", d.nextFile, -1, "This is the first file.").HelpOnly(),
	}
}

// nextKeys leave for the Workers pane, once all marks are stored.
func (p *Pane) nextKeys() []ui.Key {
	act := func(id action.ID, help string) ui.Key {
		return ui.Do(id, help, func() {
			d := p.doc
			p.queue.then(func() tea.Cmd {
				if d != p.doc || !p.shown || p.Typing() {
					return nil
				}
				return ui.Send(ui.Act{Worker: d.diff.Worker, Action: id})
			})
		}).Unless(p.gone, "The worker is gone.")
	}
	check := act(action.Check, "check")
	check.Quiet = p.doc.unreadFiles() > 0
	return p.unlessLoading([]ui.Key{check, act(action.Land, "land")})
}

func (p *Pane) viewKeys() []ui.Key {
	d, scope := p.doc, p.nextScope()
	files := ui.Do(action.FileList, "files", p.pickFile)
	if p.size.Width >= listFrom {
		files = ui.Do(action.FileList, "show or hide the files", func() { p.listHidden = !p.listHidden }).HelpOnly()
	}
	here := d.here()
	return []ui.Key{
		ui.Do(action.Filter, "search", p.openSearch).Unless(p.abandon != nil, stillLoading),
		ui.Do(action.NextScope, scopeName(scope), func() { p.load(scope, false) }),
		files.Unless(len(d.files) == 0, "There are no files here."),
		ui.Bind(action.MoreContext, "context", p.moreContext).Unless(here.row < 0, "Go to a line first.").
			Unless(here.row >= 0 && !d.inFile().hasMore(), "All of this file is shown."),
		ui.Do(action.SelectLines, "range", func() {
			if d.anchor == nil {
				d.anchor = &here
			} else {
				d.anchor = nil
			}
		}).Unless(d.anchor == nil && here.kind != codeItem, "Go to a line first."),
		ui.Do(action.PickCommit, "commits", p.pickCommit).Unless(len(d.diff.Commits) == 0, "The worker has no commits."),
		ui.Do(action.Split, "side by side, or in one column", func() { p.splitFlipped = !p.splitFlipped }).
			Unless(d.look.Width < leastSplit, "There is no room for two sides.").HelpOnly(),
	}
}

func (p *Pane) moveKeys() []ui.Key {
	d := p.doc
	move := func(id action.ID, help string, how func(int), by int) ui.Key {
		return ui.Do(id, help, func() { how(by) }).HelpOnly()
	}
	return []ui.Key{
		move(action.Down, "next line", d.step, 1), move(action.Up, "previous line", d.step, -1),
		move(action.PageDown, "down a page", d.page, 1), move(action.PageUp, "up a page", d.page, -1),
		move(action.Top, "go to the top", d.toEnd, -1), move(action.End, "go to the end", d.toEnd, 1),
	}
}
