// Package forgetest is a stand-in for GitHub's GraphQL API on loopback. It
// fails the test on a query that GitHub's published schema or limits would
// refuse, and answers only the fields that were selected. Everything in it is
// safe for concurrent use.
package forgetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// Viewer is the login that the token belongs to, and the author of pull requests.
const Viewer = "agent"

// Server is one GitHub host.
type Server struct {
	// URL is the API's address, and Token the only token that it accepts.
	URL, Token string

	t      testing.TB
	schema *ast.Schema

	mu       sync.Mutex
	now      func() time.Time
	repos    map[string]*Repo
	serial   int
	requests int
	points   int
	faults
}

// Start starts a server that ends with the test, or skips without the schema.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{Token: "made-up-token-for-tests", t: t, schema: schema(t), now: time.Now, repos: map[string]*Repo{}}
	s.healed = make(chan struct{})
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = web.URL + "/graphql"
	t.Cleanup(func() {
		s.Heal()
		web.Close()
	})
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// SetClock replaces the clock that dates pull requests and ends a RateLimit.
func (s *Server) SetClock(now func() time.Time) { s.locked(func() { s.now = now }) }

// Requests counts the requests so far, refused ones too.
func (s *Server) Requests() (n int) {
	s.locked(func() { n = s.requests })
	return n
}

// Points adds up the cost of the queries so far, by GitHub's formula.
func (s *Server) Points() (n int) {
	s.locked(func() { n = s.points })
	return n
}

type request struct {
	Query     string
	Variables map[string]any
}

type reply struct {
	Data    any       `json:"data,omitempty"`
	Errors  []problem `json:"errors,omitempty"`
	Message string    `json:"message,omitempty"`
}

// problem is an entry in a reply's errors. As a field's value, it fails that field.
type problem struct {
	Type       string            `json:"type,omitempty"`
	Message    string            `json:"message"`
	Path       []any             `json:"path,omitempty"`
	Extensions map[string]string `json:"extensions,omitempty"`
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	op, err := s.parse(r)
	var hang chan struct{}
	s.locked(func() {
		s.requests++
		if s.hanging {
			hang = s.healed
		}
	})
	if hang != nil {
		select {
		case <-hang:
		case <-r.Context().Done():
			return
		}
	}
	status, body := http.StatusOK, reply{}
	if err != nil {
		s.t.Errorf("forgetest: GitHub would refuse this request: %v", err)
		body.Errors = []problem{{Message: err.Error()}}
	} else {
		s.locked(func() { status, body = s.answer(op, r.Header.Get("Authorization"), w.Header()) })
	}
	if status == http.StatusBadGateway {
		http.Error(w, "<html><h1>502 Bad Gateway</h1></html>", status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}

func (s *Server) answer(op *operation, authorization string, header http.Header) (int, reply) {
	if s.unauthorized || authorization != "Bearer "+s.Token && authorization != "bearer "+s.Token {
		return http.StatusUnauthorized, reply{Message: "Bad credentials"}
	}
	header.Set("X-Ratelimit-Remaining", "4000")
	header.Set("X-Ratelimit-Reset", strconv.FormatInt(s.now().Add(time.Hour).Unix(), 10))
	if status, body, refused := s.refusal(op, header); refused {
		return status, body
	}
	s.points += op.cost()
	run := execution{server: s, operation: op}
	data := run.object(s.root(), op.selections, nil)
	return http.StatusOK, reply{Data: data, Errors: run.problems}
}
