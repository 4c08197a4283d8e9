package forgetest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// object is a GraphQL object. A field's value is a scalar, nil, an object, a
// list of objects, a problem, or a resolver that gives one of those.
type object map[string]any

type resolver = func(arguments) any

type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a arguments) number(name string) int {
	switch n := a[name].(type) {
	case int64:
		return int(n)
	case float64:
		return int(n)
	default:
		return 0
	}
}

// allows reports whether a list argument is absent or has any of the values.
func (a arguments) allows(name string, values ...string) bool {
	if a[name] == nil {
		return true
	}
	list, ok := a[name].([]any)
	if !ok {
		list = []any{a[name]}
	}
	return slices.ContainsFunc(list, func(item any) bool {
		return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, item.(string)) })
	})
}

type execution struct {
	server *Server
	*operation
	problems []problem
}

// object answers a selection. A null in a field that may not have one makes
// the whole object null, as GraphQL demands.
func (e *execution) object(from object, selections ast.SelectionSet, path []any) any {
	kind, _ := from["__typename"].(string)
	fields := flatten(selections, func(condition string) bool {
		possible := e.server.schema.PossibleTypes[condition]
		return kind == "" || slices.ContainsFunc(possible, func(d *ast.Definition) bool { return d.Name == kind })
	})
	answer := map[string]any{}
	for _, field := range fields {
		if _, done := answer[field.Alias]; done {
			continue
		}
		var below ast.SelectionSet
		for _, same := range fields {
			if same.Alias == field.Alias {
				below = append(below, same.SelectionSet...)
			}
		}
		value := e.value(e.resolve(from, field), below, append(slices.Clip(path), field.Alias))
		if value == nil && field.Definition.Type.NonNull {
			return nil
		}
		answer[field.Alias] = value
	}
	return answer
}

func (e *execution) resolve(from object, field *ast.Field) any {
	name := field.ObjectDefinition.Name + "." + field.Name
	if kind, broken := e.server.broken[name]; broken {
		return problem{Type: kind, Message: "Could not resolve " + name}
	}
	value, ok := from[field.Name]
	if !ok || len(field.Directives) > 0 {
		e.server.t.Errorf("forgetest: the stand-in does not model this use of %s", name)
	}
	if resolve, ok := value.(resolver); ok {
		return resolve(field.ArgumentMap(e.variables))
	}
	return value
}

func (e *execution) value(value any, selections ast.SelectionSet, path []any) any {
	switch v := value.(type) {
	case problem:
		v.Path = path
		e.problems = append(e.problems, v)
		return nil
	case object:
		return e.object(v, selections, path)
	case []object:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = e.value(item, selections, append(slices.Clip(path), i))
		}
		return list
	default:
		return value
	}
}

// connection returns the page of items that the arguments ask for.
func connection[T any](s *Server, args arguments, items []T, render func(T) object) object {
	start, end := 0, len(items)
	if after := args["after"]; after != nil {
		n, err := strconv.Atoi(strings.TrimPrefix(args.text("after"), "cursor:"))
		if err != nil {
			s.t.Errorf("forgetest: %q is not a cursor", after)
		}
		start = min(n, end)
	}
	size := args.number("first") + args.number("last")
	if s.pageSize > 0 {
		size = min(size, s.pageSize)
	}
	if args["first"] != nil {
		end = min(end, start+size)
	} else {
		start = max(start, end-size)
	}
	nodes := []object{}
	var cursor any
	for _, item := range items[start:end] {
		nodes, cursor = append(nodes, render(item)), "cursor:"+strconv.Itoa(end)
	}
	return object{
		"totalCount": len(items), "nodes": nodes,
		"pageInfo": object{"hasNextPage": end < len(items), "hasPreviousPage": start > 0, "endCursor": cursor},
	}
}

// listOf is a connection that takes no filter.
func listOf[T any](s *Server, items []T, render func(T) object) resolver {
	return func(args arguments) any { return connection(s, args, items, render) }
}
