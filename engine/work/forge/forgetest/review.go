package forgetest

import (
	"fmt"
	"slices"
	"time"
)

// remark is a review, or a comment in a thread.
type remark struct {
	id                  int
	author, body, state string
	// A review is of a commit, and has a time.
	commit string
	at     time.Time
}

// Thread is a review thread.
type Thread struct {
	pull               *Pull
	path               string
	line               int
	resolved, outdated bool
	remarks            []remark
}

// Comment starts a review thread on a line. An empty author is a deleted account.
func (p *Pull) Comment(author, path string, line int, body string) *Thread {
	t := &Thread{pull: p, path: path, line: line}
	p.update(func() {
		t.add(author, body, "SUBMITTED")
		p.threads = append(p.threads, t)
	})
	return t
}

func (t *Thread) add(author, body, state string) {
	t.remarks = append(t.remarks, remark{id: t.pull.repo.server.nextSerial(), author: author, body: body, state: state})
}

// Reply adds to the thread. The agent's replies are by Viewer.
func (t *Thread) Reply(author, body string) *Thread {
	t.pull.update(func() { t.add(author, body, "SUBMITTED") })
	return t
}

// DraftReply adds a comment by Viewer that is not yet submitted.
func (t *Thread) DraftReply(body string) *Thread {
	t.pull.quietly(func() { t.add(Viewer, body, "PENDING") })
	return t
}

// Resolve resolves the thread.
func (t *Thread) Resolve() { t.pull.quietly(func() { t.resolved = true }) }

// Outdate marks the thread's line as changed since.
func (t *Thread) Outdate() { t.pull.quietly(func() { t.outdated = true }) }

// RequestChanges replaces the author's review with one that asks for changes.
func (p *Pull) RequestChanges(author, body string) *Pull {
	return p.review(author, body, "CHANGES_REQUESTED")
}

// Approve replaces the author's review with an approval.
func (p *Pull) Approve(author string) *Pull { return p.review(author, "", "APPROVED") }

func (p *Pull) review(author, body, state string) *Pull {
	return p.update(func() {
		p.reviews = slices.DeleteFunc(p.reviews, func(r remark) bool { return r.author == author })
		p.reviews = append(p.reviews, remark{p.repo.server.nextSerial(), author, body, state, p.head(), p.repo.server.now()})
	})
}

func (t *Thread) render() object {
	var line any
	if t.line > 0 && !t.outdated {
		line = t.line
	}
	return object{
		"isResolved": t.resolved, "isOutdated": t.outdated, "path": t.path, "line": line,
		"comments": listOf(t.pull.repo.server, t.remarks, t.pull.renderRemark),
	}
}

func (p *Pull) renderRemark(r remark) object {
	return object{
		"id": fmt.Sprint("remark-", r.id), "url": fmt.Sprintf("%s#discussion_r%d", p.URL(), r.id),
		"body": r.body, "state": r.state, "isMinimized": false,
		"commit": object{"oid": r.commit}, "submittedAt": r.at.UTC().Format(time.RFC3339),
		"author": user(r.author), "viewerDidAuthor": r.author == Viewer,
	}
}
