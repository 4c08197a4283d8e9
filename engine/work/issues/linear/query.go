package linear

import "slices"

// Linear charges for the product of nested page sizes, whatever comes back.
// So the list asks for few labels and relations, and a lookup for many.
const (
	listQuery = `query Issues($filter: IssueFilter!, $after: String, $labels: Int = 15, $relations: Int = 10) {
  issues(first: 50, after: $after, filter: $filter) {
    nodes { ...Fields }
    pageInfo { hasNextPage endCursor }
  }
}` + fields

	getQuery = `query Issue($id: String!, $labels: Int = 250, $relations: Int = 250) {
  issue(id: $id) { ...Fields }
}` + fields

	// hasBlockedByRelations would count finished blockers too.
	fields = `
fragment Fields on Issue {
  identifier title description url priority
  state { type }
  labels(first: $labels) { nodes { name } pageInfo { hasNextPage } }
  inverseRelations(first: $relations) {
    nodes { type issue { state { type } } }
    pageInfo { hasNextPage }
  }
}`
)

type object = map[string]any

var finishedStates = []string{"completed", "canceled", "duplicate"}

func filter(team string, labels []string) object {
	all := []object{
		{"team": object{"key": object{"eq": team}}},
		{"state": object{"type": object{"nin": finishedStates}}},
	}
	for _, label := range labels {
		all = append(all, object{"labels": object{"some": object{"name": object{"eqIgnoreCase": label}}}})
	}
	return object{"and": all}
}

type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage *bool
		EndCursor   string
	}
}

// whole tells an empty page from one that is null or missing.
func (c connection[T]) whole() bool { return c.Nodes != nil && c.PageInfo.HasNextPage != nil }

func (c connection[T]) more() bool { return *c.PageInfo.HasNextPage }

type state struct{ Type string }

// relation points at the issue that holds it. Issue is the other end.
type relation struct {
	Type  string
	Issue struct{ State state }
}

type node struct {
	Identifier, Title, Description, URL string
	Priority                            float64
	State                               state
	Labels                              connection[struct{ Name string }]
	InverseRelations                    connection[relation]
}

func (n node) whole() bool {
	return n.Identifier != "" && n.State.Type != "" && n.Labels.whole() && n.InverseRelations.whole() &&
		!slices.ContainsFunc(n.InverseRelations.Nodes, func(r relation) bool { return r.Type == "" })
}
