package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

// noticeTime is how long good news stays. Bad news stays until a key is pressed.
const noticeTime = 6 * time.Second

func (m *Model) tooSmall() bool { return m.window.Width < 20 || m.window.Height < 6 }

func (m *Model) footerRows() int {
	if m.window.Narrow() && m.window.Height >= 12 {
		return 2
	}
	return 1
}

func (m *Model) paneSize() ui.Size {
	return ui.Size{Width: max(m.window.Width, 20), Height: max(m.window.Height-1-len(m.noticeLines())-m.footerRows(), 3)}
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	lines := []string{"jig needs more room"}
	if !m.tooSmall() {
		lines = slices.Concat([]string{m.header()}, m.body(), m.noticeLines(), m.footer())
	}
	lines = ui.Exactly(lines, m.window.Height)
	for i, line := range lines {
		lines[i] = ui.Cut(line, m.window.Width)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.MouseMode, view.WindowTitle = true, tea.MouseModeCellMotion, "jig"
	if n := len(m.snapshot.Requests); n > 0 {
		view.WindowTitle = fmt.Sprintf("jig: %d waiting", n)
	}
	return view
}

func (m *Model) header() string {
	t := m.theme
	left := t.Badge.Paint(" jig ")
	if m.options.Demo {
		left += t.Alert.Paint(" DEMO ")
	}
	waiting := ""
	if n := len(m.snapshot.Requests); n > 0 {
		waiting = t.Alert.Paint(fmt.Sprintf(" %d ", n))
	}
	if m.window.Narrow() {
		left += " " + t.Census(m.snapshot.Workers)
		if words := t.Warn.Paint(fmt.Sprintf("%d waiting ", len(m.snapshot.Requests))); waiting == "" || m.front == approvalsTab {
			waiting = ""
		} else if ui.Width(left+words) < m.window.Width {
			waiting = words
		}
		return ui.Spread(left, waiting, m.window.Width)
	}
	left += m.tabBar(waiting, m.window.Width-ui.Width(left))
	right := t.Dim.Paint(m.host() + " ")
	if ui.Width(left+right) >= m.window.Width {
		return left
	}
	return ui.Spread(left, right, m.window.Width)
}

// tabBar gives up spaces, and then the names of the panes that are not in front,
// from the right. Every key and the count of requests always show.
func (m *Model) tabBar(waiting string, width int) string {
	draw := func(gap string, named int) (bar string) {
		for i, tab := range m.tabs {
			key := m.env.Hint("%s", tab.key)
			label := m.theme.Dim.Paint(" " + key + " ")
			switch {
			case i == m.front:
				label = m.theme.Title.Paint("[" + key + " " + tab.name + "]")
			case i < named:
				label = m.theme.Dim.Paint(" " + key + " " + tab.name + " ")
			}
			bar += gap + label + map[int]string{workersTab: m.unread(), approvalsTab: waiting}[i]
		}
		return bar
	}
	bar := draw(" ", len(m.tabs))
	for named := len(m.tabs); named >= 0 && ui.Width(bar) > width; named-- {
		bar = draw("", named)
	}
	return bar
}

// unread counts the finished turns that the person has not looked at.
func (m *Model) unread() string {
	n := 0
	for _, w := range m.snapshot.Workers {
		if w.Unread {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	return m.theme.Accent.Paint(fmt.Sprint(ui.UnreadSign, n))
}

func (m *Model) host() string {
	switch {
	case m.options.Demo:
		return "scripted workers, scratch repo"
	case m.snapshot.Daemon == 0:
		return "connecting…"
	case m.snapshot.Daemon == m.options.Pid:
		return "hosting the daemon"
	default:
		return fmt.Sprintf("daemon pid %d", m.snapshot.Daemon)
	}
}

func (m *Model) body() []string {
	size := m.room
	if m.help == nil {
		return m.offerPanes(ui.Exactly(m.pane().View(), size.Height))
	}
	t := m.theme
	box := ui.Box{Size: size, Bare: size.Narrow(), Title: t.Title.Paint("Keys")}
	inner := box.Inner()
	own, tabs, app := m.keys()
	name := m.tabs[m.front].name
	if m.inReview() {
		name = "Review"
	}
	m.help.Set(ui.Paragraphs(
		t.Help(name, own, inner.Width),
		t.Help("Everywhere", append(tabs, app...), inner.Width),
		ui.Prose(t.Dim, "Workers go on after you quit. `jig docs` is the manual.", inner.Width),
	), inner.Height)
	return t.Draw(box, m.help.View(t))
}

// offerPanes stands in for the tab bar of a side pane. It takes only rows that
// the pane leaves empty, and none beside a request.
func (m *Model) offerPanes(body []string) []string {
	if !m.window.Narrow() || m.front == approvalsTab || m.inReview() || m.pane().Typing() {
		return body
	}
	_, tabs, _ := m.keys()
	others := slices.DeleteFunc(tabs, func(k ui.Key) bool { return k.Actions[0] == m.tabs[m.front].key })
	offer := slices.Concat([]string{""}, m.theme.Footer(others, nil, m.window.Width, len(others)), []string{""})
	from := len(body) - len(offer)
	if from < 0 || strings.TrimSpace(strings.Join(body[from:], "")) != "" {
		return body
	}
	return slices.Concat(body[:from], offer)
}

// noticeLines draws the notice, or else the daemon's trouble. It has rows of
// its own, so that it never covers part of a request.
func (m *Model) noticeLines() []string {
	t, width := m.theme, m.window.Width
	var lines []string
	switch {
	case m.notice.Text != "" && !m.notice.Bad && m.options.Now().Sub(m.noticeAt) < noticeTime:
		lines = ui.Hang(t.Info.Paint(" • "), ui.Prose(t.Plain, m.notice.Text, width-4))
	case m.notice.Bad || m.snapshot.Trouble != "":
		text := cmp.Or(map[bool]string{true: m.notice.Text}[m.notice.Bad], m.snapshot.Trouble)
		lines = ui.Hang(t.Bad.Paint(" ✗ "), ui.Prose(t.Bad, text, width-4))
	}
	if room := max(m.window.Height/4, 1); len(lines) > room {
		lines = lines[:room]
		lines[room-1] += " …"
	}
	return lines
}

func (m *Model) footer() []string {
	keys, _, always := m.keys()
	switch {
	case m.help != nil:
		keys, always = m.helpKeys(), nil
	case m.pane().Typing():
		always = nil
	}
	return m.theme.Footer(keys, always, m.window.Width, m.footerRows())
}
