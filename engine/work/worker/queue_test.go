package worker

import (
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAQueuedWorkerSaysWhetherAnythingStillWaits(t *testing.T) {
	for name, c := range map[string]struct {
		then   []models.Event
		alive  bool
		state  models.State
		cutOff models.CutOff
	}{
		"waiting":            {nil, true, models.Queued, ""},
		"after a reboot":     {nil, false, models.Exited, models.CutAtRest},
		"stopped on purpose": {[]models.Event{{Type: models.EventStopping}}, false, models.Exited, ""},
		"and queued again":   {[]models.Event{{Type: models.EventStopping}, {Type: models.EventQueued}}, false, models.Exited, models.CutAtRest},
		"given up":           {[]models.Event{{Type: models.EventQueued, Text: "why"}}, false, models.Failed, ""},
	} {
		var f Fold
		for _, e := range append([]models.Event{{Type: models.EventSpawned, Origin: &models.Origin{After: "first"}}, {Type: models.EventQueued}}, c.then...) {
			e.V = models.EventVersion
			f.Apply(e)
		}
		testkit.Equal(t, name, f.Status(time.Now(), time.Minute, c.alive).State, c.state)
		testkit.Equal(t, name, f.cutOff(c.alive), c.cutOff)
	}
}
