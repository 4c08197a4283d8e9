package models

import "slices"

// Breadth is how much an answer covers beyond the tool that was called.
type Breadth string

// The breadths. The empty one is that tool alone.
const (
	ServerReads Breadth = "reads"
	WholeServer Breadth = "all"
)

// Server is the MCP server of a call that one answer for the server could allow.
type Server struct {
	Name string `json:"name"`
	// Reads is set if the tool's name says that it only reads.
	Reads bool `json:"reads,omitempty"`
}

// Breadths lists the answers that would cover the call, the narrowest first. s may be nil.
func (s *Server) Breadths() []Breadth {
	switch {
	case s == nil:
		return nil
	case s.Reads:
		return []Breadth{ServerReads, WholeServer}
	}
	return []Breadth{WholeServer}
}

func (s *Server) tools() string { return "mcp__" + s.Name + "__*" }

// Grant is what such an answer remembers for the session.
func (s *Server) Grant(b Breadth, environment string) Grant {
	return Grant{Tool: s.tools(), Environment: environment, Scope: string(b)}
}

// Rule is what such an answer writes for always.
func (s *Server) Rule(b Breadth, environment string) Rule {
	return Rule{Tool: s.tools(), Server: b, Environment: environment, Decision: Allow}
}

// Server returns the server for which the request can be answered, or nil.
func (r Request) Server() *Server {
	if len(r.Asks) != 1 {
		return nil
	}
	return r.Asks[0].Server
}

// Scoped returns the request with the grants and rules that an answer of this scope would leave.
// A scope that the request does not offer leaves none.
func (r Request) Scoped(scope Scope) Request {
	server := r.Server()
	offered := (scope.Breadth == "" || slices.Contains(server.Breadths(), scope.Breadth)) && (!scope.Here || r.Repo.Checkout != "")
	r.Asks = slices.Clone(r.Asks)
	for i := range r.Asks {
		ask := &r.Asks[i]
		switch {
		case !offered:
			ask.Grant, ask.Always = nil, nil
		case scope.Breadth != "":
			ask.Grant, ask.Always = new(server.Grant(scope.Breadth, ask.Environment)), new(server.Rule(scope.Breadth, ask.Environment))
		}
		if scope.Here && ask.Always != nil {
			ask.Always = new(*ask.Always)
			ask.Always.Repository = r.Repo.Checkout
		}
	}
	return r
}
