package bench

import (
	"strconv"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkWritingFiles unpacks Go's library in turn by itself and in the
// sandbox, which hears of each file. A line that unpacks nothing gives the fixed cost.
func BenchmarkWritingFiles(b *testing.B) {
	testkit.Need(b, "bwrap", "install bubblewrap")
	m := asWorker(b, rig.Bare(b), "api")
	m.Setenv("PATH", m.Bin("")+":/usr/bin:/bin")
	tar, archive := testkit.Need(b, "tar", "install tar"), m.Root+"/src.tar"
	root := strings.TrimSpace(m.Program(testkit.Need(b, "go", "install Go"), "env", "GOROOT"))
	listing, _ := cpu(b, m, "", tar, "cvf", archive, "-C", root, "src/")
	files := strings.Count(listing, "\n") - strings.Count(listing, "/\n")
	testkit.Write(b, m.Dir+"/unpack", `mkdir $1 && `+tar+` xf `+archive+` -C $1`)
	testkit.Write(b, m.Dir+"/nothing", ":")
	var plain, confined, fixed timings
	round := 0
	for b.Loop() {
		round++
		to := m.Root + "/tmp/" + strconv.Itoa(round)
		plain.add(b, m, "", m.Bin("sh"), "./unpack", to+"-plain")
		for line, t := range map[string]*timings{"sh ./unpack " + to: &confined, "sh ./nothing": &fixed} {
			m.Hook(m.Bash(line))
			t.add(b, m, "", m.Bin("jig"), "_run", "pi", line)
		}
	}
	added := median(confined.clock) - median(fixed.clock) - median(plain.clock)
	b.ReportMetric(float64(files), "files")
	b.ReportMetric(ms(median(plain.clock)), "plain-ms")
	b.ReportMetric(ms(added), "added-ms")
	b.ReportMetric(1000*ms(added)/float64(files), "added-µs/file")
}
