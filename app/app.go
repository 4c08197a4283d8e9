// Package app is the root of the screen. It routes messages to the panes and
// lays them out, and knows nothing of what they do.
package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"jig/models"
	"jig/models/action"
	"jig/views/activity"
	"jig/views/approvals"
	"jig/views/panels"
	"jig/views/review"
	"jig/views/tickets"
	"jig/views/ui"
	"jig/views/watches"
	"jig/views/workers"
)

// Engine is all that the panes need.
type Engine struct {
	Workers  workers.Engine
	Reviews  review.Engine
	Requests approvals.Engine
	Tickets  tickets.Engine
	Watches  watches.Engine
	Panels   panels.Engine
	Records  activity.Engine
	// Visit opens a web address in the browser.
	Visit func(url string) error
}

// Options say how the app starts.
type Options struct {
	Scope workers.Scope
	// Theme is "light", "dark", or anything else to follow the terminal.
	Theme        string
	Keymap       action.Keymap
	AlwaysBrowse bool
	// Popup opens the app on the oldest request, and ends it after the last.
	Popup bool
	// Demo labels the screen as a demo, and opens its panel.
	Demo bool
	// Home is the folder that paths show as ~.
	Home string
	// Pid is this process, so that the header can say whether it is the daemon.
	Pid int
	// Later, if set, runs beside the app and may show notices. It must end with ctx.
	Later func(ctx context.Context, show func(ui.Notice))
	ui.Clock
}

// The panes' places in Model.tabs.
const (
	workersTab = iota
	approvalsTab
)

// tab is a pane and the action that shows it.
type tab struct {
	key  action.ID
	name string
	pane ui.Pane
}

// Model is the root model.
type Model struct {
	options  Options
	env      ui.Env
	theme    *ui.Theme
	tabs     []tab
	front    int
	window   ui.Size
	snapshot models.Snapshot
	// review stands in for the Workers pane while reviewing is set.
	review    ui.Pane
	reviewing bool
	// help, if set, covers the pane in front.
	help     *ui.Scroll
	notice   ui.Notice
	noticeAt time.Time
	// room is the size that the panes were last given.
	room ui.Size
	// lastKey is ignored until repeatsUntil: it was meant for a pane that has left.
	lastKey      string
	repeatsUntil time.Time
	// answeredAll is set once a popup has had its last answer.
	answeredAll bool
	// fewColours is set if the terminal has sixteen colours, or none.
	fewColours bool
}

// New returns the root model. Its owner sends it each models.Snapshot, and a
// ui.Tick every second.
func New(ctx context.Context, engine Engine, options Options) *Model {
	theme := ui.NewTheme(options.Theme)
	env := ui.Env{Visit: engine.Visit, Ctx: ctx, Theme: &theme, Keymap: options.Keymap, Home: options.Home, Clock: options.Clock}
	front := workersTab
	if options.Popup {
		front = approvalsTab
	}
	return &Model{options: options, env: env, theme: &theme, front: front, review: review.New(env, engine.Reviews), tabs: []tab{
		workersTab:   {action.Workers, "Workers", workers.New(env, engine.Workers, options.Scope)},
		approvalsTab: {action.Approvals, "Approvals", approvals.New(env, engine.Requests, approvals.Options{AlwaysBrowse: options.AlwaysBrowse, Theme: options.Theme, Popup: options.Popup})},
		{action.Tickets, "Tickets", tickets.New(env, engine.Tickets)},
		{action.Watches, "Watches", watches.New(env, engine.Watches)},
		{action.Panels, "Panels", panels.New(env, engine.Panels, options.Demo)},
		{action.Activity, "Activity", activity.New(env, engine.Records)},
	}}
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	shown := m.pane().Update(ui.Shown(true))
	if m.options.Theme == "light" || m.options.Theme == "dark" {
		return shown
	}
	return tea.Batch(shown, tea.RequestBackgroundColor)
}

func (m *Model) pane() ui.Pane {
	if m.inReview() {
		return m.review
	}
	return m.tabs[m.front].pane
}

func (m *Model) inReview() bool { return m.reviewing && m.front == workersTab }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.route(msg)
	if m.finished() {
		return m, tea.Quit
	}
	if room := m.paneSize(); room != m.room {
		m.room = room
		return m, tea.Batch(cmd, m.broadcast(room))
	}
	return m, cmd
}

func (m *Model) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.MouseWheelMsg:
		if m.help != nil {
			m.help.By(ui.Wheel(msg))
			return nil
		}
		return m.pane().Update(msg)
	case tea.PasteMsg:
		return m.pane().Update(msg)
	case tea.WindowSizeMsg:
		m.window = ui.Size{Width: msg.Width, Height: msg.Height}
		return nil
	case tea.BackgroundColorMsg:
		*m.theme = ui.NewTheme(map[bool]string{true: "dark", false: "light"}[msg.IsDark()])
		return m.recolour()
	case tea.ColorProfileMsg:
		m.fewColours = msg.Profile <= colorprofile.ANSI
		return m.recolour()
	case ui.Notice:
		if !msg.Minor || !m.notice.Bad {
			m.notice, m.noticeAt = msg, m.options.Now()
		}
		return nil
	case ui.Back:
		return m.back(msg)
	case ui.Review:
		return tea.Batch(m.bring(approvalsTab), m.pane().Update(msg))
	case ui.ShowChange:
		return tea.Batch(m.turnTo(workersTab, true), m.review.Update(msg))
	case ui.Act:
		return tea.Batch(m.turnTo(workersTab, false), m.pane().Update(msg))
	case panels.Asked:
		if m.pane().Typing() {
			return ui.Send(ui.Notice{Text: msg.Title + m.env.Hint(" is ready: press %s when you have finished here.", action.Panels)})
		}
		return m.bring(slices.IndexFunc(m.tabs, func(t tab) bool { return t.key == action.Panels }))
	case models.Snapshot:
		bell := tea.Batch(ring(m.snapshot.Requests, msg.Requests), news(m.snapshot, msg))
		m.snapshot = msg
		return tea.Batch(bell, m.broadcast(msg))
	default:
		return m.broadcast(msg)
	}
}

func (m *Model) recolour() tea.Cmd {
	if m.fewColours {
		m.theme.DropTints()
	}
	if m.room == (ui.Size{}) {
		return nil
	}
	return m.broadcast(m.room)
}

func (m *Model) broadcast(msg tea.Msg) tea.Cmd {
	cmds := make([]tea.Cmd, len(m.tabs))
	for i, t := range m.tabs {
		cmds[i] = t.pane.Update(msg)
	}
	return tea.Batch(append(cmds, m.review.Update(msg))...)
}

// bring puts a pane in front. An open review waits behind the others, and ends
// when the workers are asked for from inside it.
func (m *Model) bring(i int) tea.Cmd {
	return m.turnTo(i, m.reviewing && (i != workersTab || m.front != workersTab))
}

func (m *Model) turnTo(i int, reviewing bool) tea.Cmd {
	hidden := m.pane().Update(ui.Shown(false))
	m.front, m.reviewing, m.help, m.answeredAll = i, reviewing, nil, false
	return tea.Batch(hidden, m.pane().Update(ui.Shown(true)))
}

// ring sounds the bell for a new request. A request never takes the screen.
func ring(before, after []models.Request) tea.Cmd {
	known := map[string]bool{}
	for _, r := range before {
		known[r.ID] = true
	}
	for _, r := range after {
		if !known[r.ID] {
			return tea.Raw("\a")
		}
	}
	return nil
}

// news shows what the daemon has to tell, apart from requests.
func news(before, after models.Snapshot) tea.Cmd {
	if after.Daemon != before.Daemon { // what it told earlier is no news
		return nil
	}
	var lines []string
	var bell tea.Cmd
	bad := false
	for _, n := range after.News[max(0, len(after.News)-max(after.Told-before.Told, 0)):] {
		if n.Event != models.NotifyRequest {
			bell = tea.Raw("\a")
		}
		if n.Event != models.NotifyRequest && n.Event != models.NotifyTurnDone { // the list shows both
			lines = append(lines, strings.TrimSpace(cmp.Or(n.Worker, n.Repo)+" "+n.Text))
			bad = bad || n.Event == models.NotifyFailed || n.Event == models.NotifyNudgeLimit || n.Event == models.NotifyWatchPaused
		}
	}
	if lines == nil {
		return bell
	}
	return tea.Batch(bell, ui.Send(ui.Notice{Text: strings.Join(lines, "\n"), Bad: bad}))
}
