package workers

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
	"jig/views/ui"
)

const logLength = 300

// logView shows the daemon's activity log, the newest line first.
type logView struct {
	ui.Scroll
	pane    *Pane
	lines   []string
	err     error
	loading bool
	drawnAt ui.Size
}

func (p *Pane) openLog() tea.Cmd {
	log := &logView{pane: p}
	p.dialog = log
	return log.load()
}

func (l *logView) load() tea.Cmd {
	if l.loading {
		return nil
	}
	l.loading = true
	return func() tea.Msg {
		lines, err := l.pane.engine.Log(logLength)
		return done(func(*Pane) tea.Cmd {
			if err != nil || !slices.Equal(lines, l.lines) {
				l.drawnAt = ui.Size{}
			}
			l.lines, l.err, l.loading = lines, err, false
			return nil
		})
	}
}

func (l *logView) keys() []ui.Key {
	return append([]ui.Key{ui.Do(action.Logs, "back", func() { l.pane.dialog = nil }).Or(action.Timeline, action.Back)}, l.Keys()...)
}

func (l *logView) field() *ui.Field { return nil }

func (l *logView) resize(size ui.Size) {
	if size == l.drawnAt {
		return
	}
	t := l.pane.Theme
	var rows []string
	if l.drawnAt = size; l.err != nil {
		rows = ui.Prose(t.Dim, l.err.Error(), size.Width)
	}
	for _, line := range l.lines {
		// A line is its date, time, level and text.
		if words := strings.SplitN(strings.TrimSpace(line), " ", 4); len(words) == 4 {
			colour := map[string]ui.Ink{"WARN": t.Warn, "ERROR": t.Bad}[words[2]]
			clock := t.Dim.Paint(ui.Clean(words[1]) + " ")
			rows = append(rows, ui.Hang(clock, ui.Prose(colour, strings.TrimSpace(words[3]), size.Width-ui.Width(clock)))...)
		}
	}
	l.Set(rows, size.Height)
}

func (l *logView) view(ui.Size) (string, []string) { return "Daemon log", l.View(l.pane.Theme) }
