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

func TestAWorkerThatTheAPIRefusesIsNeverNudged(t *testing.T) {
	health := config.Load(config.Sources{UserDir: t.TempDir()}).Health
	for _, state := range []models.State{models.Idle, models.Stalled} {
		for _, refused := range []string{"", "limit reached"} {
			w := models.Worker{Origin: models.Origin{Agent: "claude"}, AgentState: state, Turn: models.Turn{Refused: refused}}
			if _, due := Next(time.Now(), Situation{Worker: w, Fresh: true, Prompted: true}, health); due != (refused == "") {
				t.Errorf("%s, refused with %q: nudged is %t", state, refused, due)
			}
		}
	}
}

func TestAQuestionWaitsForAPersonAndNotForANudge(t *testing.T) {
	health := config.Load(config.Sources{UserDir: t.TempDir()}).Health
	w := models.Worker{Origin: models.Origin{Agent: "claude"}, AgentState: models.Idle, Turn: models.Turn{Ending: models.EndedQuestion}}
	if step, due := Next(time.Now(), Situation{Worker: w, Fresh: true, Prompted: true}, health); due {
		t.Errorf("got %+v", step)
	}
}
