package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

const allowedCall = "cd src && git status && go test ./... 2>&1 | tail -5"

func TestMain(m *testing.M) { rig.Main(m, testkit.Offline) }

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// cpu runs a program once, and returns its output and its user and system time.
func cpu(b *testing.B, m *rig.Machine, stdin string, argv ...string) (string, time.Duration) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.Dir, m.Env, strings.NewReader(stdin)
	out, err := cmd.Output()
	testkit.Must(b, err)
	return string(out), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// asWorker returns the machine as a new worker's hooks see it.
func asWorker(b *testing.B, m *rig.Machine, name string) *rig.Machine {
	inside := m.In(m.Sleeper(name).Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	if _, err := os.Stat(m.State("events", filepath.Base(inside.Dir))); err != nil {
		b.Fatal(err)
	}
	return inside
}

func emptyProgram(b *testing.B) string {
	dir := testkit.Dir(b)
	testkit.Write(b, filepath.Join(dir, "go.mod"), "module empty\n")
	testkit.Write(b, filepath.Join(dir, "main.go"), "package main\n\nfunc main() {}\n")
	empty := filepath.Join(dir, "empty")
	rig.Build(b, dir, empty)
	return empty
}

func BenchmarkAllowedHook(b *testing.B) {
	empty := emptyProgram(b)
	for _, rules := range []int{0, 200} {
		b.Run(fmt.Sprint(rules, " rules"), func(b *testing.B) {
			m := asWorker(b, rig.Bare(b), "api")
			var config strings.Builder
			for i := range rules {
				fmt.Fprintf(&config, "[[rules]]\ntool = 'bash'\ncommand = 'tool%d * --now'\ndecision = 'ask'\n\n", i)
			}
			if rules > 0 {
				m.Configure(config.String())
			}
			measureHook(b, m, empty)
		})
	}
}

// measureHook runs the hook and an empty Go program in turn, so that both meet
// the same load, and compares their medians.
func measureHook(b *testing.B, m *rig.Machine, empty string) {
	var hooks, empties []time.Duration
	for b.Loop() {
		reply, hook := cpu(b, m, m.Bash(allowedCall), m.Bin("jig"), "hook", "claude")
		if !strings.Contains(reply, `"allow"`) {
			b.Fatalf("the call was not allowed: %s", reply)
		}
		_, nothing := cpu(b, m, "", empty)
		hooks, empties = append(hooks, hook), append(empties, nothing)
	}
	ratio := ms(median(hooks)) / ms(median(empties))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(median(hooks)), "hook-ms")
	b.ReportMetric(ms(median(empties)), "empty-ms")
	b.ReportMetric(ratio, "x-empty")
}
