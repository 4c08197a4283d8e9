package admission

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

// Repeat decides a call that the admitted one wants made again and again, with
// nobody there to ask. A person who is asked now is shown warning. The error is
// for the model.
func (a *Admitted) Repeat(ctx context.Context, call models.Call, warning string) (models.Consent, error) {
	h, ask := a.e.Controller, a.e.Ask
	h.Ask = func(ctx context.Context, request models.Request, call models.Call) (models.Answer, error) {
		request.Warning = warning
		return ask(ctx, request, call)
	}
	call.ID = rand.Text()
	e := h.NewEvent(agent.Report{Kind: agent.BeforeCall, Call: call})
	e.join(a.e.AgentName, a.e.Session)
	e.Parent, e.repeat = a.Call.ID, true
	if ruling := e.Decide(ctx, 0); ruling.Decision == models.Deny {
		return models.Consent{}, errors.New(ruling.Reason)
	}
	e.Close(nil)
	consent := models.Consent{Agent: e.AgentName, Session: e.Session, Root: a.e.Worktree}
	// Without the session's grants, which may be gone before the last repeat.
	_, rules := e.Rules()
	for _, ask := range rules.Recheck(e.Call, e.place(), nil).Asks {
		consent.Asked = append(consent.Asked, question(ask))
	}
	return consent, nil
}

// question stands for all that a person is shown of a part that asks.
func question(f models.Finding) string {
	return store.ShortHash(strings.Join([]string{f.Part, f.Dir, f.Environment, string(f.Effect), f.Reason}, "\x00"), 32)
}

// ErrUnasked is wrapped by the error for a repeat that would need a person.
var ErrUnasked = errors.New("it now needs a person's approval")

// Again judges one repeat under today's policy. It asks nobody and records
// nothing. The repeat never leaves the sandbox, and only its reads get credentials.
func (c Controller) Again(ctx context.Context, call models.Call, consent models.Consent) (*Admitted, error) {
	e := c.about(call)
	if e.Folder == "" && c.Getenv(worker.EnvID) != "" {
		return nil, errors.New("its worker is gone")
	}
	e.join(consent.Agent, consent.Session)
	e.repeat = true
	at := e.place()
	if e.Folder != "" {
		at = e.savingPlace(ctx)
	}
	verdict := e.verdictAt(at, nil)
	if verdict.Decision != models.Allow && verdict.Decision != models.Ask || verdict.Outside {
		return nil, fmt.Errorf("%s (%s)", verdict.Reason, verdict.Origin)
	}
	for _, ask := range verdict.Asks {
		if !slices.Contains(consent.Asked, question(ask)) {
			return nil, fmt.Errorf("%w: %s (%s)", ErrUnasked, ask.Reason, ask.Origin)
		}
	}
	verdict.Loans = slices.DeleteFunc(verdict.Loans, func(loan models.Loan) bool { return loan.Effect != models.Read })
	return &Admitted{Call: e.Call, Verdict: verdict, e: e, unattended: true}, nil
}

// StillPermits decides a repeat's need without asking. consent says whether a
// person gave theirs at the start.
func (a *Admitted) StillPermits(need models.Need, consent bool) bool {
	decision := a.needing(need).Verdict().Decision
	return decision == models.Allow || decision == models.Ask && consent
}
