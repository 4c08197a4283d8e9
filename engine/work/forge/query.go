package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Query collects fields of one repository for one request. Values travel only
// as variables, never in its text.
type Query struct {
	fields, declared, fragments []string
	values                      []any
}

// Var declares a variable of a GraphQL type, and returns its name with the $.
func (q *Query) Var(kind string, value any) string {
	name := fmt.Sprintf("$v%d", len(q.values))
	q.declared, q.values = append(q.declared, name+":"+kind), append(q.values, value)
	return name
}

// After declares a cursor. An empty one asks for the first page.
func (q *Query) After(cursor string) string {
	if cursor == "" {
		return q.Var("String", nil)
	}
	return q.Var("String", cursor)
}

// Field adds a field, with names from Var in place of the verbs, and returns
// the alias under which Reply.Decode finds it.
func (q *Query) Field(format string, vars ...any) string {
	alias := fmt.Sprintf("f%d", len(q.fields))
	q.fields = append(q.fields, alias+":"+fmt.Sprintf(format, vars...))
	return alias
}

// Use adds a fragment's definition, once. GitHub refuses one that is unused.
func (q *Query) Use(fragment string) {
	if !slices.Contains(q.fragments, fragment) {
		q.fragments = append(q.fragments, fragment)
	}
}

func (q *Query) encode(repo Repo) ([]byte, error) {
	variables := map[string]any{"owner": repo.Owner, "name": repo.Name}
	for i, value := range q.values {
		variables[fmt.Sprintf("v%d", i)] = value
	}
	text := fmt.Sprintf("query($owner:String! $name:String! %s){repository(owner:$owner,name:$name){\n%s\n}}\n%s",
		strings.Join(q.declared, " "), strings.Join(q.fields, "\n"), strings.Join(q.fragments, "\n"))
	return json.Marshal(map[string]any{"query": text, "variables": variables})
}

// Fault is an error that GitHub lists beside its data, or instead of it.
type Fault struct {
	// Type is NOT_FOUND, FORBIDDEN or the like, and may be empty.
	Type       string
	Message    string
	Path       []json.RawMessage
	Extensions struct {
		// FieldName is set when the server's schema lacks that field.
		FieldName string
	}
}

func (f *Fault) Error() string {
	fix := "try again later"
	switch f.Type {
	case "NOT_FOUND":
		fix = "check that it exists and that the login may see it"
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		fix = "let the token read contents, pull requests, commit statuses and issues"
	}
	return fmt.Sprintf("GitHub answered %q; %s", cmp.Or(f.Message, f.Type), fix)
}

// step returns the index of a name in the fault's path, or -1.
func (f *Fault) step(name string) int {
	return slices.IndexFunc(f.Path, func(step json.RawMessage) bool { return string(step) == `"`+name+`"` })
}

// ErrPartial is the error for a reply that lacks something and does not say why.
var ErrPartial = errors.New("GitHub's reply was incomplete; try again later")

// Reply holds the fields of a Query, each of which may have failed by itself.
type Reply struct {
	fields map[string]json.RawMessage
	faults []*Fault
}

// Ask makes one request. It fails if any error is not confined to one field.
func (c *Client) Ask(ctx context.Context, repo Repo, q *Query) (Reply, error) {
	body, err := q.encode(repo)
	if err != nil {
		return Reply{}, err
	}
	if err := c.paceOf(repo).check(repo, c.now()); err != nil {
		return Reply{}, err
	}
	res, err := c.exchange(ctx, repo.Host, body)
	c.paceOf(repo).note(err, c.now())
	if err != nil {
		return Reply{}, err
	}
	for _, fault := range res.Errors {
		if res.Data.Repository == nil || len(fault.Path) < 2 || fault.step("repository") != 0 {
			return Reply{}, fault
		}
	}
	if res.Data.Repository == nil {
		return Reply{}, ErrPartial
	}
	return Reply{res.Data.Repository, res.Errors}, nil
}

// Decode fills into from a field that is whole: one that is null, or has an
// error anywhere below it, gives an error.
func (r Reply) Decode(alias string, into any) error {
	_, err := r.decode(alias, into, func(*Fault) bool { return false })
	return err
}

// decode is Decode, but a fault for which bearable is true sets gap instead of failing.
func (r Reply) decode(alias string, into any, bearable func(*Fault) bool) (gap bool, err error) {
	for _, fault := range r.faults {
		if fault.step(alias) != 1 {
			continue
		}
		if !bearable(fault) {
			return false, fault
		}
		gap = true
	}
	if raw := r.fields[alias]; string(raw) == "null" || json.Unmarshal(raw, into) != nil {
		return false, ErrPartial
	}
	return gap, nil
}

// Page is one page of a connection, with whichever parts were selected.
type Page[T any] struct {
	TotalCount int
	PageInfo   struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []T
}

// overflows needs totalCount to have been selected.
func (p Page[T]) overflows() bool { return p.TotalCount > len(p.Nodes) }
