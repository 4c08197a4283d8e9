package forge

import (
	"context"
	"fmt"
	"slices"
	"time"

	"jig/models"
)

const (
	// branchesPerRequest keeps a query at under a sixth of GitHub's node limit.
	branchesPerRequest = 50
	// pageLimit ends a connection that never does.
	pageLimit = 30
)

// Branch is a worker's branch.
type Branch struct {
	Name string
	// Since is when the worker was made.
	Since time.Time
	// Number pins its pull request once that is known.
	Number int
}

// Lookup is the answer for one branch. With neither field set, the branch
// certainly has no pull request. One that has ended comes without Failures,
// Comments and Commits.
type Lookup struct {
	PR  *models.PullRequest
	Err error
}

// PullRequests answers for each branch, in order. While nothing changes that
// takes one request for up to 50 branches; details that have changed take another.
func (c *Client) PullRequests(ctx context.Context, repo Repo, branches []Branch) []Lookup {
	c.cache.sweep(c.now())
	found := make([]match, len(branches))
	c.inBatches(repo, len(branches), branchesPerRequest, func(from, to int) error {
		batch, err := c.summaries(ctx, repo, branches[from:to])
		copy(found[from:], batch)
		return err
	})
	needed := make([][]*detail, len(found))
	for i, m := range found {
		if m.summary != nil && m.summary.open() {
			needed[i] = m.summary.details(c.now())
		}
	}
	c.complete(ctx, repo, slices.Concat(needed...))

	lookups := make([]Lookup, len(found))
	for i, m := range found {
		lookups[i].Err = m.err
		if m.summary != nil {
			lookups[i].PR, lookups[i].Err = assemble(m.summary, needed[i])
		}
	}
	return lookups
}

// match is a Lookup before its details. At most one field is set.
type match struct {
	summary *summary
	err     error
}

// The order is by update so that the first page shows any change, even to a
// pull request that was far down the list.
const byName = `pullRequests(headRefName:%s,first:5,orderBy:{field:UPDATED_AT,direction:DESC}){totalCount nodes{...Summary}}`

// summaries makes one request. If that fails, each match has its error too.
func (c *Client) summaries(ctx context.Context, repo Repo, branches []Branch) ([]match, error) {
	var q Query
	q.Use(summaryFragment)
	q.Use(identityFragment)
	aliases := make([]string, len(branches))
	for i, branch := range branches {
		if branch.Number > 0 {
			aliases[i] = q.Field(`pullRequest(number:%s){...Summary}`, q.Var("Int!", branch.Number))
		} else {
			aliases[i] = q.Field(byName, q.Var("String!", branch.Name))
		}
	}
	reply, err := c.Ask(ctx, repo, &q)
	found := make([]match, len(branches))
	for i, branch := range branches {
		switch {
		case err != nil:
			found[i].err = err
		case branch.Number > 0:
			found[i] = pinned(reply, aliases[i])
		case branch.Name != "": // GitHub may take an empty name for no filter
			found[i] = c.unpinned(ctx, repo, branch, reply, aliases[i])
		}
	}
	return found, err
}

func pinned(reply Reply, alias string) match {
	var s summary
	if _, err := reply.decode(alias, &s, hiddenRuns); err != nil {
		return match{err: err}
	}
	if !s.whole() {
		return match{err: ErrPartial}
	}
	return match{summary: &s}
}

func (c *Client) unpinned(ctx context.Context, repo Repo, branch Branch, reply Reply, alias string) match {
	var page Page[summary]
	if _, err := reply.decode(alias, &page, hiddenRuns); err != nil {
		return match{err: err}
	}
	seen := make([]identity, len(page.Nodes))
	for i := range page.Nodes {
		seen[i] = page.Nodes[i].identity
	}
	best, err := choose(repo, branch, seen)
	switch {
	case err != nil, page.Nodes == nil:
		return match{err: ErrPartial}
	case best >= 0 && (seen[best].open() || !page.overflows()):
		return match{summary: &page.Nodes[best]}
	case !page.overflows():
		return match{}
	}

	// Other people's pull requests from a branch of this name fill the page.
	key := cacheKey{repo: repo, subject: "branch " + branch.Name}
	stamp := stampOf(branch.Since.Unix(), page.TotalCount, seen)
	known, ok := c.cache.get(key, stamp, c.now())
	if !ok {
		if known.number, err = c.search(ctx, repo, branch); err != nil {
			return match{err: err}
		}
		c.cache.put(key, stamp, known, c.now())
	}
	branch.Number = known.number
	if branch.Number == 0 {
		return match{}
	}
	if i := slices.IndexFunc(seen, func(i identity) bool { return i.Number == branch.Number }); i >= 0 {
		return match{summary: &page.Nodes[i]}
	}
	found, _ := c.summaries(ctx, repo, []Branch{branch})
	return found[0]
}

// search reads every pull request from a branch of this name, and returns the
// number of the worker's, or 0.
func (c *Client) search(ctx context.Context, repo Repo, branch Branch) (int, error) {
	const field = `pullRequests(headRefName:%s,first:100,after:%s,orderBy:{field:CREATED_AT,direction:DESC}){
pageInfo{hasNextPage endCursor} nodes{...Identity}}`
	var seen []identity
	cursor := ""
	for range pageLimit {
		var q Query
		q.Use(identityFragment)
		alias := q.Field(field, q.Var("String!", branch.Name), q.After(cursor))
		reply, err := c.Ask(ctx, repo, &q)
		if err != nil {
			return 0, err
		}
		var page Page[identity]
		if err := reply.Decode(alias, &page); err != nil {
			return 0, err
		}
		seen, cursor = append(seen, page.Nodes...), page.PageInfo.EndCursor
		best, err := choose(repo, branch, seen)
		switch last := !page.PageInfo.HasNextPage; {
		case err != nil, page.Nodes == nil:
			return 0, ErrPartial
		case best >= 0 && (last || seen[best].open()):
			return seen[best].Number, nil
		case last:
			return 0, nil
		}
	}
	return 0, fmt.Errorf("too many pull requests come from branches named %s; use another name", branch.Name)
}
