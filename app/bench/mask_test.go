package bench

import (
	"encoding/json"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/guard/mask"
	"jig/engine/sys/testkit"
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

// BenchmarkOrdinarySource redacts Go's own library, and the node_modules that holds
// Gemini CLI, a file at a time. It counts the lines that change.
func BenchmarkOrdinarySource(b *testing.B) {
	gemini, err := filepath.EvalSymlinks(testkit.Need(b, "gemini", "npm install -g @google/gemini-cli"))
	testkit.Must(b, err)
	modules, _, _ := strings.Cut(gemini, "/node_modules/")
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	testkit.Must(b, err)
	for name, dir := range map[string]string{"go": strings.TrimSpace(string(goroot)) + "/src", "node_modules": modules + "/node_modules"} {
		b.Run(name, func(b *testing.B) {
			texts := sourceFiles(b, dir)
			var lines, changed, size float64
			var took time.Duration
			for cleaner := mask.New(mask.Options{}); b.Loop(); {
				for path, text := range texts {
					began := time.Now()
					clean, err := cleaner.Text(text)
					took += time.Since(began)
					testkit.Must(b, err)
					size, lines = size+float64(len(text)), lines+float64(strings.Count(text, "\n"))
					changed += float64(countChanged(b, path, text, clean))
				}
			}
			share, speed := 10_000*changed/lines, size/1e6/took.Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(lines/float64(b.N), "lines")
			b.ReportMetric(share, "changed/10000")
			if b.ReportMetric(speed, "MB/s"); share > 1 || speed < 30 {
				b.Errorf("%.2f lines in 10,000 change, at %.0f MB/s; the budgets are 1 and 30", share, speed)
			}
		})
	}
}

func sourceFiles(b *testing.B, dir string) map[string]string {
	texts := map[string]string{}
	testkit.Must(b, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains(strings.Fields(".go .s .js .mjs .cjs .ts .json .md .yml .yaml"), filepath.Ext(path)) {
			texts[path] = testkit.Read(b, path)
		}
		return err
	}))
	return texts
}

// countChanged lists the lines too, with -v.
func countChanged(b *testing.B, path, text, clean string) (changed int) {
	if clean == text {
		return 0
	}
	before := strings.Split(text, "\n")
	for i, after := range strings.Split(clean, "\n") {
		if after == before[i] {
			continue
		}
		if changed++; testing.Verbose() {
			at := max(0, strings.Index(after, "[redacted:")-40)
			b.Logf("%s: %.120q", filepath.Base(path), before[i][min(at, len(before[i])):])
		}
	}
	return changed
}
