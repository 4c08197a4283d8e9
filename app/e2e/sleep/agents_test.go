package sleep

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

var each = flag.Int("each", 1, "how many agents of each kind are put to sleep; 5 makes twenty")

func TestAgentsWakeInTheirWholeConversation(t *testing.T) {
	t.Parallel()
	m := newMachine(t, rig.New(t), "")
	type worker struct {
		rig.Driver
		name  string
		model *scripted.Model
	}
	var workers []worker
	for _, d := range rig.Drivers() {
		model := d.Start(t, m.Machine)
		for i := range *each {
			workers = append(workers, worker{d, fmt.Sprint(d.Agent, i), model})
		}
	}
	rig.Daemon(m.Machine)
	// Each kind has one model, so its workers take turns.
	eachKind := func(step string, do func(m machine, w worker)) {
		t.Run(step, func(t *testing.T) {
			for kind := range slices.Chunk(workers, *each) {
				t.Run(kind[0].Agent, func(t *testing.T) {
					t.Parallel()
					own := m.In(m.Repo)
					own.T = t
					for _, w := range kind {
						do(machine{own, t}, w)
					}
				})
			}
		})
	}
	eachKind("start", func(m machine, w worker) {
		spawner := m.In(m.Repo)
		spawner.Setenv("FLAVOUR", "flavour-of-"+w.name)
		spawner.Jig("spawn", w.name, "--agent", w.Agent)
		m.await(w.name, awake)
		m.awaitParked(w.name)
		m.turn(w.model, w.name, "first-to-"+w.name, "first-from-"+w.name, w.MCP("jig", "watch", map[string]string{"action": "list"}))
		heardOnce(m.t, w.model, "Your watches: 0")
		m.awaitParked(w.name)
	})
	m.short()
	for _, w := range workers {
		testkit.Equal(t, "the last message", m.await(w.name, asleep).Said, "first-from-"+w.name)
	}
	m.plenty()
	eachKind("wake", func(m machine, w worker) {
		t := m.t
		m.turn(w.model, w.name, "second-to-"+w.name, "second-from-"+w.name, w.Bash("echo $FLAVOUR > flavour"))
		heardOnce(t, w.model, "first-to-"+w.name, "first-from-"+w.name, "second-to-"+w.name)
		m.AwaitFile(filepath.Join(m.Await(w.name, "idle").Worktree, "flavour"), "flavour-of-"+w.name)
		prompts := m.events(w.name, models.EventPrompt)
		testkit.Equal(t, "the prompts", len(prompts), 2)
		testkit.Equal(t, "the session, which grants belong to", prompts[1].Session, prompts[0].Session)
		testkit.Equal(t, "the terminals", len(m.events(w.name, models.EventTerminal)), 1)
	})
}

// awaitParked waits until jig's MCP server in a worker has given way to a shell.
func (m machine) awaitParked(name string) {
	m.t.Helper()
	keeper := m.events(name, models.EventLaunched)[0].Pid
	testkit.Eventually(m.t, func() error {
		table, err := proc.ReadTable()
		for _, p := range table.Below(keeper) {
			if slices.Contains(proc.Arguments(p.Pid), "/bin/dd") {
				return nil
			}
		}
		return errors.Join(err, fmt.Errorf("the server of %s has not parked", name))
	})
}
