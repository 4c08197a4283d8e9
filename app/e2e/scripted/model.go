// Package scripted is a model that follows a script. It speaks each agent's
// API on loopback, so that tests can drive the real programs.
package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Step is one reply: text that ends the turn, or a tool call.
type Step struct {
	Text  string
	Tool  string
	Input any
	// Tokens, if set, is reported in place of InputTokens. Enough of them make
	// an agent compact its conversation.
	Tokens int
	// Status, if set, makes the reply an HTTP error with Text as its message.
	Status int
	// After, if set, keeps the agent waiting until it is closed.
	After <-chan struct{} `json:"-"`
}

// Say ends the turn with text.
func Say(text string) Step { return Step{Text: text} }

// Use calls one of the agent's tools.
func Use(tool string, input any) Step { return Step{Tool: tool, Input: input} }

// Bash runs a shell command.
func Bash(command string) Step { return Use("Bash", map[string]string{"command": command}) }

// Refuse fails the request, and is repeated for as long as the agent tries again.
func Refuse(status int, message string) Step { return Step{Status: status, Text: message} }

// Hang never replies.
func Hang() Step { return Step{After: make(chan struct{})} }

// Model serves its steps in order, and says "done" when they have run out.
type Model struct {
	*httptest.Server

	mu              sync.Mutex
	script          []Step
	heard, requests []string
	// arrivals holds when each main request came.
	arrivals []time.Time
}

// Start serves a script on a loopback port until Close.
func Start(script ...Step) *Model {
	m := &Model{script: script}
	routes := http.NewServeMux()
	m.serveAnthropic(routes)
	m.serveResponses(routes)
	m.serveGemini(routes)
	m.Server = httptest.NewServer(routes)
	return m
}

// Close stops the server, even while a step hangs.
func (m *Model) Close() {
	m.CloseClientConnections()
	m.Server.Close()
}

// Then adds steps to the script.
func (m *Model) Then(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, steps...)
}

// Heard returns the conversation that came with each main request, as JSON.
func (m *Model) Heard() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.heard)
}

// Gaps returns the time from each main request to the next. A reply takes none, so it is the agent's.
func (m *Model) Gaps() (gaps []time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := 1; i < len(m.arrivals); i++ {
		gaps = append(gaps, m.arrivals[i].Sub(m.arrivals[i-1]))
	}
	return gaps
}

// Knows reports whether the latest conversation holds text.
func (m *Model) Knows(text string) bool {
	heard := m.Heard()
	return len(heard) > 0 && strings.Contains(heard[len(heard)-1], text)
}

// Requests returns the body of every request, titles and summaries included.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// decode keeps a request's body, and reads it into a wire's own type.
func (m *Model) decode(w http.ResponseWriter, r *http.Request, into any) bool {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.requests = append(m.requests, string(body))
	m.mu.Unlock()
	err := json.Unmarshal(body, into)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

// step returns the reply to a request, unless the agent hangs up first. Titles
// and summaries arrive on the same route as main requests, and take no step.
func (m *Model) step(w http.ResponseWriter, r *http.Request, main bool, conversation json.RawMessage) (step Step, id string, ok bool) {
	step, id = Say("aside"), "aside"
	if main {
		step, id = m.next(string(conversation))
	}
	step.Tokens = cmp.Or(step.Tokens, InputTokens)
	if step.After != nil {
		select {
		case <-step.After:
		case <-r.Context().Done():
			return step, id, false
		}
	}
	if step.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(step.Status)
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "scripted", "code": step.Status, "message": step.Text}})
	}
	return step, id, step.Status == 0
}

func (m *Model) next(conversation string) (step Step, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.heard, m.arrivals = append(m.heard, conversation), append(m.arrivals, time.Now())
	step = Say("done")
	if len(m.script) > 0 {
		step = m.script[0]
	}
	if len(m.script) > 0 && step.Status == 0 {
		m.script = m.script[1:]
	}
	return step, strconv.Itoa(len(m.heard))
}

type object = map[string]any

// events starts a reply of server-sent events, and returns what sends one.
func events(w http.ResponseWriter) func(kind string, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
}
