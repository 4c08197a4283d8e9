package workers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// spawnRow is one field of a spawnForm, with what its picker offers.
type spawnRow struct {
	label   string
	field   *ui.Field
	options func() list
}

// labelWidth is the room for the labels beside all fields but the task.
const labelWidth = 11

func newSpawnForm(p *Pane) *spawnForm {
	f := &spawnForm{pane: p, task: ui.NewField("", true), dir: ui.NewField("the path of a git repository", false)}
	row := func(label, hint string, options func() list) *ui.Field {
		f.rows = append(f.rows, spawnRow{label, ui.NewField(hint, false), options})
		return f.rows[len(f.rows)-1].field
	}
	f.rows = []spawnRow{{"Task", f.task, nil}}
	f.name = row("Name", "", nil)
	f.base = row("Start from", "the default branch", f.bases)
	if w, _ := p.table.current(); p.scope.All {
		f.dir.Set(cmp.Or(p.scope.Here.Checkout, w.Repo.Checkout))
		f.rows = append(f.rows, spawnRow{"Repository", f.dir, nil})
	}
	if f.host = ui.NewField("", false); p.snapshot != nil && len(p.snapshot.Hosts) > 0 {
		f.host = row("Host", "this machine", f.hosts)
	}
	f.agent = row("Agent", "", f.agents)
	f.model = row("Model", "", f.models)
	f.plan = row("Plan first", "", f.planModes)
	f.flags = row("More flags", "", nil)
	f.existing = row("Take over", "a branch, or #12 for a PR", f.existingBranches)
	f.after = row("After", "a worker to merge first", f.predecessors)
	f.moveFocus(0)
	return f
}

func (f *spawnForm) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.rows)) % len(f.rows)
	for i, row := range f.rows {
		row.field.Focus(i == f.focus)
	}
}

// loadDefaults fetches what the form remembers. It overwrites nothing that was typed meanwhile.
func (f *spawnForm) loadDefaults() tea.Cmd {
	dir := f.dir.Value()
	return func() tea.Msg {
		defaults := f.pane.engine.SpawnDefaults(dir)
		return done(func(p *Pane) tea.Cmd {
			if f.defaults = defaults; f.agent.Value() == "" && slices.Contains(p.scope.Agents, defaults.LastAgent) {
				f.agent.Set(defaults.LastAgent)
			}
			if f.model.Value()+f.plan.Value()+f.flags.Value() != "" {
				f.choicesFor = f.agentName()
			}
			return nil
		})
	}
}

func (f *spawnForm) agentName() string { return cmp.Or(f.agent.Value(), f.defaults.Agent) }

// followAgent puts in the last choices for the agent once that changes, since one agent's model means nothing to another.
func (f *spawnForm) followAgent() {
	agent := f.agentName()
	unknown := func(name string) bool { return !slices.Contains(f.pane.scope.Agents, name) }
	if agent != f.choicesFor && (agent == f.defaults.Agent || !slices.ContainsFunc(f.chosenAgents(), unknown)) {
		last := f.defaults.Last[agent]
		f.choicesFor = agent
		f.model.Set(last.Model)
		f.plan.Set(yesOrNo(last.Plan, ""))
		f.flags.Set(joinWords(last.Args))
	}
	configured := f.defaults.Configured[agent]
	f.agent.Hint, f.model.Hint = cmp.Or(f.defaults.Agent, "the default"), cmp.Or(configured.Model, "the agent's default")
	if len(f.chosenAgents()) > 1 {
		f.model.Hint = "each agent's default"
	}
	f.plan.Hint, f.flags.Hint = yesOrNo(configured.Plan, "no"), cmp.Or(joinWords(configured.Args), "for the agent")
}

func yesOrNo(answer *bool, unset string) string {
	switch {
	case answer == nil:
		return unset
	case *answer:
		return "yes"
	default:
		return "no"
	}
}

// read turns the fields into a spawn.
func (f *spawnForm) read() (s models.Spawn, err error) {
	s = models.Spawn{
		Task: f.task.Value(), Name: f.name.Value(), Base: f.base.Value(), Dir: f.dir.Value(), Issue: f.issue, Branch: f.existing.Value(),
		Agent: f.agent.Value(), Model: f.model.Value(), After: f.after.Value(), Host: f.host.Value(), ForkHead: f.forkHead, Remember: true,
	}
	if s.Branch == "" {
		s.Name = cmp.Or(s.Name, f.suggestName())
	}
	if number, isPull := strings.CutPrefix(s.Branch, "#"); isPull {
		if s.Pull, err = strconv.Atoi(number); err != nil || s.Pull < 1 {
			return s, errors.New("to take over a pull request, write its number, as in #12")
		}
		s.Branch = ""
	}
	switch strings.ToLower(f.plan.Value()) {
	case "":
	case "y", "yes":
		s.Plan = new(true)
	case "n", "no":
		s.Plan = new(false)
	default:
		return s, errors.New("answer Plan first with yes or no")
	}
	s.AgentArgs, err = splitWords(f.flags.Value())
	return s, err
}

// splitWords cuts a line at the spaces outside quotes. It expands nothing.
func splitWords(line string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	begun := false
	for _, r := range line + " " {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun = false
			continue
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == r:
			quote = 0
		default:
			word.WriteRune(r)
		}
		begun = true
	}
	if quote != 0 {
		return nil, fmt.Errorf("the flags have a %c that is never closed; add another", quote)
	}
	return words, nil
}

// joinWords undoes splitWords.
func joinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t'\"") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func (f *spawnForm) resize(size ui.Size) {
	f.followAgent()
	switch {
	case f.existing.Value() != "":
		f.name.Hint = "that of the branch"
	case f.blank():
		f.name.Hint = "taken from the task"
	case f.began.IsZero():
		f.name.Hint = f.suggestName()
	}
	if f.task.Hint = "What should the agent do?"; f.issue != nil {
		f.task.Hint = "Anything to add to the issue?"
	}
	width := min(size.Width, 100)
	for _, row := range f.rows[1:] {
		row.field.Resize(width-labelWidth, 1)
	}
	f.task.Resize(width, max(2, min(8, size.Height-len(f.rows)-len(f.status(width))-1)))
}

func (f *spawnForm) view(size ui.Size) (string, []string) {
	t := f.pane.Theme
	var lines []string
	focused := 0
	for i, row := range f.rows {
		ink := t.Dim
		if i == f.focus {
			ink, focused = t.Bold, len(lines)
		}
		if i == 0 {
			lines = append(append(lines, ink.Paint(row.label)), row.field.View(t)...)
		} else {
			lines = append(lines, ui.Hang(ink.Paint(ui.Fit(row.label, labelWidth)), row.field.View(t))...)
		}
	}
	// Where not all fields fit, those above the focus give way.
	status := f.status(min(size.Width, 100))
	room := size.Height - len(ui.Paragraphs(status, lines)) + len(lines)
	return "New worker", ui.Paragraphs(status, lines[max(0, min(focused, focused+1-room)):])
}
