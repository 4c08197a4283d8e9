package proc

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of its descendants' orphans.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Children maps each process to those of its children that have not ended.
func Children() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if ppid, ended := stat(pid); !ended {
				children[ppid] = append(children[ppid], pid)
			}
		}
	}
	return children
}

func parent(pid int) int {
	ppid, _ := stat(pid)
	return ppid
}

func stat(pid int) (ppid int, ended bool) {
	fields := statFields(pid)
	if len(fields) < 2 {
		return 0, true
	}
	ppid, _ = strconv.Atoi(string(fields[1]))
	return ppid, fields[0][0] == 'Z'
}

// Arguments returns a process's arguments, or nil where they cannot be read.
func Arguments(pid int) []string { return readWords(pid, "cmdline") }

// Environment returns the variables that a process started with, or nil where they cannot be read.
func Environment(pid int) []string { return readWords(pid, "environ") }

func readWords(pid int, file string) []string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + file)
	if len(line) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}
