package rig

import (
	"encoding/json"
	"fmt"
	"jig/engine/guard/secret/passtest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Checkpoints lists those of the worker api.
func Checkpoints(m *Machine) (all []models.Checkpoint) {
	m.T.Helper()
	testkit.Must(m.T, json.Unmarshal([]byte(m.Jig("checkpoints", "api", "--json")), &all))
	return all
}

// AwaitRow waits until a worker's row is as wanted.
func AwaitRow(t *testing.T, m *Machine, name string, wanted func(Row) bool) (found Row) {
	t.Helper()
	testkit.Eventually(t, func() error {
		for _, found = range m.Workers() {
			if found.Name == name && wanted(found) {
				return nil
			}
		}
		return fmt.Errorf("%s is not as wanted in %+v", name, m.Workers())
	})
	return found
}

// EachMux runs a test with tmux, and on a machine that has none.
func EachMux(t *testing.T, test func(*testing.T, *Machine)) {
	t.Parallel()
	t.Run("tmux", func(t *testing.T) { test(t, New(t)) })
	t.Run("pty", func(t *testing.T) { test(t, Bare(t)) })
}

// AwaitEnd waits until a process has ended.
func AwaitEnd(t *testing.T, pid int) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if proc.Alive(pid) {
			return fmt.Errorf("process %d is still there", pid)
		}
		return nil
	})
}

// SidePane opens tmux with a shell on the left, and jig in a narrow pane on the right.
func SidePane(m *Machine, cols int) *Terminal {
	screen := m.Open(cols+3, 24, "tmux", "-u", "new-session", "-s", "work", "sh")
	screen.Await("[work]")
	m.Tmux("split-window", "-h", "-t", "work", "-l", strconv.Itoa(cols), "-c", m.Dir, "jig")
	screen.Await("No workers yet")
	testkit.Equal(m.T.(*testing.T), "the pane's width", m.Tmux("display", "-p", "-t", "work", "#{pane_width}"), strconv.Itoa(cols))
	return screen
}

// Records returns the records of calls and turns, as text.
func Records(t *testing.T, m *Machine) string {
	files, _ := filepath.Glob(m.State("records", "*.jsonl"))
	var all strings.Builder
	for _, file := range files {
		all.WriteString(testkit.Read(t, file))
	}
	return all.String()
}

// SortedLines sorts output whose lines come in any order.
func SortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.TrimSpace(text), "\n")), "; ")
}

// WithPass gives the machine a password store, and returns the config that names it.
func WithPass(t *testing.T, m *Machine) (*passtest.Store, string) {
	store := passtest.New(t)
	for _, program := range []string{"pass", "gpg", "gpg-connect-agent", "getopt", "base64", "od", "tr", "cut"} {
		if _, err := os.Stat(m.Bin(program)); err != nil {
			m.Link(testkit.Need(t, program, "install "+program))
		}
	}
	return store, fmt.Sprintf("secrets.pass = { store_dir = '%s', gnupg_home = '%s' }\n", store.Dir, store.GnupgHome)
}
