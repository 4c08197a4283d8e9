package bench

import (
	"fmt"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkLandTen times `jig land` for ten good workers, with a check that takes no time.
func BenchmarkLandTen(b *testing.B) {
	m := rig.Bare(b)
	m.Configure("land.check = 'true'\n")
	args := []string{"land", "--yes"}
	var worktrees []string
	for i := range 10 {
		row := m.Sleeper(fmt.Sprint("w", i))
		args, worktrees = append(args, row.Name), append(worktrees, row.Worktree)
	}
	rounds, checks := 0, 0
	for b.Loop() {
		b.StopTimer()
		rounds++
		for i, worktree := range worktrees {
			testkit.Commit(b, worktree, fmt.Sprint("file", i), fmt.Sprintln(rounds), "Change a file")
		}
		b.StartTimer()
		res := m.Run("", args...)
		if landed := strings.Count(string(res.Stdout), "Landed "); res.Code != 0 || landed != len(worktrees) {
			b.Fatalf("%d landed: %s", landed, res.Stderr)
		}
		checks += strings.Count(string(res.Stderr), "Checking main")
	}
	b.ReportMetric(float64(checks)/float64(rounds), "checks/op")
	if checks != rounds {
		b.Errorf("%d landings ran the check %d times", rounds, checks)
	}
}
