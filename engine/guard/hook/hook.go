// Package hook handles one hook event from an agent, in a process of its own.
// It decides without the daemon, and needs one only to ask a person. Whatever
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

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/guard/retention"
	"jig/engine/sys/proc"
	"jig/models"
)

const (
	// MaxPayload is the largest hook event that is read.
	MaxPayload = 64 << 20
	// maxOutlined is how much more is read to learn what kind of event that was.
	maxOutlined = 1 << 30
	// decideTimeout bounds everything but the wait for a person.
	decideTimeout = 20 * time.Second
	// largePayload is the size from which memory counts for more than the collector's time.
	largePayload = 4 << 20
)

// Hook handles the events of the controller's agent.
type Hook struct {
	admission.Controller
	Pruner retention.Pruner
}

// event is an admission.Event that has come through a hook.
type event struct {
	*admission.Event
	pruner retention.Pruner
}

func (h Hook) event(report agent.Report) event { return event{h.NewEvent(report), h.Pruner} }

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
		if reply := h.Agent.Encode(report, admission.Withheld(why)); reply != nil {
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
		h.event(report).RecordInvalid(err)
	case err != nil && report.Kind == agent.AfterCall:
		h.event(report).Close(err)
	case err != nil:
	case report.Kind == agent.BeforeCall:
		reply, err = h.event(report).answer(ctx)
	case report.Kind == agent.Adding:
		e := h.event(report)
		reply, _ = e.clean(report.Tool != "" && e.Verdict().Mask) // whose reply then withholds it
	default:
		e := h.event(report)
		if why := e.refusal(); why != "" {
			e.notify(why)
			return h.Agent.Encode(report, agent.Reply{Decision: models.Deny, Reason: why}), nil
		}
		reply = e.note(ctx)
		reply.Context = strings.TrimSuffix(e.Briefing()+e.news(ctx, len(reply.Context))+reply.Context, "\n\n")
	}
	if err != nil {
		return nil, err
	}
	return h.Agent.Encode(report, reply), nil
}

// read returns a report, or with an error, as much as can be told of it.
func (h Hook) read(ctx context.Context, in io.Reader) (agent.Report, error) {
	payload, err := io.ReadAll(io.LimitReader(in, largePayload))
	if len(payload) == largePayload {
		debug.SetGCPercent(10) // so that each dead copy of it goes at once
		payload, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(payload), in), MaxPayload+1))
	}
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
	// To withhold a result takes its shape. JSON that is nested too deeply is not valid either.
	if report.Kind == agent.AfterCall && len(payload) >= largePayload || !json.Valid(payload) {
		report, _ = h.Agent.Parse(outline(bytes.NewReader(payload)))
	}
	if errors.Is(err, agent.ErrTooManyPieces) {
		return report, err // which no other version would mend
	}
	version, traits := cmp.Or(installedVersion(ctx, h.Agent), "of unknown version"), h.Agent.Traits()
	return report, fmt.Errorf("%w (this is %s %s, and jig is tested with %s; if they differ, upgrade jig or use that version)",
		err, traits.Title, version, traits.Tested)
}

// installedVersion returns the first word of an agent's --version that starts with a digit.
func installedVersion(ctx context.Context, a agent.Agent) string {
	res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{a.Name(), "--version"}, Dir: "/", Timeout: 10 * time.Second, Limit: 200})
	for word := range strings.FieldsSeq(res.Text()) {
		if word[0] >= '0' && word[0] <= '9' {
			return word
		}
	}
	return ""
}
