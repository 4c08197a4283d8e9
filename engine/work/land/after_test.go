package land_test

import (
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
	"jig/models"
)

func TestAWorkerIsMergedUntilItWorksOrCommitsAgain(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "1\n")
	s.lands(a)
	s.log(a, models.Event{Type: models.EventCard}, models.Event{Type: models.EventNudging, Nudge: models.NudgeCard}, models.Event{Type: models.EventPrompt})
	testkit.Equal(t, "landed, after the request for its card", s.now(a).Landed, true)
	s.log(a, models.Event{Type: models.EventPrompt})
	testkit.Equal(t, "the state after a prompt", s.now(a).State, models.Exited)
	s.expect(s.plan("", a), "already")
	testkit.Equal(t, "the state", s.now(a).State, models.Merged)

	s.commit(a.Worktree, "Change a", "a", "2\n")
	testkit.Equal(t, "landed, after a commit", s.now(a).Landed, false)
	_, err := s.Workers.Remove(t.Context(), a.ID, false)
	testkit.Refused(t, err, `"Change a"`)
	s.lands(a) // its first commit is on main only as a squash
	s.hasSubjects("Start", "Add a", "Change a")
	s.commit(s.root, "Build on it", "a", "3\n")
	testkit.Equal(t, "merged", s.Workers.Merged(t.Context(), a.ID), true)
	_, err = s.Workers.Remove(t.Context(), a.ID, false)
	testkit.Must(t, err)
}

func TestWorkIsUnsavedAgainOnceItsLandingIsTakenBack(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	s.lands(a)
	s.git("reset", "-q", "--hard", "HEAD~")
	_, err := s.Workers.Remove(t.Context(), a.ID, false)
	testkit.Refused(t, err, "commits that exist only on a")
	s.lands(a)
	s.hasSubjects("Start", "Add a")
}

func TestNewWorkersStartFromTheLocalBranchWhileItHasLandedWork(t *testing.T) {
	s := open(t, "")
	_, push := s.colleague()
	startsFrom := func(want string) {
		t.Helper()
		trees := s.Workers.Manager.Trees
		for _, configured := range []string{"", "origin/main"} {
			base := trees.StartingBase(t.Context(), s.Repos.Here(), configured, nil)
			p, err := trees.Plan(t.Context(), worktree.Request{Repo: s.Repos.Here(), Path: s.root + "-new", Branch: "new", Base: base})
			testkit.Must(t, err)
			testkit.Equal(t, "the base", p.Base, want)
		}
	}
	s.commit(s.root, "Mine", "mine", "m\n")
	startsFrom("origin/main")
	s.lands(s.fromOrigin("a", "a", "a\n"))
	startsFrom("main")
	push("Theirs", "theirs", "t\n")
	s.git("pull", "-q", "--rebase")
	startsFrom("main")
	s.git("push", "-q")
	s.commit(s.root, "Mine again", "mine", "mm\n")
	startsFrom("origin/main")
}

func TestASecondLandingAsksAboutExactlyWhatItBrings(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n", "b", "b\n")
	s.commit(s.root, "Move on", "m", "m\n")
	s.lands(a)
	s.commit(a.Worktree, "Drop b", "b", "")
	testkit.Equal(t, "unread", s.plan("", a).Candidates[0].Unread(), "+0 -1 in 1 file")
}

func TestAWorkerLandsAgainAfterTheBaseWasRebased(t *testing.T) {
	s := open(t, "")
	_, push := s.colleague()
	a := s.fromOrigin("a", "a", "1\n")
	s.lands(a)
	push("Theirs", "theirs", "t\n")
	s.git("pull", "-q", "--rebase")
	s.commit(a.Worktree, "Change a", "a", "2\n")
	s.lands(a)
	s.hasSubjects("Start", "Theirs", "Add a", "Change a")
}

func TestAnAgentIsNotToldToReplayWhatHasLanded(t *testing.T) {
	s := open(t, noneBroken)
	a := s.worker("a", "a", "1\n")
	landed := s.commit(a.Worktree, "Mend a", "a", "2\n")
	s.lands(a)
	s.commit(a.Worktree, "Break b", "b", "BROKEN\n")
	s.expect(s.plan("", a), "fails the check")
	testkit.Contains(t, s.letter(a), "`git rebase --onto main "+landed[:12]+"`")
}

func TestAWorkerIsMergedOnlyWhileItsBaseHasItsWork(t *testing.T) {
	s := open(t, "")
	w, before := s.worker("api", "api", "api\n"), s.git("rev-parse", "main")
	row := func() models.Worker {
		all, err := s.Workers.List(t.Context(), true)
		testkit.Must(t, err)
		return all[0]
	}
	s.lands(w)
	landed := s.commit(s.root, "Go on", "more", "more\n")
	testkit.Equal(t, "its state once main has moved on", row().State, models.Merged)
	s.git("reset", "--hard", before)
	if now := row(); now.Landed || now.State == models.Merged {
		t.Errorf("after a reset it is still %s", now.State)
	}
	s.git("reset", "--hard", landed)
	testkit.Equal(t, "its state once the reset is undone", row().State, models.Merged)
	s.git("reset", "--hard", before)
	row()
	s.lands(w)
	testkit.Equal(t, "its state after another landing", row().State, models.Merged)
}
