package forgetest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// faults are the ways in which the server misbehaves. Each lasts until Heal.
type faults struct {
	pageSize, mostFields              int
	limitedUntil                      time.Time
	secondary                         bool
	retryAfter                        time.Duration
	hanging, badGateway, unauthorized bool
	// broken maps "Type.field" to the type of its error.
	broken  map[string]string
	lacking string
	healed  chan struct{}
}

// Heal ends every fault, and lets hung requests go on.
func (s *Server) Heal() {
	s.locked(func() {
		close(s.healed)
		s.faults = faults{healed: make(chan struct{})}
	})
}

// PageSize cuts every page to n items, whatever was asked for.
func (s *Server) PageSize(n int) { s.locked(func() { s.pageSize = n }) }

// RateLimit spends the hourly points, with status 200, until the server's clock
// reaches the time.
func (s *Server) RateLimit(until time.Time) { s.locked(func() { s.limitedUntil = until }) }

// SecondaryRateLimit refuses with status 403, and a Retry-After unless that is zero.
func (s *Server) SecondaryRateLimit(retryAfter time.Duration) {
	s.locked(func() { s.secondary, s.retryAfter = true, retryAfter })
}

// Hang accepts requests and does not answer.
func (s *Server) Hang() { s.locked(func() { s.hanging = true }) }

// BadGateway answers 502 with a web page, as GitHub does when a query runs too long.
func (s *Server) BadGateway() { s.locked(func() { s.badGateway = true }) }

// TimeOutAbove answers 504 to a query for more than n fields of a repository.
func (s *Server) TimeOutAbove(n int) { s.locked(func() { s.mostFields = n }) }

// Unauthorized answers 401 to any token.
func (s *Server) Unauthorized() { s.locked(func() { s.unauthorized = true }) }

// BreakField turns a field such as "PullRequest.mergeable" to null under an
// error of a type such as "FORBIDDEN", beside the rest of the data.
func (s *Server) BreakField(field, kind string) {
	s.locked(func() {
		if s.broken == nil {
			s.broken = map[string]string{}
		}
		s.broken[field] = kind
	})
}

// Partial answers with data in which every pull request and issue is null
// under an error.
func (s *Server) Partial() {
	s.BreakField("PullRequest.number", "SERVICE_UNAVAILABLE")
	s.BreakField("Issue.number", "SERVICE_UNAVAILABLE")
}

// LackField refuses queries for a "Type.field", as an older Enterprise server does.
func (s *Server) LackField(field string) { s.locked(func() { s.lacking = field }) }

func (s *Server) refusal(op *operation, header http.Header) (status int, body reply, refused bool) {
	switch {
	case s.badGateway:
		return http.StatusBadGateway, reply{}, true
	case s.mostFields > 0 && len(op.selections[0].(*ast.Field).SelectionSet) > s.mostFields:
		return http.StatusGatewayTimeout, reply{Message: "The request took too long."}, true
	case s.secondary:
		if s.retryAfter > 0 {
			header.Set("Retry-After", strconv.Itoa(int(s.retryAfter.Seconds())))
		}
		return http.StatusForbidden, reply{Message: "You have exceeded a secondary rate limit."}, true
	case s.now().Unix() < s.limitedUntil.Unix():
		header.Set("X-Ratelimit-Remaining", "0")
		header.Set("X-Ratelimit-Reset", strconv.FormatInt(s.limitedUntil.Unix(), 10))
		return http.StatusOK, reply{Errors: []problem{{Type: "RATE_LIMITED", Message: "API rate limit exceeded"}}}, true
	case op.uses[s.lacking]:
		kind, field, _ := strings.Cut(s.lacking, ".")
		return http.StatusOK, reply{Errors: []problem{{
			Message:    "There is no field " + s.lacking,
			Extensions: map[string]string{"code": "undefinedField", "typeName": kind, "fieldName": field},
		}}}, true
	default:
		return 0, reply{}, false
	}
}
