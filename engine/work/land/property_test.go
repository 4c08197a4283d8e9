package land_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/engine/work/land"
	"jig/models"
)

var seeds = flag.Int("seeds", 3, "how many random histories the property test tries")

// oracle stands in for the check. A tree fails if it has a broken file, or two more
// weights than menders. So workers can fail only together, and one can mend another.
type oracle struct {
	land.Checks
	shop   *shop
	passed map[string]bool
}

func (o oracle) Tree(_ context.Context, job check.Job) (check.Result, error) {
	files := o.shop.git("ls-tree", "--name-only", job.Commit)
	passes := !strings.Contains(files, "broken") && strings.Count(files, "weight") < 2+strings.Count(files, "mender")
	o.passed[o.shop.git("rev-parse", job.Commit+"^{tree}")] = passes
	return check.Result{Passed: passes, Why: "exited with 1"}, nil
}

func TestTheBaseOnlyEverHoldsTreesThatPassed(t *testing.T) {
	landed := map[bool]int{}
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := open(t, "true")
			judge := oracle{s.Checks, s, map[string]bool{}}
			s.Landings.Lander.Checks = judge
			s.landAtRandom(rand.New(rand.NewPCG(seed, 17)), landed)
			held := strings.Fields(s.git("log", "--walk-reflogs", "--format=%T", "main"))
			for _, tree := range held[:len(held)-1] {
				if !judge.passed[tree] {
					t.Errorf("main has held %s, which did not pass:\n%s", tree, s.git("reflog", "main"))
				}
			}
		})
	}
	if landed[true] == 0 || landed[false] == 0 {
		t.Errorf("the run proves nothing: %d landed, and %d were turned away", landed[true], landed[false])
	}
}

// landAtRandom lands batches of random workers while a colleague pushes, and counts who landed and who did not.
func (s *shop) landAtRandom(roll *rand.Rand, landed map[bool]int) {
	_, push := s.colleague()
	var waiting []models.Worker
	for round := range 3 {
		for i := range 3 + roll.IntN(2) {
			waiting = append(waiting, s.randomWorker(roll, fmt.Sprintf("w%d%d", round, i)))
		}
		if name := fmt.Sprint("theirs", round); roll.IntN(2) == 0 {
			push(name, randomFile(roll, name), name+"\n")
		}
		roll.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
		batch := waiting[:min(len(waiting), 5)]
		waiting = waiting[len(batch):]
		for _, o := range s.landAndAudit([]models.Strategy{models.Squash, models.Rebase, models.Merge}[roll.IntN(3)], batch) {
			landed[o.Commit != ""]++
			if o.Commit == "" && roll.IntN(2) == 0 {
				waiting = append(waiting, o.Worker)
			}
		}
	}
}

func randomFile(roll *rand.Rand, name string) string {
	return []string{"shared0", "shared1", "weight-" + name, "weight-" + name, "mender-" + name, "broken-" + name, name + "-a", name + "-b", name + "-c", name + "-d"}[roll.IntN(10)]
}

// randomWorker has a file of its own name, by which its work is known.
func (s *shop) randomWorker(roll *rand.Rand, name string) models.Worker {
	w := s.workerOf(models.Origin{Name: name, Base: []string{"main", "origin/main"}[roll.IntN(2)]}, name, name+"\n")
	for i := range 1 + roll.IntN(2) {
		s.commit(w.Worktree, fmt.Sprint("Step ", i), randomFile(roll, name), fmt.Sprintln(name, i))
	}
	return w
}

// landAndAudit checks that main has the work of exactly those who are said to have landed, and that no worktree changed.
func (s *shop) landAndAudit(strategy models.Strategy, batch []models.Worker) []models.LandOutcome {
	plan := s.plan(strategy, batch...)
	result, err := s.try(plan)
	testkit.Must(s.t, err)
	s.hasStatus("")
	files := strings.Fields(s.git("ls-files"))
	for i, o := range result.Outcomes {
		landed := o.Commit != ""
		testkit.Equal(s.t, "main has the work, where "+o.Sentence(), slices.Contains(files, o.Name), landed)
		testkit.Equal(s.t, o.Name+" is landed", s.now(o.Worker).Landed, landed)
		testkit.Equal(s.t, "its worktree", s.gitIn(o.Worktree, "rev-parse", "HEAD")+s.gitIn(o.Worktree, "status", "--porcelain"), plan.Candidates[i].Change.Head)
	}
	return result.Outcomes
}
