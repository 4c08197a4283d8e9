package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
)

// BenchmarkFleetMemory adds up the memory of all jig's processes, with the app
// open on 50 workers. A shell stands in for each agent: it shakes hands with jig's
// MCP server as an agent does, and prints more than the terminal's history holds.
func BenchmarkFleetMemory(b *testing.B) {
	b.Run("tmux", func(b *testing.B) { fleetMemory(b, rig.New(b)).report(b, figures{"pss-MB": 150}) })
	b.Run("built-in", func(b *testing.B) { fleetMemory(b, rig.Bare(b)).report(b, figures{"pss-MB": 200}) })
}

const (
	handshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"agent","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`
	fleetSize = 50
)

func fleetMemory(b *testing.B, m *rig.Machine) figures {
	project(b, filepath.Join(m.Root, "project"))
	m = m.In(filepath.Join(m.Root, "project"))
	testkit.Write(b, filepath.Join(m.Root, "handshake"), handshake)
	testkit.Write(b, filepath.Join(m.Root, "stop"), m.Payload("Stop", "", nil))
	testkit.Write(b, filepath.Join(m.Root, "output"), strings.Repeat("\x1b[32m●\x1b[m "+strings.Repeat("the tests pass ", 5)+"\n", 1000))
	agent := `cat "$0/output"; jig hook claude < "$0/stop"; cat "$0/handshake" - | jig mcp > /dev/null`
	for i := range fleetSize {
		m.Jig("spawn", fmt.Sprint("w", i), "--", "sh", "-c", agent, m.Root)
	}
	openApp(m, b, fleetSize)
	for b.Loop() {
		<-time.After(idleRound)
	}
	total := figures{}
	pids, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range pids {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if kind := kindOf(pid); kind != "" {
			total[kind+"-MB"] += pssMB(pid)
			total["pss-MB"] += pssMB(pid)
		}
	}
	return total
}

// kindOf names the part of jig that a process is, if any.
func kindOf(pid int) string {
	argv := proc.Arguments(pid)
	switch {
	case len(argv) == 0:
		return ""
	case argv[len(argv)-1] == "mcp" || argv[0] == "/bin/dd":
		return "servers"
	case filepath.Base(argv[0]) != "jig":
		return ""
	case len(argv) == 1:
		return "app"
	case argv[1] == worker.KeeperCommand:
		return "keepers"
	}
	return "terminals"
}

// pssMB is a process's own memory, and its share of the pages that it shares.
func pssMB(pid int) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(data), "\nPss:")
	var kB float64
	_, _ = fmt.Sscan(rest, &kB)
	return kB * 1024 / 1e6
}
