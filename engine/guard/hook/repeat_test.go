package hook_test

import (
	"errors"
	"testing"

	"jig/engine/guard/hook"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestARepeatHasLeaveOnlyForWhatWasAskedAndLendsOnlyToReads(t *testing.T) {
	g, asked := inWorker(t)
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
	if _, err := g.Again(t.Context(), call, consent); !errors.Is(err, hook.ErrUnasked) {
		t.Errorf("another call got %v", err)
	}
	if *asked != 1 {
		t.Errorf("a person was asked %d times", *asked)
	}
}
