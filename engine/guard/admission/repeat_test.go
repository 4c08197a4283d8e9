package admission_test

import (
	"context"
	"errors"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/guard/admission"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestARepeatHasConsentOnlyForWhatWasAskedAndLendsOnlyToReads(t *testing.T) {
	e, asked := enginetest.Open(t), new(int)
	api, g := enginetest.AddWorker(t, e, "api"), e.Calls.Admission
	g.Cwd, g.Getenv = api.Worktree, func(name string) string { return map[string]string{worker.EnvID: api.ID}[name] }
	g.Ask = func(context.Context, models.Request, models.Call) (models.Answer, error) {
		*asked++
		return models.Answer{Choice: models.AllowOnce}, nil
	}
	call := models.Call{Tool: models.ToolBash, Command: "git fetch && git push", Cwd: g.Cwd}
	consent, err := g.Observe(models.Call{Tool: models.ToolWatch}).Repeat(t.Context(), call, "it repeats")
	testkit.Must(t, err)
	again, err := g.Again(t.Context(), call, consent)
	testkit.Must(t, err)
	if loans := again.Verdict.Loans; len(loans) != 1 || loans[0].Action != "git fetch" || again.Seen {
		t.Errorf("its loans are %+v", loans)
	}
	need := models.Need{Kind: models.NeedConnect, Target: "example.com"}
	if again.Permits(t.Context(), need) || again.StillPermits(need, false) || !again.StillPermits(need, true) {
		t.Error("a host is in reach only with consent from the start")
	}
	call.Command += " --force"
	if _, err := g.Again(t.Context(), call, consent); !errors.Is(err, admission.ErrUnasked) {
		t.Errorf("another call got %v", err)
	}
	if *asked != 1 {
		t.Errorf("a person was asked %d times", *asked)
	}
}
