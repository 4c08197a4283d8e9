package policy_test

import (
	"os"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/guard/sandbox/lend"
	"jig/engine/sys/testkit"
	"jig/models"
)

// The test binary stands in for jig inside the sandbox.
func TestMain(m *testing.M) {
	if code, is := lend.StandIn(os.Args); is {
		os.Exit(code)
	}
	testkit.Main(m)
}

func TestARuleHoldsFromTheNextCall(t *testing.T) {
	e := enginetest.Open(t)
	before := e.Policy.Check(t.Context(), "git push")
	enginetest.Configure(t, e, `rules = [{tool = "bash", command = "git push*", decision = "deny"}]`)
	if after := e.Policy.Check(t.Context(), "git push"); before.Decision != models.Ask || after.Decision != models.Deny {
		t.Errorf("got %s, and then %s", before.Decision, after.Decision)
	}
}

func TestOnlyAWorkerMayDestroyUncommittedWorkUnasked(t *testing.T) {
	e := enginetest.Open(t)
	for dir, want := range map[string]models.Decision{e.Repos.Cwd: models.Ask, enginetest.AddWorker(t, e, "api").Worktree: models.Allow} {
		testkit.Write(t, dir+"/draft.txt", "work\n")
		if got := enginetest.In(e, dir).Policy.Check(t.Context(), "git clean -fd"); got.Decision != want {
			t.Errorf("in %s: got %s, since it %s", dir, got.Decision, got.Reason)
		}
	}
}

func TestASubagentKeepsItsMemoryAndNotItsSettings(t *testing.T) {
	e := enginetest.Open(t)
	inside := enginetest.In(e, enginetest.AddWorker(t, e, "api").Worktree)
	for file, want := range map[string]models.Decision{
		"~/.claude/agent-memory/a/MEMORY.md": models.Allow, ".claude/agent-memory/a/MEMORY.md": models.Allow,
		".claude/agent-memory-local/a/MEMORY.md": models.Allow, ".claude/settings.local.json": models.Deny,
	} {
		if got := inside.Policy.Check(t.Context(), "echo note >> "+file); got.Decision != want {
			t.Errorf("%s: got %s, since it %s", file, got.Decision, got.Reason)
		}
	}
}
