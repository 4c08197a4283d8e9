// Package github reads a repository's issues from GitHub. A dependency that
// cannot be looked up counts as one that blocks.
package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"jig/engine/work/forge"
	"jig/engine/work/issues"
	"jig/models"
)

const (
	pageLimit = 30
	// relationField counts open blockers. Older Enterprise servers lack it.
	relationField = "issueDependenciesSummary"
)

type provider struct {
	client *forge.Client
	repo   forge.Repo

	// noRelation is set once the server has said that it lacks relationField.
	noRelation atomic.Bool
	// watched holds the dependencies, as []int, that the last list named but did not
	// include. The next list asks about them in its first request.
	watched atomic.Value
}

// New returns the provider for a repository. One that is kept makes fewer requests.
func New(c *forge.Client, repo forge.Repo) issues.Provider {
	return &provider{client: c, repo: repo}
}

// node is an issue as the API gives it. GitHub allows it 100 labels.
type node struct {
	Number                   int
	Title, Body, URL, State  string
	Labels                   forge.Page[struct{ Name string }]
	IssueDependenciesSummary struct{ BlockedBy int }
}

func (n node) labels() []string {
	var names []string
	for _, label := range n.Labels.Nodes {
		names = append(names, label.Name)
	}
	return names
}

func (n node) hasAll(wanted []string) bool {
	have := n.labels()
	return !slices.ContainsFunc(wanted, func(want string) bool {
		return !slices.ContainsFunc(have, func(name string) bool { return strings.EqualFold(name, want) })
	})
}

// ask sends the query that build makes around the fragment Item.
func (p *provider) ask(ctx context.Context, build func(*forge.Query)) (forge.Reply, error) {
	noRelation := p.noRelation.Load()
	fields := "number title body url state labels(first:100){nodes{name}}"
	if !noRelation {
		fields += " " + relationField + "{blockedBy}"
	}
	var q forge.Query
	q.Use("fragment Item on Issue{" + fields + "}")
	build(&q)
	reply, err := p.client.Ask(ctx, p.repo, &q)
	if fault, ok := errors.AsType[*forge.Fault](err); ok && !noRelation && fault.Extensions.FieldName == relationField {
		p.noRelation.Store(true)
		return p.ask(ctx, build)
	}
	return reply, err
}

// List returns the open issues that have all the labels, oldest first.
func (p *provider) List(ctx context.Context, labels []string) ([]models.Issue, error) {
	known := blockers{}
	nodes, err := p.open(ctx, labels, known)
	if err != nil {
		return nil, err
	}
	listed := map[int]bool{}
	for _, n := range nodes {
		known[n.Number], listed[n.Number] = true, true
	}
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return !n.hasAll(labels) })
	watched := slices.DeleteFunc(p.named(nodes), func(number int) bool { return listed[number] })
	p.watched.Store(watched[:min(len(watched), blockersPerRequest)])
	return p.finish(ctx, nodes, known)
}

// open reads the open issues that have the first label. Given more, the API
// would return those with any of them.
func (p *provider) open(ctx context.Context, labels []string, known blockers) ([]node, error) {
	const field = `issues(states:OPEN,labels:%s,first:100,after:%s,orderBy:{field:CREATED_AT,direction:ASC}){
pageInfo{hasNextPage endCursor} nodes{...Item}}`
	var filter []string
	if len(labels) > 0 {
		filter = labels[:1]
	}
	watched, _ := p.watched.Load().([]int)
	var nodes []node
	cursor := ""
	for range pageLimit {
		var alias string
		var asked map[int]string
		reply, err := p.ask(ctx, func(q *forge.Query) {
			alias, asked = q.Field(field, q.Var("[String!]", filter), q.After(cursor)), askAbout(q, watched)
		})
		if err != nil {
			return nil, err
		}
		var page forge.Page[node]
		if err := reply.Decode(alias, &page); err != nil {
			return nil, err
		}
		if page.Nodes == nil || slices.ContainsFunc(page.Nodes, func(n node) bool { return n.Number == 0 }) {
			return nil, forge.ErrPartial
		}
		known.learn(reply, asked)
		nodes, cursor, watched = append(nodes, page.Nodes...), page.PageInfo.EndCursor, nil
		if !page.PageInfo.HasNextPage {
			return nodes, nil
		}
	}
	return nil, fmt.Errorf("%s has too many open issues to list; narrow them with a label", p.repo)
}

// Get returns the issue for a key such as 42 or #42, open or not.
func (p *provider) Get(ctx context.Context, key string) (models.Issue, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(key), "#"), 10, 31)
	if err != nil || number == 0 {
		return models.Issue{}, fmt.Errorf("%w: %q; give a GitHub issue by its number, such as 42", issues.ErrNotFound, key)
	}
	var alias string
	reply, err := p.ask(ctx, func(q *forge.Query) { alias = q.Field(`issue(number:%s){...Item}`, q.Var("Int!", number)) })
	if err != nil {
		return models.Issue{}, err
	}
	var n node
	err = reply.Decode(alias, &n)
	if fault, ok := errors.AsType[*forge.Fault](err); ok && fault.Type == "NOT_FOUND" {
		return models.Issue{}, fmt.Errorf("%w: #%d in %s", issues.ErrNotFound, number, p.repo)
	}
	if err != nil {
		return models.Issue{}, err
	}
	found, err := p.finish(ctx, []node{n}, blockers{})
	if err != nil {
		return models.Issue{}, err
	}
	return found[0], nil
}

// finish looks up the dependencies that are not yet known, and makes the issues.
func (p *provider) finish(ctx context.Context, nodes []node, known blockers) ([]models.Issue, error) {
	unknown := slices.DeleteFunc(p.named(nodes), func(number int) bool { _, ok := known[number]; return ok })
	for batch := range slices.Chunk(unknown, blockersPerRequest) {
		var q forge.Query
		asked := askAbout(&q, batch)
		reply, err := p.client.Ask(ctx, p.repo, &q)
		if err != nil {
			return nil, err
		}
		known.learn(reply, asked)
	}
	found := make([]models.Issue, len(nodes))
	for i, n := range nodes {
		numbers, untold := dependencies(n, p.repo)
		waits := slices.ContainsFunc(numbers, func(number int) bool { return known[number] })
		found[i] = models.Issue{
			Key: "#" + strconv.Itoa(n.Number), Title: n.Title, Body: n.Body, URL: n.URL,
			Labels: n.labels(), Priority: priority(n.labels()), Planned: n.State == "OPEN",
			Blocked: waits || untold || n.IssueDependenciesSummary.BlockedBy > 0,
		}
	}
	return found, nil
}
