package forgetest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Pull is a pull request. Its setters return it, so that they chain.
type Pull struct {
	Number int

	repo                            *Repo
	branch, base, author, headOwner string
	state, mergeable                string
	draft, fork                     bool
	created, updated                time.Time
	// revision orders updates that the clock cannot.
	revision int
	commits  []Commit
	checks   []check
	threads  []*Thread
	reviews  []remark
}

// Commit is a commit in a pull request.
type Commit struct {
	Hash, Message string
	Merge         bool
}

// OpenDraft opens a draft into main, by Viewer, with no checks or conflicts and
// one commit, whose subject is a Conventional Commit.
func (r *Repo) OpenDraft(branch, head string) *Pull {
	p := &Pull{
		repo: r, branch: branch, base: "main", author: Viewer, headOwner: r.owner,
		state: "OPEN", mergeable: "MERGEABLE", draft: true, commits: []Commit{{Hash: head, Message: "feat: start"}},
	}
	return p.update(func() {
		p.Number, p.created = r.nextNumber(), r.server.now()
		r.pulls = append(r.pulls, p)
	})
}

// quietly makes a change that GitHub does not count as an update.
func (p *Pull) quietly(change func()) *Pull {
	p.repo.server.locked(change)
	return p
}

func (p *Pull) update(change func()) *Pull {
	return p.quietly(func() {
		change()
		p.updated, p.revision = p.repo.server.now(), p.repo.server.nextSerial()
	})
}

func (s *Server) nextSerial() int {
	s.serial++
	return s.serial
}

// URL is the pull request's web address.
func (p *Pull) URL() string { return fmt.Sprintf("%s/pull/%d", p.repo.URL(), p.Number) }

// FromFork makes it come from the owner's fork.
func (p *Pull) FromFork(owner string) *Pull {
	return p.quietly(func() { p.fork, p.headOwner = true, owner })
}

// By sets the author.
func (p *Pull) By(login string) *Pull { return p.quietly(func() { p.author = login }) }

// CreatedAt sets when it was opened.
func (p *Pull) CreatedAt(when time.Time) *Pull { return p.quietly(func() { p.created = when }) }

// Into sets the base branch.
func (p *Pull) Into(base string) *Pull { return p.update(func() { p.base = base }) }

// Push adds a commit, which has no checks yet.
func (p *Pull) Push(head, message string) *Pull {
	return p.update(func() { p.commits, p.checks = append(p.commits, Commit{Hash: head, Message: message}), nil })
}

// ForcePush replaces the commits, oldest first, and drops the checks.
func (p *Pull) ForcePush(first Commit, rest ...Commit) *Pull {
	return p.update(func() { p.commits, p.checks = slices.Concat([]Commit{first}, rest), nil })
}

// SetMergeable takes MERGEABLE, CONFLICTING or UNKNOWN.
func (p *Pull) SetMergeable(state string) *Pull { return p.quietly(func() { p.mergeable = state }) }

// Conflict makes it unable to merge.
func (p *Pull) Conflict() *Pull { return p.SetMergeable("CONFLICTING") }

// MarkReady makes it ready for review.
func (p *Pull) MarkReady() *Pull { return p.update(func() { p.draft = false }) }

// Merge merges it.
func (p *Pull) Merge() *Pull {
	return p.update(func() { p.state, p.draft, p.mergeable = "MERGED", false, "UNKNOWN" })
}

// Close closes it unmerged.
func (p *Pull) Close() *Pull { return p.update(func() { p.state = "CLOSED" }) }

// Reopen opens it again.
func (p *Pull) Reopen() *Pull { return p.update(func() { p.state = "OPEN" }) }

func (p *Pull) render() object {
	s, comments := p.repo.server, 0
	for _, t := range p.threads {
		comments += len(t.remarks)
	}
	return object{
		"__typename": "PullRequest", "number": p.Number, "url": p.URL(), "title": "Work on " + p.branch,
		"state": p.state, "closed": p.state != "OPEN", "isDraft": p.draft, "mergeable": p.mergeable,
		"createdAt": p.created.UTC().Format(time.RFC3339), "updatedAt": p.updated.UTC().Format(time.RFC3339),
		"headRefName": p.branch, "headRefOid": p.head(), "baseRefName": p.base, "author": user(p.author),
		"isCrossRepository": p.fork, "headRepositoryOwner": user(p.headOwner), "totalCommentsCount": comments,
		"commits":                  listOf(s, p.commits, p.renderCommit),
		"reviewThreads":            listOf(s, p.threads, (*Thread).render),
		"latestOpinionatedReviews": listOf(s, p.reviews, p.renderRemark),
		"reviews":                  listOf(s, p.reviews, p.renderRemark),
	}
}

func (p *Pull) head() string { return p.commits[len(p.commits)-1].Hash }

func (p *Pull) renderCommit(c Commit) object {
	headline, _, _ := strings.Cut(c.Message, "\n")
	if runes := []rune(headline); len(runes) > 70 {
		headline = string(runes[:69]) + "…"
	}
	parents := []object{{}}
	if c.Merge {
		parents = append(parents, object{})
	}
	var rollup any
	if c.Hash == p.head() && len(p.checks) > 0 {
		rollup = p.renderRollup()
	}
	return object{"commit": object{
		"__typename": "Commit", "url": p.repo.URL() + "/commit/" + c.Hash,
		"oid": c.Hash, "message": c.Message, "messageHeadline": headline, "statusCheckRollup": rollup,
		"parents": listOf(p.repo.server, parents, func(o object) object { return o }),
	}}
}
