package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/models"
)

// gateTimeout is how long all gates together may take over a call.
const gateTimeout, gateGrace = 10 * time.Second, 1500 * time.Millisecond

// Gate is a further check on every call that is not already denied. It can only
// tighten, and no rule or earlier answer lifts its ask. An error, a panic or no
// answer within ten seconds denies the call.
type Gate interface {
	Name() string
	Check(ctx context.Context, c Case) (Opinion, error)
}

// Selective is a Gate that is only for the calls with a part that one of the
// rules matches. With no rules, it is for all.
type Selective interface{ When() []models.Rule }

// appliesTo reports whether a gate is for this call. Its rules match as loosely as a rule that asks.
func appliesTo(g Gate, subjects []subject) bool {
	selective, ok := g.(Selective)
	if !ok || len(selective.When()) == 0 {
		return true
	}
	for _, r := range selective.When() {
		r.Decision = models.Ask
		for i := range subjects {
			s := &subjects[i]
			if s.unparsed && namesTool(r.Tool, s.tool) || slices.ContainsFunc(s.classes, func(cl class) bool { return matches(&r, s, cl) || matchesLoosely(&r, s, cl) }) {
				return true
			}
		}
	}
	return false
}

// Case is a gate's own copy of a call and of how it has been judged so far.
type Case struct {
	Call    models.Call
	Finding models.Finding
	// Paths are the real paths of the files that the call is known to touch.
	Paths []string
}

// Opinion is a gate's answer. The zero value, like Allow, changes nothing.
type Opinion struct {
	Decision models.Decision
	Reason   string
}

func (c *evaluation) consultGates(gates []Gate, verdict models.Verdict, subjects []subject) models.Verdict {
	gates = slices.DeleteFunc(slices.Clone(gates), func(g Gate) bool { return !appliesTo(g, subjects) })
	if len(gates) == 0 {
		return verdict
	}
	shared := Case{Call: c.call, Finding: verdict.Finding}
	for i := range subjects {
		for _, file := range subjects[i].Files {
			shared.Paths = append(shared.Paths, c.fs.touch(&subjects[i], file).reals...)
		}
	}
	for i, opinion := range opinions(gates, shared) {
		g := gates[i]
		if opinion.Decision == "" || opinion.Decision == models.Allow {
			continue
		}
		f := shared.Finding
		f.Source, f.Origin, f.Grant, f.Always = models.FromGate, g.Name(), nil, nil
		f.Reason = cmp.Or(opinion.Reason, "the gate "+g.Name()+" objects to this call")
		if opinion.Decision != models.Ask {
			f.Decision, f.Approval = models.Deny, ""
			return models.Verdict{Finding: f}
		}
		f.Decision = models.Ask
		f.Approval = c.approval(f.Action, f.Approval)
		verdict.Finding, verdict.Asks = f, append(verdict.Asks, f)
	}
	return verdict
}

// opinions consults the gates at once, and gives up on the rest after a denial.
// One that is cut short gets a moment to end its program, which a hook that had
// exited would leave running.
func opinions(gates []Gate, c Case) []Opinion {
	ctx, cancel := context.WithTimeout(context.Background(), gateTimeout)
	defer cancel()
	answers, all := make([]chan Opinion, len(gates)), make([]Opinion, len(gates))
	for i, g := range gates {
		answers[i] = make(chan Opinion, 1)
		own := c.clone()
		go func() { answers[i] <- consult(ctx, g, own) }()
	}
	late := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(gateGrace, func() { close(late) }) })()
	for i, g := range gates {
		select {
		case all[i] = <-answers[i]:
		case <-late:
			all[i] = failed(g, errors.New("no answer in "+gateTimeout.String()))
		}
		if all[i].Decision == models.Deny {
			cancel()
		}
	}
	return all
}

func consult(ctx context.Context, g Gate, c Case) (opinion Opinion) {
	defer func() {
		if cause := recover(); cause != nil {
			opinion = failed(g, fmt.Errorf("%v", cause))
		}
	}()
	opinion, err := g.Check(ctx, c)
	if ctx.Err() != nil {
		err = errors.New("no answer in " + gateTimeout.String())
	}
	if err != nil {
		return failed(g, err)
	}
	return opinion
}

func failed(g Gate, err error) Opinion {
	return Opinion{models.Deny, fmt.Sprintf("jig could not decide: the gate %s failed: %v", g.Name(), err)}
}

// clone shares nothing that a gate could change.
func (c Case) clone() Case {
	c.Call.Input = slices.Clone(c.Call.Input)
	c.Call.Edits = slices.Clone(c.Call.Edits)
	c.Call.Changes, c.Call.Paths = slices.Clone(c.Call.Changes), slices.Clone(c.Call.Paths)
	c.Call.Questions = slices.Clone(c.Call.Questions)
	for i, q := range c.Call.Questions {
		c.Call.Questions[i].Options = slices.Clone(q.Options)
	}
	c.Finding.Argv, c.Finding.Grant, c.Finding.Always = slices.Clone(c.Finding.Argv), nil, nil
	c.Paths = slices.Clone(c.Paths)
	return c
}
