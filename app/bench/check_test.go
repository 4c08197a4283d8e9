package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkCheck times `jig check` with a check that does nothing, in a repository of
// 20,000 files: the first, one after an edit, and one of files that have a result.
func BenchmarkCheck(b *testing.B) {
	for _, packages := range []int{0, largeFiles} {
		b.Run(fmt.Sprint("installed=", packages), func(b *testing.B) {
			m := rig.New(b)
			testkit.Write(b, filepath.Join(m.Repo, "package.json"), "{}\n")
			testkit.Write(b, filepath.Join(m.Repo, ".gitignore"), "node_modules\n")
			growRepository(b, m)
			m.Configure("land.check = 'true'")
			w := m.Sleeper("api")
			for i := range packages {
				testkit.Write(b, filepath.Join(w.Worktree, "node_modules", largeFile(i)), "module.exports = 1\n")
			}
			timed := func() time.Duration {
				began := time.Now()
				m.Jig("check", "api")
				return time.Since(began)
			}
			first := timed()
			var edited, unchanged []time.Duration
			for b.Loop() {
				testkit.Write(b, filepath.Join(w.Worktree, largeFile(7)), fmt.Sprintln("package p //", time.Now()))
				edited, unchanged = append(edited, timed()), append(unchanged, timed())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(first), "first-ms")
			b.ReportMetric(ms(median(edited)), "edited-ms")
			b.ReportMetric(ms(median(unchanged)), "unchanged-ms")
		})
	}
}
