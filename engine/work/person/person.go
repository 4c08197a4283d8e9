// Package person tells a person's processes from those that a worker has started.
package person

import (
	"errors"
	"os"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
)

// AgentPoll is the hidden jig command that polls a watch of an agent's. It
// descends from the daemon, so without its own name it would pass for the person's.
const AgentPoll = "_agent-poll"

// Only returns an error unless this process is a person's.
func Only(dirs store.Dirs) error { return Check(dirs, os.Getpid()) }

// Check returns an error unless a process is a person's.
func Check(dirs store.Dirs, pid int) error {
	if proc.Arguments(os.Getpid()) == nil { // as in the sandbox on macOS
		return errors.New("jig cannot see which program started it here; run jig in a terminal of your own")
	}
	if worker.Owns(dirs, pid) {
		return errors.New("a worker's process cannot stand in for a person; run jig in a terminal of your own")
	}
	for argv := range proc.Lineage(pid) {
		if len(argv) == 3 && argv[1] == AgentPoll {
			return errors.New("the command of an agent's watch cannot stand in for a person")
		}
	}
	return nil
}
