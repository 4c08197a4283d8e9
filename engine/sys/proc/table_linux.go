package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc, on every architecture that Go supports.
const clockTick = 10 * time.Millisecond

// ReadTable lists the processes. A start time is rounded up.
func ReadTable() (Table, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var up unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &up); err != nil {
		return nil, err
	}
	boot, table := time.Now().Add(-time.Duration(up.Nano())), Table{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		fields := statFields(pid)
		if len(fields) < 20 || fields[0][0] == 'Z' {
			continue
		}
		ticks := func(i int) time.Duration {
			n, _ := strconv.ParseInt(string(fields[i]), 10, 64)
			return time.Duration(n) * clockTick
		}
		ppid, _ := strconv.Atoi(string(fields[1]))
		table[ppid] = append(table[ppid], Entry{
			Pid: pid, Parent: ppid, Started: boot.Add(ticks(19) + clockTick), CPU: ticks(11) + ticks(12) + ticks(13) + ticks(14),
		})
	}
	return table, nil
}

// statFields returns those that follow the process's name, which is in brackets and may hold any text.
func statFields(pid int) [][]byte {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
}

// OwnMemory returns the bytes that a process has in memory, less those of files, which others may share.
func OwnMemory(pid int) int64 {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/statm")
	var size, resident, shared int64
	_, _ = fmt.Sscan(string(text), &size, &resident, &shared) // one that has ended has none
	return (resident - shared) * int64(os.Getpagesize())
}

// Yield lowers the priority of this process, and so of all that it starts.
func Yield() {
	// Each thread has its own priority, and one may start another meanwhile.
	for lowered := true; lowered; {
		lowered = false
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			// The kernel answers with 20 less the niceness.
			if now, err := unix.Getpriority(unix.PRIO_PROCESS, id); err == nil && 20-now < yieldBy {
				lowered = unix.Setpriority(unix.PRIO_PROCESS, id, yieldBy) == nil || lowered
			}
		}
	}
}

// YieldSession lowers the priority of the session that pid leads. With autogroups,
// Linux shares the CPU between sessions first, and a niceness counts only within one.
// It reports false if it should be tried again, since the kernel takes ten such changes a second.
func YieldSession(pid int) (done bool) {
	if !LeadsSession(pid) {
		return false
	}
	err := os.WriteFile("/proc/"+strconv.Itoa(pid)+"/autogroup", []byte(strconv.Itoa(yieldBy)), 0)
	return !errors.Is(err, unix.EAGAIN)
}
