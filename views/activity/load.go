package activity

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// measureEvery paces the measuring of the workers' processes.
const measureEvery = 2 * time.Second

// Meter is an Engine that can measure what the workers take of the machine.
type Meter interface {
	Loads() (map[string]models.Load, error)
}

// sample is every worker's load at one time, by its id.
type sample struct {
	at    time.Time
	loads map[string]models.Load
}

// gauge holds the last two samples, since CPU use is the difference between them.
type gauge struct {
	before, last sample
	measuring    bool
}

// sample measures if that is due, which it never is out of sight.
func (p *Pane) sample() tea.Cmd {
	meter, can := p.engine.(Meter)
	if !can || !p.shown || p.gauge.measuring || p.Now().Sub(p.gauge.last.at) < measureEvery {
		return nil
	}
	p.gauge.measuring = true
	now := p.Now
	return func() tea.Msg {
		loads, _ := meter.Loads() // what cannot be measured is not shown
		return sample{now(), loads}
	}
}

// percent is a worker's share of one core between the samples, or -1 if it is in only one.
func (g gauge) percent(id string) int64 {
	before, known := g.before.loads[id]
	if elapsed := g.last.at.Sub(g.before.at); known && elapsed > 0 {
		return int64(max(g.last.loads[id].CPU-before.CPU, 0) * 100 / elapsed)
	}
	return -1
}

// loadTable has a row for each worker that has processes, the largest first.
func (p *Pane) loadTable(width int) []string {
	const memoryColumn, cpuColumn = 9, 7
	t, loads := p.Theme, p.gauge.last.loads
	workers := slices.DeleteFunc(slices.Clone(p.workers), func(w models.Worker) bool { return loads[w.ID].Memory <= 0 })
	if len(workers) == 0 {
		return nil
	}
	slices.SortStableFunc(workers, func(a, b models.Worker) int { return cmp.Compare(loads[b.ID].Memory, loads[a.ID].Memory) })
	row := func(name, memory, cpu string) string {
		return ui.Fit(name, min(width-memoryColumn-cpuColumn, 32)) + ui.Right(memory, memoryColumn) + ui.Right(cpu, cpuColumn)
	}
	figures := func(name string, memory, percent int64) string {
		cpu := "-"
		if percent >= 0 {
			cpu = fmt.Sprint(percent, "%")
		}
		return row(name, fmt.Sprint(memory>>20, " MB"), cpu)
	}
	several := slices.ContainsFunc(workers, func(w models.Worker) bool { return w.RepoLabel != workers[0].RepoLabel })
	var lines []string
	allMemory, allPercent := int64(0), int64(-1)
	for _, w := range workers {
		name, percent := ui.Clean(w.Name), p.gauge.percent(w.ID)
		if several {
			name = ui.Clean(w.RepoLabel) + "/" + name
		}
		if w.Asleep {
			name += t.Dim.Paint(" asleep")
		}
		allMemory += loads[w.ID].Memory
		if percent >= 0 {
			allPercent = max(allPercent, 0) + percent
		}
		lines = append(lines, figures(name, loads[w.ID].Memory, percent))
	}
	return append([]string{
		row(t.Bold.Paint("now"), t.Dim.Paint("MEMORY"), t.Dim.Paint("CPU")), figures(t.Bold.Paint("all"), allMemory, allPercent),
	}, lines...)
}
