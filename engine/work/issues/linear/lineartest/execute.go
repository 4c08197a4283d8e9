package lineartest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Linear's limits on one query.
const (
	maxPoints   = 10000
	maxPage     = 250
	defaultPage = 50
)

type object = map[string]any

// resolver is a field that takes arguments, or that would lead round a cycle.
type resolver func(args object) any

// execution is the answering of one valid query.
type execution struct {
	*Server
	variables object
	missing   bool
}

func (x *execution) root() object {
	return object{
		"issue": resolver(func(args object) any { return x.issue(args["id"].(string)) }),
		"issues": resolver(func(args object) any {
			var found []any
			for _, issue := range x.issues {
				team, _, _ := strings.Cut(issue.Key, "-")
				subject := x.issue(issue.Key)
				subject["team"], subject["labels"] = object{"key": team}, labels(issue)
				if matches(args["filter"], subject) {
					found = append(found, x.issue(issue.Key))
				}
			}
			return paged(found)(args)
		}),
	}
}

func (x *execution) issue(key string) object {
	i := x.index(key)
	if i < 0 {
		x.missing = true
		return nil
	}
	issue := x.issues[i]
	var relations []any
	for n, other := range slices.Concat(issue.RelatedTo, issue.BlockedBy) {
		kind := "blocks"
		if n < len(issue.RelatedTo) {
			kind = "related"
		}
		relations = append(relations, object{"type": kind, "issue": resolver(func(object) any { return x.issue(other) })})
	}
	fields := object{
		"identifier": key, "title": issue.Title, "url": "https://linear.example/acme/issue/" + key,
		"priority": float64(issue.Priority), "state": object{"type": issue.State},
		"labels": paged(labels(issue)), "inverseRelations": paged(relations),
	}
	if issue.Body != "" {
		fields["description"] = issue.Body
	}
	return fields
}

func labels(issue Issue) (list []any) {
	for _, name := range issue.Labels {
		list = append(list, object{"name": name})
	}
	return list
}

// matches applies a filter, whose shape follows that of its subject.
func matches(filter, subject any) bool {
	conditions, _ := filter.(object)
	for name, want := range conditions {
		var ok bool
		switch name {
		case "and":
			ok = !slices.ContainsFunc(want.([]any), func(part any) bool { return !matches(part, subject) })
		case "some":
			ok = slices.ContainsFunc(subject.([]any), func(item any) bool { return matches(want, item) })
		case "eq":
			ok = want == subject
		case "eqIgnoreCase":
			ok = strings.EqualFold(want.(string), subject.(string))
		case "nin":
			ok = !slices.Contains(want.([]any), subject)
		default:
			ok = matches(want, subject.(object)[name])
		}
		if !ok {
			return false
		}
	}
	return true
}

func pageSize(args object) int {
	if size, err := strconv.Atoi(fmt.Sprint(args["first"])); err == nil {
		return size
	}
	return defaultPage
}

func paged(all []any) resolver {
	return func(args object) any {
		start, _ := strconv.Atoi(strings.TrimPrefix(fmt.Sprint(args["after"]), "cursor-"))
		start = min(start, len(all))
		end := min(start+pageSize(args), len(all))
		return object{
			"nodes":    all[start:end],
			"pageInfo": object{"hasNextPage": end < len(all), "endCursor": "cursor-" + strconv.Itoa(end)},
		}
	}
}

// pick keeps the selected fields of a value.
func (x *execution) pick(set ast.SelectionSet, value any) any {
	switch value := value.(type) {
	case []any:
		list := []any{}
		for _, item := range value {
			list = append(list, x.pick(set, item))
		}
		return list
	case object:
		picked := object{}
		for _, f := range flatten(set) {
			inner := value[f.Name]
			if resolve, ok := inner.(resolver); ok {
				inner = resolve(f.ArgumentMap(x.variables))
			}
			picked[f.Alias] = x.pick(f.SelectionSet, inner)
		}
		return picked
	}
	return value
}

// cost counts a tenth of a point for a scalar and one for an object, times the
// size of each page around it.
func (x *execution) cost(set ast.SelectionSet) (points float64) {
	for _, f := range flatten(set) {
		switch size := pageSize(f.ArgumentMap(x.variables)); {
		case len(f.SelectionSet) == 0:
			points += 0.1
		case size < 1 || size > maxPage:
			x.t.Errorf("the Linear stand-in has no page of %d %s", size, f.Name)
		case strings.HasSuffix(f.Definition.Type.Name(), "Connection"):
			points += float64(size) * x.cost(f.SelectionSet)
		default:
			points += 1 + x.cost(f.SelectionSet)
		}
	}
	return points
}

func flatten(set ast.SelectionSet) (fields []*ast.Field) {
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			fields = append(fields, s)
		case *ast.FragmentSpread:
			fields = append(fields, flatten(s.Definition.SelectionSet)...)
		case *ast.InlineFragment:
			fields = append(fields, flatten(s.SelectionSet)...)
		}
	}
	return fields
}
