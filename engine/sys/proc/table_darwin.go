package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// ReadTable lists the processes.
func ReadTable() (Table, error) {
	const zombie = 5
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := Table{}
	for _, p := range all {
		if ppid := int(p.Eproc.Ppid); p.Proc.P_stat != zombie {
			table[ppid] = append(table[ppid], Entry{Pid: int(p.Proc.P_pid), Parent: ppid, Started: time.Unix(p.Proc.P_starttime.Unix())})
		}
	}
	return table, err
}

// OwnMemory is zero: macOS tells it only through its C library.
func OwnMemory(int) int64 { return 0 }

// Yield lowers the priority of this process, and so of all that it starts.
func Yield() {
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, yieldBy) // it fails if the priority is lower already
}

// YieldSession does nothing, since on macOS a niceness counts across sessions.
func YieldSession(int) (done bool) { return true }
