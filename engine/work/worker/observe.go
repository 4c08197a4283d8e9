package worker

import (
	"context"
	"slices"
	"time"

	"jig/models"
)

const (
	// quietBeforeLook is how long an agent must be silent before its screen is read.
	quietBeforeLook = 2 * time.Second
	// secondLook is longer than a frame of any agent's spinner.
	secondLook = 400 * time.Millisecond
)

// Doubtful reports whether the log may be behind the screen. Some things fire
// no hook: Esc, a dialog before the session starts, and the answer to a dialog.
func (l *Log) Doubtful(now time.Time) bool {
	return l.Stage == launched && l.Origin.Agent != "" && l.Terminal != nil && len(l.Asks) == 0 &&
		(!l.Reported || l.Activity != models.Waiting) && now.Sub(l.Heard) >= quietBeforeLook && l.alive()
}

// Observe reads the screens of doubtful workers, and logs what it learns. Two
// looks must agree, and a screen that says the agent waits must be still.
func (m *Manager) Observe(ctx context.Context, logs []*Log) {
	first := m.screens(ctx, logs)
	activity := func(l *Log, screen models.Screen) models.Activity {
		if a, err := m.agent(l.Origin.Agent); err == nil {
			return a.Read(screen).Activity
		}
		return models.Unclear
	}
	behind := slices.DeleteFunc(slices.Clone(logs), func(l *Log) bool {
		shown := activity(l, first[l])
		return shown == models.Unclear || shown == l.Activity
	})
	if len(behind) == 0 || pause(ctx, secondLook) != nil {
		return
	}
	for l, screen := range m.screens(ctx, behind) {
		shown := activity(l, screen)
		if shown == activity(l, first[l]) && (shown != models.Waiting || slices.Equal(screen.Lines, first[l].Lines)) {
			seen := l.Reports
			if a, _ := m.agent(l.Origin.Agent); shown == models.Waiting && !l.Reported && a.Traits().Quiet {
				_ = l.Folder.Append(models.Event{Type: models.EventSession})
				seen++
			}
			_ = l.Folder.Append(models.Event{Type: models.EventScreen, Activity: shown, Seen: seen})
		}
	}
}

// screens asks each multiplexer once for all of its workers.
func (m *Manager) screens(ctx context.Context, logs []*Log) map[*Log]models.Screen {
	found := map[*Log]models.Screen{}
	for _, x := range m.Muxes {
		owners := map[string]*Log{}
		var handles []string
		for _, l := range logs {
			if l.Terminal.Mux == x.Name() {
				owners[l.Terminal.Handle], handles = l, append(handles, l.Terminal.Handle)
			}
		}
		if len(handles) == 0 {
			continue
		}
		screens, _ := x.Screens(ctx, handles...) // what cannot be seen changes nothing
		for handle, screen := range screens {
			found[owners[handle]] = screen
		}
	}
	return found
}
