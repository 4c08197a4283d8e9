package check_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// shop is a repository with a check and one worker.
type shop struct {
	*engine.Engine
	t    *testing.T
	w    models.Worker
	repo models.Repo
}

func open(t *testing.T, line string) shop {
	s := shop{Engine: enginetest.Open(t), t: t}
	s.w = enginetest.AddWorker(t, s.Engine, "auth")
	s.repo = s.w.Repo
	s.configure(line, "")
	return s
}

func (s shop) configure(line, more string) {
	enginetest.Configure(s.t, s.Engine, "land.check = "+strconv.Quote(line)+"\n"+more)
}

// commit commits files in the worker's worktree, and returns the job for that commit.
func (s shop) commit(namesAndTexts ...string) check.Job {
	for i := 0; i < len(namesAndTexts); i += 2 {
		testkit.Write(s.t, filepath.Join(s.w.Worktree, namesAndTexts[i]), namesAndTexts[i+1])
	}
	testkit.Git(s.t, s.w.Worktree, "add", "-A")
	testkit.Git(s.t, s.w.Worktree, "commit", "--allow-empty", "-qm", "work")
	return check.Job{Repo: s.repo, Commit: strings.TrimSpace(testkit.Git(s.t, s.w.Worktree, "rev-parse", "HEAD")), Worktrees: []string{s.w.Worktree}}
}

func (s shop) check(job check.Job) check.Result {
	s.t.Helper()
	res, err := s.Checks.Tree(s.t.Context(), job)
	testkit.Must(s.t, err)
	return res
}

func (s shop) passes(job check.Job) check.Result {
	s.t.Helper()
	res := s.check(job)
	if !res.Passed {
		s.t.Fatalf("the check %s:\n%s", res.Why, res.Tail)
	}
	return res
}
