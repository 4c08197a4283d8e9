package land_test

import (
	"fmt"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

// colleague gives the shop a remote, and returns a function by which someone else pushes there.
func (s *shop) colleague() (remote string, push func(message string, files ...string)) {
	remote, clone := testkit.Remote(s.t, s.root), s.root+"-colleague"
	s.git("clone", "-q", remote, clone)
	return remote, func(message string, files ...string) {
		s.gitIn(clone, "pull", "-q")
		s.commit(clone, message, files...)
		s.gitIn(clone, "push", "-q")
	}
}

func (s *shop) fromOrigin(name string, files ...string) models.Worker {
	return s.workerOf(models.Origin{Name: name, Base: "origin/main"}, files...)
}

func TestTheBranchIsFastForwardedFirstAndPushedOnlyOnRequest(t *testing.T) {
	s := open(t, noneBroken)
	remote, push := s.colleague()
	a, b := s.fromOrigin("a", "a", "a\n"), s.fromOrigin("b", "b", "b\n")
	push("Theirs", "theirs", "t\n")
	s.lands(a)
	s.hasSubjects("Start", "Theirs", "Add a")
	s.hasStatus("")
	testkit.Equal(t, "the remote", s.gitIn(remote, "log", "-1", "--format=%s"), "Theirs")
	plan := s.plan("", b)
	plan.Push = true
	result, err := s.try(plan)
	testkit.Must(t, err)
	testkit.Equal(t, "pushed", result.Pushed, []string{"origin/main"})
	testkit.Equal(t, "the remote", s.gitIn(remote, "rev-parse", "main"), s.git("rev-parse", "main"))
}

func TestAfterADivergenceOnlyTheWorkersOwnChangeLandsAndNoPushIsForced(t *testing.T) {
	s := open(t, "")
	remote, push := s.colleague()
	push("Theirs", "theirs", "t\n")
	s.git("fetch", "-q")
	s.commit(s.root, "Mine", "mine", "m\n")
	plan := s.plan("", s.fromOrigin("a", "a", "a\n"))
	testkit.Contains(t, fmt.Sprint(plan.Targets()[0].Warnings), "main and origin/main have diverged")
	plan.Push = true
	_, err := s.try(plan)
	testkit.Refused(t, err, "the work is on main, and was not pushed: origin/main has commits")
	s.expect(s.plan(models.Rebase, s.fromOrigin("b", "b", "b\n")), "Landed")
	testkit.Equal(t, "files", s.git("ls-files"), "README.md\na\nb\nmine")
	testkit.Equal(t, "the remote", s.gitIn(remote, "log", "-1", "--format=%s"), "Theirs")
}

func TestAnAgentIsToldOfABranchThatHasWhatItConflictsWith(t *testing.T) {
	s := open(t, noneBroken)
	_, push := s.colleague()
	a := s.fromOrigin("a", "same", "a\n")
	push("Theirs", "same", "BROKEN\n")
	s.expect(s.plan("", a), "conflicts")
	s.hasSubjects("Start")
	testkit.Contains(t, s.letter(a), "git rebase origin/main")
	push("Mend", "same", "theirs\n")
	s.expect(s.plan("", a), "conflicts")
	s.hasSubjects("Start", "Theirs", "Mend")
	testkit.Contains(t, s.letter(a), "git rebase main")
}

func TestWorkThatIsOnAFailingUpstreamMovesAndPushesNothing(t *testing.T) {
	s := open(t, noneBroken)
	remote, push := s.colleague()
	a := s.fromOrigin("a", "a", "a\n")
	push("Theirs", "a", "a\n", "b", "BROKEN\n")
	s.expect(s.plan("", a), "already")
	s.hasSubjects("Start")

	s.git("switch", "-qc", "elsewhere")
	s.git("branch", "-qD", "main")
	plan := s.plan("", a)
	plan.Push = true
	s.expect(plan, "already")
	testkit.Equal(t, "the local and the remote branch", s.git("branch", "--list", "main")+s.gitIn(remote, "branch", "--list", "main"), "* main")
}

func TestAMergeBringsNothingThatTheBaseHasDroppedSinceThePlan(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "A slip", "slip", "s\n")
	plan := s.plan(models.Merge, s.worker("a", "a", "a\n"))
	s.git("reset", "-q", "--hard", "HEAD~")
	s.expect(plan, "its base has lost")
}

func TestABranchThatWasCutFromMainIsNotPushedThere(t *testing.T) {
	s := open(t, "")
	plan := s.plan("", s.worker("early", "e", "e\n"))
	plan.Push = true
	s.stops(plan, "no remote to push to")

	remote, _ := s.colleague()
	s.git("switch", "-qc", "feature", "origin/main")
	plan = s.plan("", s.workerOf(models.Origin{Name: "a", Base: "feature"}, "a", "a\n"))
	plan.Push = true
	s.stops(plan, "nothing landed on feature: it follows origin/main")
	for _, c := range [][2]string{{"current", "origin/feature"}, {"upstream", "origin/main"}} {
		testkit.Equal(t, "the remote's main", s.gitIn(remote, "log", "--format=%s", "main"), "Start")
		s.git("config", "push.default", c[0])
		result, err := s.try(plan)
		testkit.Must(t, err)
		testkit.Equal(t, "pushed", result.Pushed, c[1:])
	}
}

func TestAWorkerIsTurnedAwayIfTheFetchShowsThatItsBaseLacksItsCommits(t *testing.T) {
	s := open(t, "")
	s.colleague()
	a := s.fromOrigin("a", "hidden", "h\n")
	s.gitIn(a.Worktree, "update-ref", "refs/remotes/origin/main", "HEAD")
	s.commit(a.Worktree, "Add more", "shown", "s\n")
	s.expect(s.plan("", a), "its base has lost")
	s.hasSubjects("Start")
}
