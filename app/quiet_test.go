package app

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"jig/engine/sys/testkit"
	"jig/models"
	"jig/views/ui"
)

func TestOnlyWhatChangesTheScreenWakesTheRenderer(t *testing.T) {
	q := &quiet{Model: New(t.Context(), Engine{}, Options{Clock: ui.WallClock{}, Pid: 1})}
	q.Update(tea.WindowSizeMsg{Width: 160, Height: 30})
	wakes := func(msg tea.Msg) bool { return q.filter(q, msg) != nil }
	testkit.Equal(t, "the first snapshot", wakes(models.Snapshot{Daemon: 1}), true)
	testkit.Equal(t, "its frame", q.View().Content, q.Model.View().Content)
	testkit.Equal(t, "the same again", wakes(models.Snapshot{Daemon: 1}), false)
	testkit.Equal(t, "a tick", wakes(ui.Tick{}), false)
	testkit.Equal(t, "trouble", wakes(models.Snapshot{Daemon: 1, Trouble: "a log is damaged"}), true)
	testkit.Equal(t, "a key", wakes(tea.KeyPressMsg{Code: 'x'}), true)
}
