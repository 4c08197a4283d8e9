package guard

import (
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestRecordsCarryTheLabelsOfAnExperiment(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	m.Setenv("JIG_CONDITION", "not a label")
	m.Hook(m.Bash("git push"))
	if got := rig.Records(t, m); !strings.Contains(got, `"agentRole":"main"`) || strings.Contains(got, "condition") {
		t.Errorf("got %s", got)
	}
	m.Setenv("JIG_CONDITION", "recall-off.2")
	m.Setenv("JIG_PARENT_SESSION", "lead-1")
	m.Setenv("JIG_AGENT_ROLE", "reviewer")
	m.Hook(m.Bash("git push"))
	testkit.Contains(t, rig.Records(t, m), `"parentSession":"lead-1","agentRole":"reviewer","condition":"recall-off.2"`)
}
