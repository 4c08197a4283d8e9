package forgetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"jig/engine/sys/testkit"
)

const nodeLimit = 500_000

// Read before any test empties the environment.
var schemaPath = os.Getenv("JIG_TEST_GITHUB_SCHEMA")

var loadSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		return nil, err
	}
	doc, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: schemaPath, Input: string(text)})
	if err != nil {
		return nil, err
	}
	// The parser refuses some of GitHub's field directives, and none affects a query.
	for _, definition := range doc.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(doc)
})

func schema(t testing.TB) *ast.Schema {
	t.Helper()
	loaded, err := loadSchema()
	if errors.Is(err, os.ErrNotExist) {
		testkit.Skip(t, "GitHub's schema is missing: npm install @octokit/graphql-schema@16.0.0, "+
			"and set JIG_TEST_GITHUB_SCHEMA to its schema.graphql")
	}
	testkit.Must(t, err)
	return loaded
}

// operation is a valid query with its variables.
type operation struct {
	selections ast.SelectionSet
	variables  map[string]any
	// uses holds each selected field as "Type.field".
	uses           map[string]bool
	nodes, fetches int
}

// cost is the number of connection fetches in hundreds, and at least one.
func (op *operation) cost() int { return max(1, (op.fetches+50)/100) }

func (s *Server) parse(r *http.Request) (*operation, error) {
	if r.Method != http.MethodPost || r.URL.Path != "/graphql" || r.UserAgent() == "" {
		return nil, fmt.Errorf("%s %s is not a POST to /graphql with a User-Agent", r.Method, r.URL.Path)
	}
	var req request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		return nil, err
	}
	doc, problems := gqlparser.LoadQueryWithRules(s.schema, req.Query, nil)
	if len(problems) > 0 {
		return nil, problems
	}
	if len(doc.Operations) != 1 || doc.Operations[0].Operation != ast.Query {
		return nil, errors.New("the stand-in takes one query, and no mutation")
	}
	query := doc.Operations[0]
	for name, value := range req.Variables {
		if err := checkVariable(query.VariableDefinitions.ForName(name), value); err != nil {
			return nil, fmt.Errorf("variable %s %w", name, err)
		}
	}
	variables, err := validator.VariableValues(s.schema, query, req.Variables)
	if err != nil {
		return nil, err
	}
	op := &operation{selections: query.SelectionSet, variables: variables, uses: map[string]bool{}}
	if err := op.measure(op.selections, 1); err != nil {
		return nil, err
	}
	if op.nodes > nodeLimit {
		return nil, fmt.Errorf("the query may return %d nodes, over the limit of %d", op.nodes, nodeLimit)
	}
	return op, nil
}

// checkVariable adds what the library lets pass.
func checkVariable(definition *ast.VariableDefinition, value any) error {
	if definition == nil {
		return errors.New("is not declared")
	}
	if definition.Type.NamedType == "Int" && value != nil {
		if number, ok := value.(float64); !ok || number != float64(int32(number)) {
			return errors.New("is not a 32-bit integer")
		}
	}
	return nil
}

// measure counts as GitHub does, taking every page to be full.
func (op *operation) measure(selections ast.SelectionSet, parents int) error {
	for _, field := range flatten(selections, func(string) bool { return true }) {
		op.uses[field.ObjectDefinition.Name+"."+field.Name] = true
		children := parents
		if strings.HasSuffix(field.Definition.Type.Name(), "Connection") {
			args := arguments(field.ArgumentMap(op.variables))
			size := args.number("first") + args.number("last")
			if (args["first"] == nil) == (args["last"] == nil) || size < 1 || size > 100 {
				return fmt.Errorf("the connection %s needs either first or last, from 1 to 100", field.Name)
			}
			children *= size
			op.fetches += parents
			op.nodes += children
		}
		if err := op.measure(field.SelectionSet, children); err != nil {
			return err
		}
	}
	return nil
}

// flatten returns the fields, with those of the fragments whose type applies.
func flatten(selections ast.SelectionSet, applies func(condition string) bool) []*ast.Field {
	var fields []*ast.Field
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			fields = append(fields, s)
		case *ast.InlineFragment:
			if s.TypeCondition == "" || applies(s.TypeCondition) {
				fields = append(fields, flatten(s.SelectionSet, applies)...)
			}
		case *ast.FragmentSpread:
			if applies(s.Definition.TypeCondition) {
				fields = append(fields, flatten(s.Definition.SelectionSet, applies)...)
			}
		}
	}
	return fields
}
