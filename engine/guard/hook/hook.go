// Package hook handles one hook event from an agent, in a process of its own.
// It decides without the engine, and needs one only to ask a person. Whatever
// goes wrong, the call is blocked.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/gate"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	// MaxPayload is the largest hook event that is read.
	MaxPayload = 64 << 20
	// maxOutlined is how much more is read to learn what kind of event that was.
	maxOutlined = 1 << 30
	// decideTimeout bounds everything but the wait for a person.
	decideTimeout = 20 * time.Second
)

// Hook holds what one event is handled with.
type Hook struct {
	Agent   agent.Agent
	Dirs    store.Dirs
	Git     *git.Client
	Getenv  func(string) string
	Environ []string
	// Jig returns the path of the program that wraps shell commands.
	Jig func() (string, error)
	// Version, if set, asks the agent's program which it is.
	Version func(context.Context) string
	// Policy loads the config and policy that hold in a place.
	Policy func(Place) (config.Config, *gate.Policy)
	// Vet, if set, returns an error for input that a plugin's tool does not take.
	Vet func(config.Config, models.Call) error
	// Issue, if set, returns the text of the issue with a ticket's key, or "".
	Issue func(ctx context.Context, repo models.Repo, key string) string
	// Tidy, if set, is called when a turn has ended, so no call waits for it.
	Tidy func(context.Context)
	// Ask waits for a person's answer until ctx ends.
	Ask func(ctx context.Context, request models.Request, call models.Call) (models.Answer, error)
}

// Place is all that chooses a policy.
type Place struct {
	// Checkout is the main checkout, or empty outside a repository.
	Checkout string
	// Root is the worktree, or else the folder.
	Root string
	// Worker is empty for an agent that jig did not start.
	Worker worker.Folder
}

// Run reads an event and writes the agent's reply. After an error it has
// written a denial, and the caller must also exit with code 2.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	debug.SetGCPercent(400) // what a checkpoint allocates is in use until the hook exits
	watchdog, ask := time.NewTimer(decideTimeout), h.Ask
	h.Ask = func(ctx context.Context, request models.Request, call models.Call) (models.Answer, error) {
		watchdog.Stop()
		ctx, stop := untilAgentLeaves(ctx)
		defer stop()
		return ask(ctx, request, call)
	}
	var known atomic.Pointer[agent.Report]
	known.Store(&agent.Report{})
	var reply []byte
	done := make(chan error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- fmt.Errorf("internal failure: %v", p)
			}
		}()
		var err error
		reply, err = h.handle(ctx, in, &known)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return h.refuse(out, *known.Load(), err)
		}
		return write(out, reply)
	case <-watchdog.C:
		return h.refuse(out, *known.Load(), fmt.Errorf("no decision after %s", decideTimeout))
	}
}

func write(out io.Writer, reply []byte) (err error) {
	if len(reply) > 0 {
		_, err = out.Write(reply)
	}
	return err
}

// refuse withholds the result of a call that has run, and blocks anything else.
func (h Hook) refuse(out io.Writer, report agent.Report, why error) error {
	if report.Kind == agent.AfterCall {
		if reply := h.Agent.Encode(report, Withheld(why)); reply != nil {
			return write(out, reply) // an agent heeds it only from a hook that succeeds
		}
	}
	why = fmt.Errorf("jig could not decide: %w", why)
	if report.Kind != "" && report.Kind != agent.BeforeCall && report.Kind != agent.AfterCall {
		return why // a denial here would drop a prompt, or prolong a turn
	}
	return errors.Join(why, write(out, h.Agent.Encode(agent.Report{}, agent.Reply{Decision: models.Deny, Reason: why.Error()})))
}

// handle stores the report in known as soon as it has one.
func (h Hook) handle(ctx context.Context, in io.Reader, known *atomic.Pointer[agent.Report]) ([]byte, error) {
	report, err := h.read(ctx, in)
	known.Store(&report)
	var reply agent.Reply
	switch {
	case err != nil && report.Kind == agent.BeforeCall:
		h.NewEvent(report).RecordInvalid(err)
	case err != nil && report.Kind == agent.AfterCall:
		h.NewEvent(report).Close(err)
	case err != nil:
	case report.Kind == agent.BeforeCall:
		reply, err = h.NewEvent(report).answer(ctx)
	case report.Kind == agent.Adding:
		e := h.NewEvent(report)
		reply, _ = e.Clean(*report.Result, report.Tool != "" && e.Verdict().Mask) // whose reply then withholds it
	default:
		e := h.NewEvent(report)
		reply = e.note(ctx)
		reply.Context = strings.TrimSuffix(e.Briefing()+e.undone()+reply.Context, "\n\n")
	}
	if err != nil {
		return nil, err
	}
	return h.Agent.Encode(report, reply), nil
}

// read returns a report, or with an error, as much as can be told of it.
func (h Hook) read(ctx context.Context, in io.Reader) (agent.Report, error) {
	payload, err := io.ReadAll(io.LimitReader(in, MaxPayload+1))
	if err != nil {
		return agent.Report{}, fmt.Errorf("read the hook event: %w", err)
	}
	if len(payload) > MaxPayload {
		report, _ := h.Agent.Parse(outline(io.MultiReader(bytes.NewReader(payload), io.LimitReader(in, maxOutlined))))
		return report, fmt.Errorf("the hook event is over %d MiB; split the work into smaller calls", MaxPayload>>20)
	}
	report, err := h.Agent.Parse(payload)
	if err == nil {
		return report, nil
	}
	if !json.Valid(payload) { // which is also said of JSON that is nested too deeply
		report, _ = h.Agent.Parse(outline(bytes.NewReader(payload)))
	}
	version, traits := "of unknown version", h.Agent.Traits()
	if h.Version != nil {
		version = cmp.Or(h.Version(ctx), version)
	}
	return report, fmt.Errorf("%w (this is %s %s, and jig is tested with %s; if they differ, upgrade jig or use that version)",
		err, traits.Title, version, traits.Tested)
}
