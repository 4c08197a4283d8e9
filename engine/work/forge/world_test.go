package forge

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/forge/forgetest"
	"jig/models"
)

// machine is a clock, an environment, and a gh and an ssh that are not real.
type machine struct {
	mu                   sync.Mutex
	time                 time.Time
	env, logins, aliases map[string]string
	ran                  []proc.Cmd
}

func newMachine(t *testing.T) *machine {
	testkit.Isolate(t)
	return &machine{
		time: time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC),
		env:  map[string]string{}, logins: map[string]string{}, aliases: map[string]string{},
	}
}

func (m *machine) client(endpoint string) *Client {
	return New(m.run, func(name string) string { return m.env[name] }, m.now, endpoint)
}

func (m *machine) now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.time
}

func (m *machine) pass(d time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.time = m.time.Add(d)
}

func (m *machine) run(_ context.Context, c proc.Cmd) (proc.Result, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ran = append(m.ran, c)
	host := c.Argv[len(c.Argv)-1]
	if c.Argv[0] == "ssh" {
		if target, ok := m.aliases[host]; ok {
			host = target
		}
		return proc.Result{Stdout: []byte("user git\nhostname " + host + "\nport 22\n")}, nil
	}
	if token := m.logins[host]; token != "" {
		return proc.Result{Stdout: []byte(token + "\n")}, nil
	}
	return proc.Result{Code: 1}, &proc.ExitError{Program: "gh", Code: 1, Stderr: "no token"}
}

// world is a machine that is logged in to a stand-in with one repository.
type world struct {
	*machine
	t      *testing.T
	server *forgetest.Server
	remote *forgetest.Repo
	repo   Repo
	forge  *Client
}

func newWorld(t *testing.T) *world {
	w := &world{machine: newMachine(t), t: t, server: forgetest.Start(t)}
	w.server.SetClock(w.now)
	w.logins["github.com"] = w.server.Token
	w.remote, w.forge = w.server.Repo("acme", "shop"), w.client(w.server.URL)
	w.repo = Repo{Host: "github.com", Owner: "acme", Name: "shop", HeadOwner: "acme", Remote: "origin"}
	return w
}

func (w *world) lookup(b Branch) Lookup {
	return w.forge.PullRequests(w.t.Context(), w.repo, []Branch{b})[0]
}

// number returns the number of the branch's pull request, or 0 for certainly none.
func (w *world) number(b Branch) int {
	w.t.Helper()
	found := w.lookup(b)
	testkit.Must(w.t, found.Err)
	if found.PR == nil {
		return 0
	}
	return found.PR.Number
}

// pull returns the pull request of the branch "work".
func (w *world) pull() *models.PullRequest {
	w.t.Helper()
	found := w.lookup(Branch{Name: "work"})
	if found.Err != nil || found.PR == nil {
		w.t.Fatalf("no pull request: %v", found.Err)
	}
	return found.PR
}

// failure returns the error of a lookup that must not answer.
func (w *world) failure() error {
	w.t.Helper()
	found := w.lookup(Branch{Name: "work"})
	if found.Err == nil || found.PR != nil {
		w.t.Fatalf("want only an error, got %+v", found)
	}
	if text := found.Err.Error(); strings.Contains(text, w.server.Token) || strings.ContainsAny(text, "\n\x1b") {
		w.t.Errorf("the error holds the token, or is not one plain line: %q", text)
	}
	return found.Err
}

func (w *world) requests(do func()) int {
	before := w.server.Requests()
	do()
	return w.server.Requests() - before
}

func joined[T any](items []T, text func(T) string) string {
	var texts []string
	for item := range slices.Values(items) {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, ", ")
}

func failures(pr *models.PullRequest) string {
	return joined(pr.Failures, func(c models.Check) string { return c.Name })
}

func bodies(pr *models.PullRequest) string {
	return joined(pr.Comments, func(c models.Comment) string { return c.Body })
}
