package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/chars"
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
	read := func(l *Log, screen models.Screen) agent.Reading {
		if a, err := m.agent(l.Origin.Agent); err == nil {
			return a.Read(screen)
		}
		return agent.Reading{}
	}
	behind := slices.DeleteFunc(slices.Clone(logs), func(l *Log) bool {
		shown := read(l, first[l])
		return shown.Activity == models.Unclear || shown.Activity == l.Activity && (shown.Error == "") == (l.Turn.Refused == "")
	})
	if len(behind) == 0 || pause(ctx, secondLook) != nil {
		return
	}
	for l, screen := range m.screens(ctx, behind) {
		shown := read(l, screen)
		if shown.Activity == read(l, first[l]).Activity && (shown.Activity != models.Waiting || slices.Equal(screen.Lines, first[l].Lines)) {
			m.logReading(l, shown)
		}
	}
}

func (m *Manager) logReading(l *Log, shown agent.Reading) {
	e := models.Event{Type: models.EventScreen, Activity: shown.Activity, Seen: l.Reports}
	if a, _ := m.agent(l.Origin.Agent); shown.Activity == models.Waiting && !l.Reported && a.Traits().Quiet {
		_ = l.Folder.Append(models.Event{Type: models.EventSession})
		e.Seen++
	}
	if shown.Error != "" && l.Reported { // a resumed conversation shows its old errors
		text, _ := m.Redact(l.Origin.Repo.Checkout, shown.Error) // what cannot be redacted is left out
		e.Text = chars.Clip(cmp.Or(text, agent.APIFailed), 300)
	}
	_ = l.Folder.Append(e)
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
