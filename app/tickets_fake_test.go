package app

import (
	"context"
	"os"
	"time"

	"jig/models"
)

type fakeTicketPart struct{ *fakeEngine }

// FollowTickets cannot wait for a change, since a session has one goroutine. It
// gives up instead, and the pane asks again a few seconds later.
func (f fakeTicketPart) Follow(life context.Context) models.TicketFeed {
	f.feeds = append(f.feeds, life)
	lastKey, seen := "", -1
	return func(_ context.Context, key string) (view models.TicketView, err error) {
		if key == lastKey && seen == f.edits {
			return view, context.Canceled
		}
		lastKey, seen = key, f.edits
		for _, t := range f.tickets {
			if view.Tickets = append(view.Tickets, t.Ticket); t.Key == key {
				view.Detail = &t
			}
		}
		return view, nil
	}
}

func (f fakeTicketPart) Searcher() models.Searcher {
	return func(string) ([]models.Hit, error) { return f.hits, f.fail }
}

func (f fakeTicketPart) Evidence(_, file string) (string, error) {
	return "--- FAIL: TestExpiry\r\n    token accepted after its exp, in " + file, f.fail
}

func (f fakeTicketPart) Create(key string) error { return f.did("create " + key) }

func (f fakeTicketPart) AddCheck(key, text string) error { return f.did(key + " add " + text) }

func (f fakeTicketPart) CloseCheck(key string, id models.CheckID, outcome string) error {
	return f.did(key + " close " + string(id) + " " + outcome)
}

func (f fakeTicketPart) Edit(_ context.Context, key string, page models.TicketPage, _, _ *os.File) error {
	return f.did(key + " edit " + string(page))
}

func (f fakeTicketPart) Close(_ context.Context, key, _ string) (models.Closing, error) {
	return models.Closing{Asked: "jwt-auth"}, f.did("close " + key)
}

func someTickets() []models.TicketDetail {
	return []models.TicketDetail{{
		Ticket:       models.Ticket{Key: "ENG-123", Now: "Middleware is in; expiry is not checked yet", Changed: noon.Add(-3 * time.Minute), Workers: []string{"jwt-auth"}},
		Repositories: []string{"/src/shop"},
		Notes: "## Now\r\n\r\nMiddleware is in; expiry is not checked yet\r\n- **Next:** reject a token whose `exp` has passed, allowing for clock skew\r\n\r\n" +
			"## Decisions\r\n\r\n1. HS256, as the gateway signs\r\n```\r\ngo test ./...\r\n```\r\n",
		Plan: "- [x] Middleware\n- [ ] Expiry\n", Workflow: "- **stage** implement\n",
		Checks: []models.TicketCheck{
			{ID: "1", Text: "The gateway signs with HS256", Status: models.CheckClosed, Outcome: "It does"},
			{ID: "2", Text: "/health needs no token", Status: models.CheckOpen},
			{ID: "3", Text: "An expired token gets a 401", Status: models.CheckOpen},
		},
		Evidence: []models.Evidence{
			{Time: noon.Add(-time.Minute), Tool: "bash", Action: "test", File: "2026-03-02T11-59-00.000Z-bash-a1.txt"},
			{Time: noon.Add(-time.Hour), Tool: "pasted", File: "2026-03-02T11-00-00.000Z-pasted-gateway-log-b2.txt"},
		},
	}, {
		Ticket:   models.Ticket{Key: "OPS-7", Now: "接続 pool sizes differ by region", Changed: noon.Add(-5 * time.Hour)},
		Problems: []string{"checks.json is malformed (line 3: unexpected end of JSON input); mend it or move it away"},
	}, {
		Ticket:   models.Ticket{Key: "ENG-88", Now: "Checkout hangs when the pool is empty", Changed: noon.Add(-400 * time.Hour), Card: true},
		CardText: "## Problem\nCheckout hangs when the pool is empty\n\n## Cause\nRows were never closed.\n\n## Fix\nClose them.\n",
	}}
}

func someHits() []models.Hit {
	return []models.Hit{{
		Key: "ENG-88", Score: 3.5, Card: true, Reason: "shared words pool", Terms: []string{"pool"},
		Title: "Checkout hangs when the pool is empty", Cause: "Rows were never closed.", Fix: "Close them.",
	}}
}
