// Package linear reads issues from Linear's GraphQL API. A reply that is not
// whole is an error, and no error holds the API key.
package linear

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/engine/work/issues"
	"jig/models"
)

// Options configures a provider.
type Options struct {
	// Key is a personal API key; Team, a team's key, such as "ENG".
	Key, Team string
	// Stored, if set, gives the key in place of Key.
	Stored Secret
	// Endpoint is empty for Linear itself. It must be https, or http on loopback.
	Endpoint string
	// Now is the clock for rate limits. Nil means time.Now.
	Now func() time.Time
}

// Secret is an API key in a secret store.
type Secret interface {
	Value(context.Context) (string, error)
	// Drop has the next Value read the store again.
	Drop()
}

// maxPages ends a listing that would use up the hour's requests.
const maxPages = 40

type provider struct {
	*client
	team string
}

// New returns a provider that is safe for concurrent use. Keep it: it
// remembers a rate limit, and sends nothing until that has passed.
func New(o Options) issues.Provider {
	return provider{newClient(o), strings.ToUpper(strings.TrimSpace(o.Team))}
}

func (p provider) List(ctx context.Context, labels []string) ([]models.Issue, error) {
	if p.team == "" {
		return nil, errors.New(`set issues.team to the key of a Linear team, such as "ENG"`)
	}
	variables := object{"filter": filter(p.team, labels)}
	var list []models.Issue
	// An issue that changes between two requests can turn up on both pages.
	seen := map[string]bool{}
	for range maxPages {
		var data struct{ Issues connection[node] }
		if err := p.query(ctx, listQuery, variables, &data); err != nil {
			return nil, err
		}
		if !data.Issues.whole() {
			return nil, errPartial
		}
		for _, n := range data.Issues.Nodes {
			issue, err := p.complete(ctx, n)
			if err != nil {
				return nil, err
			}
			if !seen[issue.Key] {
				list, seen[issue.Key] = append(list, issue), true
			}
		}
		if !data.Issues.more() {
			return list, nil
		}
		cursor := data.Issues.PageInfo.EndCursor
		if cursor == "" || cursor == variables["after"] {
			return nil, errPartial
		}
		variables["after"] = cursor
	}
	return nil, fmt.Errorf("team %s has more unfinished issues than jig reads in %d pages; choose some by label", p.team, maxPages)
}

// complete looks a listed issue up by itself if the list had no room for all
// its labels or relations.
func (p provider) complete(ctx context.Context, n node) (models.Issue, error) {
	if !n.whole() {
		return models.Issue{}, errPartial
	}
	if n.Labels.more() || n.InverseRelations.more() {
		return p.Get(ctx, n.Identifier)
	}
	return n.issue(), nil
}

// Get takes "ENG-123" in any case, the issue's address, or its bare number.
func (p provider) Get(ctx context.Context, key string) (models.Issue, error) {
	id, ok := p.identifier(key)
	if !ok {
		return models.Issue{}, fmt.Errorf("%w: a Linear key looks like ENG-123", issues.ErrNotFound)
	}
	var data struct{ Issue node }
	err := p.query(ctx, getQuery, object{"id": id}, &data)
	switch {
	case errors.Is(err, issues.ErrNotFound):
		return models.Issue{}, fmt.Errorf("%w: %s in Linear", err, id)
	case err != nil:
		return models.Issue{}, err
	case !data.Issue.whole():
		return models.Issue{}, errPartial
	}
	return data.Issue.issue(), nil
}

func (p provider) identifier(key string) (string, bool) {
	key = strings.TrimSpace(key)
	if _, rest, ok := strings.Cut(key, "/issue/"); ok {
		key = rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	team, number, ok := strings.Cut(strings.ToUpper(key), "-")
	if !ok {
		team, number = p.team, strings.TrimPrefix(key, "#")
	}
	return team + "-" + number, team != "" && number != "" && strings.Trim(number, "0123456789") == ""
}

func (n node) issue() models.Issue {
	issue := models.Issue{
		Key: n.Identifier, Title: n.Title, Body: n.Description, URL: n.URL,
		Planned: n.State.Type == "unstarted",
		// A relation that was not seen may be a blocker.
		Blocked: n.InverseRelations.more(),
	}
	if n.Priority >= 1 && n.Priority <= 4 {
		issue.Priority = int(n.Priority)
	}
	for _, label := range n.Labels.Nodes {
		issue.Labels = append(issue.Labels, label.Name)
	}
	for _, r := range n.InverseRelations.Nodes {
		if r.Type == "blocks" && !slices.Contains(finishedStates, r.Issue.State.Type) {
			issue.Blocked = true
		}
	}
	return issue
}
