package workers

import (
	"strings"
	"testing"
	"time"

	"jig/models"
	"jig/views/ui"
)

func TestANarrowRowAlwaysHasItsState(t *testing.T) {
	theme, now := &ui.Theme{}, time.Now()
	lines := models.Lines{Added: 1290, Removed: 345}
	for _, state := range []models.State{models.Running, models.Idle, models.Asking, models.Stalled, models.Exited, models.Merged} {
		for _, name := range []string{"api", "rename-the-context-everywhere"} {
			for _, check := range []models.CheckState{"", models.CheckFailed} {
				w := models.Worker{State: state, Since: now, Clashes: []models.Clash{{}}, Check: models.CheckResult{State: check}}
				w.Name, w.Agent, w.Unread = name, "claude", true
				w.Change = models.ChangeSet{Lines: lines, Files: 9, UnreadFiles: 2, UnreadLines: models.Lines{Added: 120}}
				row := (&table{rows: []models.Worker{w}}).view(theme, now, ui.Size{Width: 36, Height: 1}, true)[0]
				for _, want := range []string{string(state), name[:3], clashSign, string(check)} {
					if !strings.Contains(row, want) || ui.Width(row) > 36 {
						t.Errorf("want %q in 36 columns: %q", want, row)
					}
				}
			}
		}
	}
}
