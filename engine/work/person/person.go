package engine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
)

// PersonOnly returns an error in a process that a worker has started.
func (e *Engine) PersonOnly() error { return e.notWorkers(os.Getpid()) }

func (e *Engine) notWorkers(pid int) error {
	if proc.Arguments(os.Getpid()) == nil { // as in the sandbox on macOS
		return errors.New("jig cannot see which program started it here; run jig in a terminal of your own")
	}
	if worker.Owns(e.dirs, pid) {
		return errors.New("a worker's process cannot stand in for a person; run jig in a terminal of your own")
	}
	if e.pollsForAgent(pid) {
		return errors.New("the command of an agent's watch cannot stand in for a person")
	}
	return nil
}

// pollsForAgent reports whether a process belongs to the poll of an agent's watch.
// A poll descends from the host, so it would otherwise pass for the person's.
func (e *Engine) pollsForAgent(pid int) bool {
	for argv := range proc.Lineage(pid) {
		if len(argv) == 3 && argv[1] == PollCommand {
			if w, err := e.shelf().Get(argv[2]); err == nil && w.Consent != nil {
				return true
			}
		}
	}
	return false
}

// startedBy returns the nearest agent above this process, if there is one.
func (e *Engine) startedBy() []agent.Agent {
	for args := range proc.Lineage(os.Getppid()) {
		for _, a := range e.workers.Agents {
			// A script comes after its interpreter and that one's options.
			if slices.ContainsFunc(args[:min(len(args), 3)], func(arg string) bool { return filepath.Base(arg) == a.Name() }) {
				return []agent.Agent{a}
			}
		}
	}
	return nil
}

// CheckPerson implements ipc.Handler. It refuses whatever a worker has started, and
// whatever any other agent has started while that agent is asking.
func (h *host) CheckPerson(pid int) error {
	var family []int
	for _, ancestor := range proc.Lineage(pid) {
		family = append(family, ancestor)
	}
	if !proc.Alive(pid) || len(family) == 0 {
		return errors.New("jig cannot tell whose process this is")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, asker := range h.askers {
		if slices.Contains(family, asker) {
			return errors.New("an agent's process cannot answer requests; run jig in a terminal of your own")
		}
	}
	return h.engine.notWorkers(pid)
}
