package proc

import (
	"strconv"
	"time"
)

// Entry describes one process that has not ended.
type Entry struct {
	Pid, Parent int
	Started     time.Time
	// CPU is the time that it has used, with the children that it has waited for. It is zero on macOS.
	CPU time.Duration
}

// Table lists the machine's processes by their parent's id.
type Table map[int][]Entry

// Below returns a process's descendants, parents first.
func (t Table) Below(pid int) (all []Entry) {
	all = append(all, t[pid]...)
	// A table is not read in one instant, so an id that is used again can make a loop.
	seen := map[int]bool{pid: true}
	for i := 0; i < len(all); i++ {
		if next := all[i].Pid; !seen[next] {
			seen[next] = true
			all = append(all, t[next]...)
		}
	}
	return all
}

// yieldBy is the niceness of work that must not hold up the screen or a hook.
// On Linux it gets about a third of their share of a busy core.
const yieldBy = 5

// Yielding returns a command that runs argv at a lower priority, where the system has nice.
func Yielding(argv []string) []string {
	nice, err := Look("/usr/bin/nice")
	if err != nil {
		return argv
	}
	return append([]string{nice, "-n", strconv.Itoa(yieldBy)}, argv...)
}
