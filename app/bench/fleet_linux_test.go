package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

const (
	workersPerRepo = 25
	filesPerRepo   = 100
	eventsPerLog   = 10_000
)

// fleet is a machine with idle workers in tmux. Each has made a commit, and
// has a long history. A shell stands in for its agent.
type fleet struct {
	machine *rig.Machine
	size    int
}

func newFleet(b *testing.B) *fleet {
	m := rig.New(b)
	m.Dir = m.Root // in no repository, jig shows them all
	testkit.Git(b, m.Root, "config", "--file", filepath.Join(m.Home, ".gitconfig"), "trace2.normalTarget", gitTrace(m))
	// The rig would stop the workers one at a time.
	b.Cleanup(func() {
		locks, _ := filepath.Glob(m.State("events", "*", "alive.lock"))
		if len(locks) > 0 {
			m.Tmux("kill-server")
		}
		for _, lock := range locks {
			store.AwaitFree(lock)
		}
		testkit.Must(b, os.RemoveAll(m.State("events")))
	})
	return &fleet{machine: m}
}

// gitTrace is where git lists what it starts, while that folder exists.
func gitTrace(m *rig.Machine) string { return filepath.Join(m.Root, "trace", "git") }

// in returns the machine, with failures reported to b.
func (f *fleet) in(b *testing.B) *rig.Machine {
	m := f.machine.In(f.machine.Dir)
	m.T = b
	return m
}

// grow adds repositories until there are size workers.
func (f *fleet) grow(b *testing.B, size int) {
	m := f.in(b)
	testkit.Write(b, filepath.Join(m.Root, "stop"), m.Payload("Stop", "", nil))
	agent := "git commit -q --allow-empty -m Work && jig hook claude < " + m.Root + "/stop; exec cat"
	var spawns sync.WaitGroup
	slots := make(chan struct{}, 4)
	for first := f.size; first < size; first += workersPerRepo {
		in := m.In(project(b, filepath.Join(m.Root, fmt.Sprint("repo", first/workersPerRepo))))
		spawns.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			for i := range workersPerRepo {
				if res := in.Run("", "spawn", fmt.Sprint("w", first+i), "--", "sh", "-c", agent); res.Code != 0 {
					b.Errorf("spawn: %s", res.Stderr)
				}
			}
		})
	}
	if spawns.Wait(); b.Failed() {
		b.FailNow()
	}
	logs, _ := filepath.Glob(m.State("events", "*", "events.jsonl"))
	past := history(b)
	for _, log := range logs {
		if info, err := os.Stat(log); err == nil && info.Size() < int64(len(past)) {
			m.AwaitFile(log, `"type":"idle"`)
			extend(b, log, past)
		}
	}
	f.size = size
}

// project makes a repository with some files, and a remote.
func project(b *testing.B, dir string) string {
	testkit.Repo(b, dir)
	for i := range filesPerRepo {
		testkit.Write(b, filepath.Join(dir, fmt.Sprint("pkg", i%10), fmt.Sprint("file", i)), fmt.Sprintln(i))
	}
	testkit.Git(b, dir, "add", ".")
	testkit.Git(b, dir, "commit", "-q", "-m", "Add files")
	testkit.Remote(b, dir)
	return dir
}

// history returns the log lines of many turns, each of a prompt and 49 calls.
func history(b *testing.B) []byte {
	var lines bytes.Buffer
	for i := range eventsPerLog {
		e := models.Event{Type: models.EventDone, Call: fmt.Sprintf("toolu_%024d", (i+1)/2)}
		switch {
		case i%100 == 0:
			e = models.Event{Type: models.EventPrompt, Session: "session-1"}
		case i%100 == 99:
			e = models.Event{Type: models.EventIdle}
		case i%2 == 1:
			e.Type, e.Text = models.EventCall, "bash go test"
		}
		e.V, e.Time = models.EventVersion, time.Now().UTC()
		testkit.Must(b, json.NewEncoder(&lines).Encode(e))
	}
	return lines.Bytes()
}

func extend(b *testing.B, log string, lines []byte) {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(b, err)
	defer file.Close()
	_, err = file.Write(lines)
	testkit.Must(b, err)
}

// family returns a process and all below it.
func family(pid string) []string {
	found := []string{pid}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			found = append(found, family(child)...)
		}
	}
	return found
}

// stat returns a field of /proc/PID/stat, by its number in proc(5). It is 0
// once the process has gone.
func stat(pid string, field int) int {
	data, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) <= field-3 {
		return 0
	}
	n, _ := strconv.Atoi(fields[field-3])
	return n
}

// spent sums the user and system time of these processes and of all that runs
// or ran below them.
func spent(roots ...string) (total time.Duration) {
	const userTime, childrenSystemTime, tick = 14, 17, 10 * time.Millisecond
	for _, root := range roots {
		for _, pid := range family(root) {
			for field := userTime; field <= childrenSystemTime; field++ {
				total += time.Duration(stat(pid, field)) * tick
			}
		}
	}
	return total
}

// residentMB is a process's resident memory, with the pages that it shares.
func residentMB(pid string) float64 {
	const residentPages = 24
	return float64(stat(pid, residentPages)*os.Getpagesize()) / 1e6
}
