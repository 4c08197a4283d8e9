package workers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"jig/models"
	"jig/views/ui"
)

// issues offers the open issues, those that are ready first.
func (f *spawnForm) issues() list {
	p, dir, workers := f.pane, f.dir.Value(), f.workers()
	remark := func(issue models.Issue) string {
		switch {
		case slices.ContainsFunc(workers, func(w models.Worker) bool { return w.Issue == issue.Key }):
			return "has a worker"
		case issue.Blocked:
			return "blocked"
		case !issue.Planned:
			return "not planned"
		default:
			return ""
		}
	}
	rank := func(i models.Issue) int {
		if i.Blocked || !i.Planned {
			return 100
		}
		return cmp.Or(i.Priority, 99)
	}
	return list{
		title: "Issues", filterHint: "filter by key, title or label", cancel: "no issue",
		empty: "No open issues.", advice: "Write one under issues/, or set issues.provider. `jig docs issues` says how.",
		load: func() (options []option, err error) {
			all, err := p.engine.Issues(p.Ctx, dir)
			for _, i := range slices.SortedStableFunc(slices.Values(all), func(a, b models.Issue) int { return rank(a) - rank(b) }) {
				options = append(options, option{value: i.Key, text: i.Title, remark: remark(i), tags: strings.Join(i.Labels, " "), issue: &i})
			}
			return options, err
		},
		choose: func(o *option) { f.issue = cmp.Or(o, &option{}).issue },
	}
}

// valuesFor offers values for a field, after one that empties it and is described by none.
func valuesFor(field *ui.Field, title, none string, load func() ([]option, error)) list {
	return list{
		title: title, current: field.Value(),
		load: func() ([]option, error) {
			options, err := load()
			return append([]option{{text: none}}, options...), err
		},
		choose: func(o *option) {
			if o != nil {
				field.Set(o.value)
			}
		},
	}
}

func plain(values ...string) (options []option) {
	for _, value := range values {
		options = append(options, option{value: value})
	}
	return options
}

// agents offers each one alone, and then each beside those that are chosen.
func (f *spawnForm) agents() list {
	options, chosen := plain(f.pane.scope.Agents...), f.agentName()
	if strings.Contains(chosen, ",") {
		options = append(options, option{value: chosen})
	}
	for _, name := range f.pane.scope.Agents {
		if chosen != "" && !slices.Contains(strings.Split(chosen, ","), name) {
			options = append(options, option{value: chosen + "," + name, remark: "a worker each"})
		}
	}
	return valuesFor(f.agent, "Agents", "the default", func() ([]option, error) { return options, nil })
}

func (f *spawnForm) hosts() list {
	var options []option
	for _, host := range f.pane.snapshot.Hosts {
		options = append(options, option{value: host.Name, text: host.Via, remark: ui.Count(host.Workers, "worker")})
		if !host.Connected {
			options[len(options)-1].remark = "out of reach"
		}
	}
	options = append(options, option{value: models.AnyHost, text: "the one with the most free memory"})
	return valuesFor(f.host, "Hosts", "this machine", func() ([]option, error) { return options, nil })
}

func (f *spawnForm) planModes() list {
	return valuesFor(f.plan, "Plan first", "the default", func() ([]option, error) { return plain("yes", "no"), nil })
}

// models also offers the last one, which may be a full name that the agent does not list.
func (f *spawnForm) models() list {
	p, agent := f.pane, cmp.Or(f.chosenAgents()[0], f.defaults.Agent)
	last := f.defaults.Last[agent].Model
	return valuesFor(f.model, "Models", "the default", func() ([]option, error) {
		names, err := p.engine.Models(p.Ctx, agent)
		if last != "" && !slices.Contains(names, last) {
			names = append([]string{last}, names...)
		}
		return plain(names...), err
	})
}

func (f *spawnForm) bases() list {
	p, dir := f.pane, f.dir.Value()
	return valuesFor(f.base, "Branches", "the default branch", func() (options []option, err error) {
		branches, err := p.engine.Branches(p.Ctx, dir)
		for _, b := range branches {
			options = append(options, option{value: path.Join(b.Remote, b.Name)})
		}
		return options, err
	})
}

// existingBranches offers each name once, and a local branch before a remote one.
func (f *spawnForm) existingBranches() list {
	p, dir := f.pane, f.dir.Value()
	return valuesFor(f.existing, "Branches", "a new branch", func() (options []option, err error) {
		branches, err := p.engine.Branches(p.Ctx, dir)
		hidden := map[string]bool{}
		for _, b := range branches {
			hidden[b.Name] = hidden[b.Name] || b.Remote == ""
		}
		for _, b := range branches {
			if !b.CheckedOut && (b.Remote == "" || !hidden[b.Name]) {
				options, hidden[b.Name] = append(options, option{value: b.Name, remark: ui.Clean(b.Remote)}), true
			}
		}
		return options, err
	})
}

func (f *spawnForm) predecessors() list {
	var options []option
	for _, w := range f.workers() {
		if w.Repo.Checkout == cmp.Or(f.dir.Value(), f.pane.scope.Here.Checkout) {
			options = append(options, option{value: w.Name, text: w.Task, remark: string(w.State)})
		}
	}
	return valuesFor(f.after, "Workers", "nobody: start now", func() ([]option, error) { return options, nil })
}

func (f *spawnForm) workers() []models.Worker {
	if f.pane.snapshot == nil {
		return nil
	}
	return f.pane.snapshot.Workers
}
