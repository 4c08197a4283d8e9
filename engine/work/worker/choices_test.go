package worker

import (
	"testing"

	"jig/engine/agent"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAResumeLeavesPlanModeOnceThePlanIsApproved(t *testing.T) {
	call := func(text string) models.Event { return models.Event{Type: models.EventCall, Call: "1", Text: text} }
	done := models.Event{Type: models.EventDone, Call: "1"}
	for name, c := range map[string]struct {
		events []models.Event
		plans  bool
	}{
		"it only read":           {[]models.Event{call("read a.go"), done}, true},
		"it wrote its plan":      {[]models.Event{call("write /home/me/plans/a.md"), done}, true},
		"its edit never ran":     {[]models.Event{call("edit a.go")}, true},
		"it edited the worktree": {[]models.Event{call("edit a.go"), done}, false},
		"a person approved":      {[]models.Event{{Type: models.EventPlanApproved}, done}, false},
	} {
		var f Fold
		origin := &models.Origin{Agent: "some", Model: "big", Plan: true, AgentArgs: []string{"-x"}}
		for _, e := range append([]models.Event{{Type: models.EventSpawned, Origin: origin}}, c.events...) {
			e.V = models.EventVersion
			f.Apply(e)
		}
		testkit.Equal(t, name, f.choices(), agent.Choices{Model: "big", Plan: c.plans, Args: []string{"-x"}})
	}
}
