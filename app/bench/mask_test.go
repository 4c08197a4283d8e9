package bench

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/mask"
	"jig/engine/testkit"
)

func masked(b *testing.B, m *rig.Machine, text string) (lines []string) {
	out, _ := cpu(b, m, text, m.Bin("jig"), "mask")
	if lines = strings.Split(out, "\n"); len(lines) != strings.Count(text, "\n")+1 {
		b.Fatalf("%d lines went in, and %d came out", strings.Count(text, "\n")+1, len(lines))
	}
	return lines
}

// BenchmarkLabelledPersonalData puts each sentence of pii.jsonl through a `jig
// mask` of its own. A span counts as removed when nothing of it is left but the
// last four digits in a placeholder.
func BenchmarkLabelledPersonalData(b *testing.B) {
	if *data == "" {
		b.Skip("give the data's folder with -args -data DIR")
	}
	m := rig.Bare(b)
	spans, gone := map[string]float64{}, map[string]float64{}
	for b.Loop() {
		for line := range strings.Lines(testkit.Read(b, filepath.Join(*data, "pii.jsonl"))) {
			var row struct {
				Text  string
				Spans []struct{ Type, Value string }
			}
			testkit.Must(b, json.Unmarshal([]byte(line), &row))
			out := strings.Join(masked(b, m, row.Text), "\n")
			rest, others := out, row.Text
			for _, p := range mask.Placeholders(out) {
				rest = strings.ReplaceAll(rest, p, "…")
			}
			for _, span := range row.Spans {
				others = strings.ReplaceAll(others, span.Value, "…")
			}
			for _, span := range row.Spans {
				if spans[span.Type]++; survives(span.Value, rest, others) {
					b.Logf("missed (%s) %q in %q", span.Type, span.Value, out)
				} else {
					gone[span.Type]++
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	least := map[string]float64{"email": 97, "card": 97, "iban": 97, "ssn": 97, "phone": 80}
	for kind, n := range spans {
		removed := 100 * gone[kind] / n
		if b.ReportMetric(removed, "%-"+kind); removed < least[kind] {
			b.Errorf("%.1f%% of the kind %s are removed, and %.0f%% must be", removed, kind, least[kind])
		}
	}
}

// survives reports whether any five bytes of value are in out, and did not come from the words round it.
func survives(value, out, others string) bool {
	for i := 0; i+5 <= len(value); i++ {
		if piece := value[i : i+5]; strings.Count(out, piece) > strings.Count(others, piece) {
			return true
		}
	}
	return false
}

// BenchmarkCleanLogs counts the lines of clean-logs.txt that `jig mask`
// changes, and times it on 100 copies by the CPU that it takes.
func BenchmarkCleanLogs(b *testing.B) {
	if *data == "" {
		b.Skip("give the data's folder with -args -data DIR")
	}
	m := rig.Bare(b)
	logs := testkit.Read(b, filepath.Join(*data, "clean-logs.txt"))
	before, changed := strings.Split(logs, "\n"), 0.0
	for i, after := range masked(b, m, logs) {
		if after != before[i] {
			changed++
			b.Logf("changed %.200q\n     to %.200q", before[i], after)
		}
	}
	many := strings.Repeat(logs, 100)
	var times []time.Duration
	for b.Loop() {
		_, took := cpu(b, m, many, m.Bin("jig"), "mask")
		times = append(times, took)
	}
	b.ReportMetric(0, "ns/op")
	share, speed := 100*changed/float64(len(before)), float64(len(many))/1e6/median(times).Seconds()
	b.ReportMetric(share, "%-changed")
	if b.ReportMetric(speed, "MB/s"); share > 0.1 || speed < 30 {
		b.Errorf("%.2f%% of the lines change, at %.0f MB/s; the budgets are 0.1%% and 30", share, speed)
	}
}
