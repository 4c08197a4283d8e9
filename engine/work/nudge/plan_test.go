package nudge

import (
	"testing"
	"time"

	"jig/config"
	"jig/models"
)

func TestAWorkerThatWaitsForAWatchIsNotIdle(t *testing.T) {
	health := config.Load(config.Sources{UserDir: t.TempDir()}).Health
	for _, watching := range []bool{false, true} {
		w := models.Worker{Origin: models.Origin{Agent: "claude"}, AgentState: models.Idle}
		if _, due := Next(time.Now(), Situation{Worker: w, Fresh: true, Prompted: true, Watching: watching}, health); due == watching {
			t.Errorf("watching: %t, nudged: %t", watching, due)
		}
	}
}
