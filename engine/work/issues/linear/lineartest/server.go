// Package lineartest is a stand-in for Linear's API on loopback. It fails the
// test on a query that the schema or Linear's limits forbid, and answers with
// only the fields that were asked for. Only tests may import it.
package lineartest

import (
	"cmp"
	_ "embed" // for the schema
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed schema.graphql
var schemaText string

// Issue is an issue as Linear holds it.
type Issue struct {
	// Key is like "ENG-1". It also gives the team.
	Key, Title, Body string
	// State is a state's type. Empty means "unstarted".
	State    string
	Priority int
	Labels   []string
	// BlockedBy and RelatedTo hold the keys of other issues.
	BlockedBy, RelatedTo []string
}

// Server is a running stand-in.
type Server struct {
	// URL is the endpoint; Key, the made-up API key that it accepts.
	URL, Key string

	t      testing.TB
	schema *ast.Schema
	ended  chan struct{}

	mu       sync.Mutex
	issues   []Issue
	requests int
	faults   faults
}

type faults struct {
	hang, partial bool
	reset         time.Time
}

// Start starts a server that ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	schema, err := gqlparser.LoadSchema(&ast.Source{Name: "schema.graphql", Input: schemaText})
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Key: "made-up-linear-key", t: t, schema: schema, ended: make(chan struct{})}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() { close(s.ended); web.Close() })
	s.URL = web.URL + "/graphql"
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Add adds issues, or replaces those with the same key.
func (s *Server) Add(issues ...Issue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, issue := range issues {
		issue.State = cmp.Or(issue.State, "unstarted")
		if i := s.index(issue.Key); i >= 0 {
			s.issues[i] = issue
		} else {
			s.issues = append(s.issues, issue)
		}
	}
}

func (s *Server) index(key string) int {
	return slices.IndexFunc(s.issues, func(issue Issue) bool { return issue.Key == key })
}

// Requests returns how many requests have arrived, refused ones too.
func (s *Server) Requests() (n int) {
	s.locked(func() { n = s.requests })
	return n
}

// RateLimit refuses every request until Recover, naming reset as the limit's end.
func (s *Server) RateLimit(reset time.Time) { s.locked(func() { s.faults.reset = reset }) }

// Hang leaves every request unanswered until Recover.
func (s *Server) Hang() { s.locked(func() { s.faults.hang = true }) }

// AnswerPartly puts an error beside the data of every reply until Recover.
func (s *Server) AnswerPartly() { s.locked(func() { s.faults.partial = true }) }

// Recover ends all faults for later requests.
func (s *Server) Recover() { s.locked(func() { s.faults = faults{} }) }

type request struct {
	Query     string
	Variables object
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var now faults
	s.locked(func() { s.requests++; now = s.faults })
	var req request
	err := json.NewDecoder(r.Body).Decode(&req)
	switch {
	case err != nil || r.Method != http.MethodPost || r.URL.Path != "/graphql" || r.Header.Get("Content-Type") != "application/json":
		s.reject(w, fmt.Sprintf("%s %s is not a GraphQL request", r.Method, r.URL))
	case r.Header.Get("Authorization") != s.Key:
		send(w, http.StatusUnauthorized, nil, problem("AUTHENTICATION_ERROR", "who are you?"))
	case now.hang:
		select {
		case <-r.Context().Done():
		case <-s.ended:
		}
	case !now.reset.IsZero():
		w.Header().Set("X-RateLimit-Requests-Remaining", "0")
		w.Header().Set("X-RateLimit-Requests-Reset", strconv.FormatInt(now.reset.UnixMilli(), 10))
		send(w, http.StatusBadRequest, nil, problem("RATELIMITED", "too many requests"))
	default:
		s.answer(w, req, now.partial)
	}
}

func (s *Server) answer(w http.ResponseWriter, req request, partial bool) {
	doc, errs := gqlparser.LoadQueryWithRules(s.schema, req.Query, nil)
	if len(errs) > 0 || len(doc.Operations) != 1 {
		s.reject(w, fmt.Sprintf("not one valid operation: %v", errs))
		return
	}
	op := doc.Operations[0]
	variables, err := validator.VariableValues(s.schema, op, req.Variables)
	if err != nil {
		s.reject(w, err.Error())
		return
	}
	x := execution{Server: s, variables: variables}
	if points := x.cost(op.SelectionSet); points > maxPoints {
		s.reject(w, fmt.Sprintf("the query costs %.0f points", points))
		return
	}
	var data any
	s.locked(func() { data = x.pick(op.SelectionSet, x.root()) })
	switch {
	case x.missing:
		send(w, http.StatusOK, nil, problem("INVALID_INPUT", "Entity not found: Issue"))
	case partial:
		send(w, http.StatusOK, data, problem("INTERNAL_SERVER_ERROR", "a field could not be resolved"))
	default:
		send(w, http.StatusOK, data)
	}
}

func (s *Server) reject(w http.ResponseWriter, why string) {
	s.t.Errorf("the Linear stand-in rejects a request: %s", why)
	send(w, http.StatusBadRequest, nil, problem("GRAPHQL_VALIDATION_FAILED", why))
}

func problem(code, message string) object {
	return object{"message": message, "extensions": object{"code": code}}
}

func send(w http.ResponseWriter, status int, data any, problems ...object) {
	reply := object{"data": data}
	if len(problems) > 0 {
		reply["errors"] = problems
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // the client may have given up
}
