package gate

import (
	"testing"

	"jig/config"
	"jig/models"
)

func TestAnAnswerForAServerLiftsOnlyWhatNoRuleAsks(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, "[[rules]]\ntool = 'mcp__tracker__get_salary'\ndecision = 'ask'\n")
	asked := models.Request{Asks: w.decide("@mcp__tracker__get_issue").Asks}
	for breadth, want := range map[models.Breadth]map[string]models.Decision{
		models.ServerReads: {
			"@mcp__tracker__listProjects": allow, "@mcp__tracker__jira_search": allow, "@mcp__tracker__get_or_create_label": ask,
			`@mcp__tracker__get_issue {"action": "close"}`: ask, "@mcp__tracker__query": ask, "@mcp__tracker__get_salary": ask, "@mcp__other__get_issue": ask,
		},
		models.WholeServer: {"@mcp__tracker__close_issue": allow, "@mcp__tracker__get_salary": ask, "@mcp__tracker2__get_issue": ask},
	} {
		grants := asked.Scoped(models.Scope{Breadth: breadth}).Grants()
		for call, decision := range want {
			if got := w.decide(call, grants...).Decision; got != decision {
				t.Errorf("after an answer for %s, %s gets %s", breadth, call, got)
			}
		}
	}
	write := models.Request{Asks: w.decide("@mcp__tracker__close_issue").Asks}
	if write.Scoped(models.Scope{Breadth: models.ServerReads}).Grants() != nil {
		t.Error("a write can be answered as a read")
	}
}
