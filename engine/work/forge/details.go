package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// detailsPerRequest keeps a query well inside the time that GitHub allows it.
const detailsPerRequest = 25

// detail is one connection of one pull request, read to its end.
type detail struct {
	subject string
	// field selects the connection as "page", given a size and a cursor.
	field string
	// size is the expected length. GitHub charges for the size asked for.
	size  int
	stamp stamp
	// digest turns all the nodes into findings. With gap, some were hidden.
	digest func(nodes []json.RawMessage, gap bool) (findings, error)

	number int
	cursor string
	nodes  []json.RawMessage
	gap    bool
	found  findings
	err    error
}

// details lists the connections that the summary shows to be worth reading.
func (s *summary) details(now time.Time) []*detail {
	all := slices.DeleteFunc([]*detail{s.commits(), s.checks(), s.threads(now), s.reviews()},
		func(d *detail) bool { return d == nil })
	for _, d := range all {
		d.number = s.Number
	}
	return all
}

func (d *detail) key(repo Repo) cacheKey { return cacheKey{repo, d.subject, d.number} }

// complete gives each detail its findings or its error, asking only for those
// that have changed.
func (c *Client) complete(ctx context.Context, repo Repo, details []*detail) {
	var queue []*detail
	for _, d := range details {
		var ok bool
		if d.found, ok = c.cache.get(d.key(repo), d.stamp, c.now()); !ok {
			queue = append(queue, d)
		}
	}
	for range pageLimit {
		var unfinished []*detail
		c.inBatches(repo, len(queue), detailsPerRequest, func(from, to int) error {
			more, err := c.readPage(ctx, repo, queue[from:to])
			unfinished = append(unfinished, more...)
			return err
		})
		queue = unfinished
	}
	for _, d := range queue {
		d.err = fmt.Errorf("pull request #%d has too many %s to read; look at it on GitHub", d.number, d.subject)
	}
}

// readPage reads a page of each detail in one request, and returns those that have more.
func (c *Client) readPage(ctx context.Context, repo Repo, batch []*detail) (unfinished []*detail, err error) {
	var q Query
	aliases := make([]string, len(batch))
	for i, d := range batch {
		aliases[i] = q.Field("pullRequest(number:%s){"+d.field+"}",
			q.Var("Int!", d.number), q.Var("Int!", min(max(d.size, 1), 100)), q.After(d.cursor))
	}
	reply, err := c.Ask(ctx, repo, &q)
	for i, d := range batch {
		more := false
		d.err = err
		if err == nil {
			more, d.err = d.read(reply, aliases[i])
		}
		if more {
			unfinished = append(unfinished, d)
			continue
		}
		if d.err == nil {
			d.found, d.err = d.digest(d.nodes, d.gap)
		}
		if d.err == nil {
			c.cache.put(d.key(repo), d.stamp, d.found, c.now())
		}
	}
	return unfinished, err
}

func (d *detail) read(reply Reply, alias string) (more bool, err error) {
	type holder struct{ Page Page[json.RawMessage] }
	var pull struct {
		holder
		// Checks hang below the last commit.
		Tip Page[struct{ Commit struct{ Runs holder } }]
	}
	gap, err := reply.decode(alias, &pull, hiddenRuns)
	if err != nil {
		return false, err
	}
	page := pull.Page
	if len(pull.Tip.Nodes) > 0 {
		page = pull.Tip.Nodes[0].Commit.Runs.Page
	} else if page.Nodes == nil {
		return false, ErrPartial
	}
	d.nodes, d.gap = append(d.nodes, page.Nodes...), d.gap || gap
	d.cursor, d.size = page.PageInfo.EndCursor, 100
	return page.PageInfo.HasNextPage, nil
}

// typed adapts a digest of one kind of node. Null nodes are skipped if GitHub
// said that the token may not read them, and are an error otherwise.
func typed[T any](digest func(nodes []T, gap bool) findings) func([]json.RawMessage, bool) (findings, error) {
	return func(raw []json.RawMessage, gap bool) (findings, error) {
		nodes := make([]T, 0, len(raw))
		for _, data := range raw {
			var node *T
			if json.Unmarshal(data, &node) != nil || node == nil && !gap {
				return findings{}, ErrPartial
			}
			if node != nil {
				nodes = append(nodes, *node)
			}
		}
		return digest(nodes, gap), nil
	}
}

// assemble copies the findings, so that a caller cannot change what is kept.
func assemble(s *summary, details []*detail) (*models.PullRequest, error) {
	pr := s.outline()
	for _, d := range details {
		if d.err != nil {
			return nil, d.err
		}
		if d.found.checks != "" {
			pr.Checks = d.found.checks
		}
		pr.Failures = append(pr.Failures, d.found.failures...)
		pr.Comments = append(pr.Comments, d.found.comments...)
		pr.Commits = append(pr.Commits, d.found.commits...)
	}
	return pr, nil
}

type commitNode struct {
	Commit struct {
		Oid, Message string
		Parents      struct{ TotalCount int }
	}
}

// commits reads whole messages, because GitHub cuts a long headline.
func (s *summary) commits() *detail {
	return &detail{
		subject: "commits",
		field: `page:commits(first:%s,after:%s){pageInfo{hasNextPage endCursor}
nodes{commit{oid message parents(first:1){totalCount}}}}`,
		size:  s.Tip.TotalCount,
		stamp: stampOf(s.HeadRefOid, s.BaseRefName, s.Tip.TotalCount),
		digest: typed(func(nodes []commitNode, _ bool) (f findings) {
			for _, node := range nodes {
				if commit := node.Commit; commit.Parents.TotalCount < 2 {
					subject, _, _ := strings.Cut(commit.Message, "\n")
					f.commits = append(f.commits, models.Commit{Hash: commit.Oid, Subject: strings.Clone(strings.TrimSpace(subject))})
				}
			}
			return f
		}),
	}
}
