package review

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"jig/models"
)

// loading is the state of the latest load.
type loading struct {
	// wanted is the scope that was last asked for, even if it could not be shown.
	wanted models.ReviewScope
	// abandon is set while the load is under way.
	abandon context.CancelFunc
	// lagging is the tree that the snapshot had when the load began. It may be older than what was loaded.
	lagging string
}

// load shows a scope, at the reader's place or else at its first unread line.
func (p *Pane) load(scope models.ReviewScope, keepPlace bool) {
	if p.abandon != nil {
		p.abandon()
	}
	ctx, abandon := context.WithCancel(p.Ctx)
	p.wanted, p.abandon = scope, abandon
	worker, known := p.worker.ID, p.worker.Change.Tree
	p.queue.add(func() slowPart {
		return func() finished {
			d, err := p.engine.Load(ctx, worker, scope)
			return func() tea.Cmd {
				if ctx.Err() != nil {
					return nil
				}
				abandon()
				p.abandon = nil
				switch {
				case err == nil:
					p.lagging = known
					p.adopt(d, keepPlace)
				case p.doc == nil:
					p.err = err
				default:
					return fail("Could not show "+scopeName(scope), err)
				}
				return nil
			}
		}
	})
}

func (p *Pane) adopt(d models.ReviewDiff, keepPlace bool) {
	old := p.doc
	p.doc, p.err, p.wanted, p.dialog = newDocument(p.Env, d, p.unsaved[d.Worker]), nil, d.Scope, nil
	p.follow()
	if old != nil && keepPlace {
		p.doc.inherit(old)
	}
	p.layOut()
	if old != nil && keepPlace && old.readingIn(p.doc) {
		p.doc.returnTo(old.bookmark())
	} else {
		p.doc.start()
	}
}

// readingIn reports whether the reader has a place to keep in a later version. One
// who has read everything has none if there is more.
func (d *document) readingIn(later *document) bool {
	f := d.inFile()
	if f == nil || d.unreadFiles() == 0 && later.unreadFiles() > 0 {
		return false
	}
	_, found := later.fileAt(f.Path)
	return found
}

func (p *Pane) reload() {
	if p.doc != nil {
		p.wanted = p.doc.diff.Scope
	}
	p.err = nil
	p.load(p.wanted, true)
}

// nextScope goes on from the one last asked for, so that one which fails is passed.
func (p *Pane) nextScope() models.ReviewScope {
	switch p.wanted.Kind {
	case models.Unread:
		return models.ReviewScope{Kind: models.LastTurn}
	case models.LastTurn, models.OneCommit:
		return models.ReviewScope{Kind: models.Everything}
	default:
		return models.ReviewScope{Kind: models.Unread}
	}
}

// outdated reports whether the worker's files are known to have changed since the load.
func (p *Pane) outdated() bool {
	tree := p.worker.Change.Tree
	return p.abandon == nil && tree != "" && tree != p.lagging && tree != p.doc.diff.Change.Tree
}

func scopeName(scope models.ReviewScope) string {
	switch scope.Kind {
	case models.LastTurn:
		return "last turn"
	case models.OneCommit:
		return "commit " + short(scope.Commit)
	case models.Everything:
		return "everything"
	default:
		return "unread"
	}
}

func short(hash string) string { return hash[:min(len(hash), 7)] }
