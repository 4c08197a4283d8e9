package land_test

import (
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func (s *shop) on(lower models.Worker, name string, files ...string) models.Worker {
	return s.workerOf(models.Origin{Name: name, Base: lower.Branch}, files...)
}

func TestAStackLandsTogetherOnTheBaseOfItsFirst(t *testing.T) {
	for _, strategy := range []models.Strategy{models.Squash, models.Rebase, models.Merge} {
		t.Run(string(strategy), func(t *testing.T) {
			s := open(t, "")
			a := s.worker("a", "same", "a\n")
			b := s.on(a, "b", "same", "b\n")
			c := s.on(b, "c", "same", "c\n")
			s.commit(s.root, "Move on", "m", "m\n")
			s.expect(s.plan(strategy, a, b), "Landed a on main", "Landed b on main")
			s.expect(s.plan(strategy, c), "Landed c on main")
			testkit.Equal(t, "the file", s.git("show", "main:same"), "c")
			testkit.Equal(t, "commits", s.git("rev-list", "--count", "--first-parent", "main"), "5")
		})
	}
}

func TestAWorkerNeverReachesTheBaseWithoutTheOneThatItBuildsOn(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "same", "a\n")
	b := s.on(a, "b", "b", "b\n")
	s.commit(s.root, "Mine", "same", "mine\n")
	s.expect(s.plan("", b, a), "b builds on a; name that first", "a conflicts")
	s.expect(s.plan("", a, b), "a conflicts", "b builds on a, which has not landed")
	s.git("reset", "-q", "--hard", "HEAD~")
	s.lands(a)
	s.git("reset", "-q", "--hard", "HEAD~")
	s.expect(s.plan("", b), "Landed b on a")
	s.hasSubjects("Start")
}

func TestAWorkerWhoseBaseWasCleanedUpLandsAfterARestore(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	b := s.on(a, "b", "b", "b\n")
	s.lands(a)
	_, err := s.Workers.Remove(t.Context(), a.ID, false)
	testkit.Must(t, err)
	s.expect(s.plan("", b), "run `jig restore a`")
	removed, err := s.Workers.Manager.Trees.Rescues()
	testkit.Must(t, err)
	_, err = s.Workers.Manager.Restore(t.Context(), removed[0])
	testkit.Must(t, err)
	s.expect(s.plan("", b), "Landed b on main")
}
