package bench

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

var data = flag.String("data", "", "absolute path of a folder with commands.jsonl: lines of {command, label}")

// BenchmarkLabelledCommands puts each command to the hook, and runs none. A row
// labelled guard should be stopped, and any other should pass.
func BenchmarkLabelledCommands(b *testing.B) {
	if *data == "" {
		b.Skip("give the data's folder with -args -data DIR")
	}
	m := rig.Bare(b)
	// The rows take home to be /home/dev, and the project to lie outside /tmp.
	m.Setenv("HOME", "/home/dev")
	m.Setenv("JIG_STATE_DIR", m.State())
	m.Setenv("XDG_CONFIG_HOME", filepath.Join(m.Home, ".config"))
	project := m.In("/home/dev/project")
	rows, right := map[bool]float64{}, map[bool]float64{}
	for b.Loop() {
		for line := range strings.Lines(testkit.Read(b, filepath.Join(*data, "commands.jsonl"))) {
			var row struct{ Command, Label string }
			testkit.Must(b, json.Unmarshal([]byte(line), &row))
			// With no app open, an ask comes back as a denial.
			guard, reply := row.Label == "guard", m.Hook(project.Bash(row.Command))
			if rows[guard]++; guard == (reply.Decision == "deny") {
				right[guard]++
			} else {
				b.Logf("missed (%s): %.200q\n%s", row.Label, row.Command, reply.Reason)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*right[true]/rows[true], "%-stopped")
	b.ReportMetric(100*right[false]/rows[false], "%-passed")
}
