// Package hook handles one hook event from an agent, in a process of its own.
// It decides without the engine, and needs one only to ask a person. Whatever
// goes wrong, the call is blocked.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/gate"
	"jig/engine/store"
	"jig/models"
)

const (
	// MaxPayload is the largest hook event that is read.
	MaxPayload = 64 << 20
	// decideTimeout bounds everything but the wait for a person.
	decideTimeout = 20 * time.Second
)

// Hook holds what one event is handled with.
type Hook struct {
	Agent  agent.Agent
	Dirs   store.Dirs
	Getenv func(string) string
	// Policy loads the config and policy that hold in a main checkout.
	Policy func(checkout string) (config.Config, *gate.Policy)
	// Ask waits for a person's answer until ctx ends.
	Ask func(ctx context.Context, request models.Request, call models.Call) (models.Answer, error)
}

// Run reads an event and writes the agent's reply. After an error it has
// written a denial, and the caller must also exit with code 2.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	type result struct {
		reply []byte
		err   error
	}
	done := make(chan result, 1)
	watchdog := time.NewTimer(decideTimeout)
	go func() {
		var r result
		defer func() {
			if p := recover(); p != nil {
				r.err = fmt.Errorf("internal failure: %v", p)
			}
			done <- r
		}()
		r.reply, r.err = h.handle(ctx, in, watchdog)
	}()
	var r result
	select {
	case r = <-done:
	case <-watchdog.C:
		r.err = fmt.Errorf("no decision after %s", decideTimeout)
	}
	if r.err != nil {
		r.err = fmt.Errorf("jig could not decide: %w", r.err)
		r.reply = h.Agent.Encode(agent.Report{}, agent.Reply{Decision: models.Deny, Reason: r.err.Error()})
	}
	if len(r.reply) == 0 {
		return r.err
	}
	_, err := out.Write(r.reply)
	return errors.Join(r.err, err)
}

func (h Hook) handle(ctx context.Context, in io.Reader, watchdog *time.Timer) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(in, MaxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("read the hook event: %w", err)
	}
	if len(payload) > MaxPayload {
		return nil, fmt.Errorf("the hook event is over %d MiB; split the work into smaller calls", MaxPayload>>20)
	}
	report, err := h.Agent.Parse(payload)
	if err != nil {
		if report.Kind == agent.BeforeCall {
			h.event(report).invalid(err)
		}
		return nil, err
	}
	e := h.event(report)
	if report.Kind != agent.BeforeCall {
		e.note(ctx)
		return nil, nil
	}
	return h.Agent.Encode(report, e.decide(ctx, watchdog)), nil
}
