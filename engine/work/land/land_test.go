package land_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/forge"
	"jig/models"
)

func TestGoodWorkersLandInOrderWithOneCheck(t *testing.T) {
	s := open(t, noneBroken)
	a, b, c := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n"), s.worker("c", "README.md", "")
	s.commit(b.Worktree, "Mend b\n\nIt was short.\n\nSigned-off-by: Test <test@example.com>", "b", "bb\n")
	s.lands(c, a, b)
	s.hasSubjects("Start", "Add c", "Add a", "Add b")
	testkit.Contains(t, s.git("log", "-1", "--format=%B"), "Add b\n\n* Mend b\n\nIt was short.\n\n", "Signed-off-by: Test")
	testkit.Equal(t, "checks", len(s.checked), 1)
	testkit.Equal(t, "b", testkit.Read(t, filepath.Join(s.root, "b")), "bb\n")
	s.hasStatus("")
	if w := s.now(b); w.State != models.Merged || !w.Landed {
		t.Errorf("b is %s", w.State)
	}
	s.expect(s.plan("", b), "b is on main already")
}

func TestThoseThatConflictOrFailAreTurnedAwayAndTold(t *testing.T) {
	s := open(t, noneBroken)
	bad := s.worker("bad", "x", "BROKEN ghp_"+strings.Repeat("a1B2", 9)+"\n", "shared", "bad\n")
	good, clash := s.worker("good", "shared", "good\n"), s.worker("clash", "shared", "clash\n")
	first, last := s.worker("first", "f", "f\n"), s.worker("last", "l", "l\n")
	head := s.gitIn(clash.Worktree, "rev-parse", "HEAD")
	// good conflicts only with bad, which does not land.
	outcomes := s.expect(s.plan("", first, bad, good, clash, last),
		"Landed first", "bad fails the check on main (it exited with 1). Its agent is told", "Landed good", "clash conflicts with main in shared", "Landed last")
	s.hasSubjects("Start", "Add first", "Add good", "Add last")
	testkit.Contains(t, s.letter(clash), "shared", "git rebase main")
	testkit.Contains(t, s.letter(bad), "x:BROKEN")
	if strings.Contains(s.letter(bad)+outcomes[1].Output, "a1B2a1B2") {
		t.Errorf("a token was passed on: %s", s.letter(bad))
	}
	testkit.Equal(t, "the worktree", s.gitIn(clash.Worktree, "rev-parse", "HEAD")+s.gitIn(clash.Worktree, "status", "--porcelain"), head)
	testkit.Contains(t, s.now(clash).Note, "not landed: conflicts")

	s.gitIn(clash.Worktree, "rebase", "-Xtheirs", "main")
	s.lands(clash)
	testkit.Equal(t, "the old message", s.letter(clash), "")
}

func TestABaseThatFailsByItselfBlamesNobodyAndCanBeMended(t *testing.T) {
	s := open(t, noneBroken)
	s.commit(s.root, "Break", "old", "BROKEN\n")
	a, bad, mender := s.worker("a", "a", "a\n"), s.worker("bad", "b", "BROKEN\n"), s.worker("mender", "old", "fine\n")
	s.expect(s.plan("", a, bad), "main fails the check by itself", "main fails the check by itself")
	testkit.Equal(t, "messages", s.letter(a)+s.letter(bad), "")
	s.expect(s.plan("", a, bad, mender), "Landed a", "bad fails the check", "Landed mender")
	s.hasSubjects("Start", "Break", "Add mender", "Add a")
}

func TestACheckThatChangesFilesAltersNothing(t *testing.T) {
	s := open(t, "echo changed > a; git commit -qam sneak")
	s.lands(s.worker("a", "a", "a\n"))
	testkit.Equal(t, "a", s.git("show", "main:a"), "a")
}

func TestWithNoCheckWorkLandsUncheckedAndThePlanSaysSo(t *testing.T) {
	s := open(t, "")
	plan := s.plan("", s.worker("a", "a", "BROKEN\n", "notes/jig", "land.check = 'false'\n"))
	testkit.Contains(t, fmt.Sprint(plan.Targets()[0].Warnings), "unchecked")
	s.expect(plan, "Landed")
	testkit.Equal(t, "checks", len(s.checked), 0)
}

func TestAnUntrustedCheckStopsThePlan(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Name a check", "jig.toml", "land.check = 'true'\n")
	_, err := s.Landings.Plan(t.Context(), []string{s.worker("a", "a", "a\n").ID}, "")
	if !errors.As(err, new(*models.UntrustedError)) {
		t.Errorf("got %v", err)
	}
}

func TestRebaseKeepsAuthorsAndMessagesAndMergeKeepsHistory(t *testing.T) {
	s := open(t, noneBroken)
	a, b, c := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n"), s.worker("c", "c", "c\n")
	s.gitIn(b.Worktree, "commit", "-q", "--amend", "--author=Ann <ann@example.com>", "--date=2020-01-02T03:04:05+02:00", "-m", "Add b\n\n# Why\n\nBecause.")
	s.commit(b.Worktree, "Mend b", "b", "bb\n")
	const format = "--format=%an %ae %ai %B"
	s.expect(s.plan(models.Rebase, a, b), "Landed", "Landed")
	testkit.Equal(t, "b's commits", s.git("log", "-2", format, "main"), s.git("log", "-2", format, "b", "--"))
	testkit.Equal(t, "a's commit", s.git("rev-parse", "main~2"), s.git("rev-parse", "a"))
	s.expect(s.plan(models.Merge, c), "Landed")
	testkit.Equal(t, "the second parent", s.git("rev-parse", "main^2"), s.git("rev-parse", "c"))
	s.hasSubjects("Start", "Add a", "Add b", "Mend b", "Merge branch 'c'")
	s.hasStatus("")
}

func TestARebaseThatWouldDropWhatAMergeAddedIsRefused(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	s.commit(s.root, "Move on", "m", "m\n")
	s.gitIn(a.Worktree, "merge", "--no-commit", "main")
	s.commit(a.Worktree, "Merge main", "extra", "only in the merge\n")
	s.expect(s.plan(models.Rebase, a), "cannot be rebased commit by commit")
	s.expect(s.plan(models.Squash, a), "Landed")
	testkit.Equal(t, "extra", s.git("show", "main:extra"), "only in the merge")
}

func TestWhatIsUnreadOrGuardedNeedsAnAnswer(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Add scripts", "tools/lint.sh", "true\n", "tools/linked", "true\n", "env.sh", "a\nb\nc\nd\ne\n")
	testkit.Program(t, filepath.Join(s.root, ".git/hooks/post-merge"), "#!/bin/sh\nsh \"$root/tools/lint.sh\"\n")
	testkit.Must(t, os.Symlink("../../tools/linked", filepath.Join(s.root, ".git/hooks/pre-push")))
	a := s.worker("a", "a", "a\n")
	plan, err := s.Landings.Plan(t.Context(), []string{a.ID}, "")
	testkit.Must(t, err)
	s.expect(plan, "a has changes that you have not read (+1 -0 in 1 file)")
	d, err := s.Reviews.Load(t.Context(), a.ID, models.ReviewScope{})
	testkit.Must(t, err)
	_, err = s.Reviews.Mark(t.Context(), d, []models.Spot{{Hunk: models.WholeFile}}, true)
	testkit.Must(t, err)
	plan, err = s.Landings.Plan(t.Context(), []string{a.ID}, "")
	testkit.Must(t, err)
	s.expect(plan, "Landed")

	risky := s.worker("risky", ".husky/pre-commit", "x\n", "jig.toml", "\n", "lefthook.yml", "x\n", "plain", "x\n", "sub/.envrc", "x\n", "tools/linked", "x\n", "tools/lint.sh", "x\n")
	plan = s.plan("", risky)
	testkit.Equal(t, "guarded", plan.Candidates[0].Guarded, []string{".husky/pre-commit", "jig.toml", "lefthook.yml", "sub/.envrc", "tools/linked", "tools/lint.sh"})
	testkit.Contains(t, plan.Candidates[0].GuardedDiff, "+++ b/sub/.envrc")
	s.expect(plan, "which you have not agreed to")
	plan.Candidates[0].AcceptGuarded = true
	s.expect(plan, "Landed")

	late := s.worker("late", "env.sh", "a\nb\nc\nd\ne\nf\n")
	s.git("mv", "env.sh", ".envrc")
	s.commit(s.root, "Rename")
	s.expect(s.plan("", late), "would change the guarded .envrc")
}

func TestThePlanRefusesWhatCannotLand(t *testing.T) {
	s := open(t, "")
	testkit.Remote(t, s.root)
	s.git("tag", "v1")
	dirty, busy, pulled := s.worker("dirty", "d", "d\n"), s.worker("busy", "b", "b\n"), s.worker("pulled", "p", "p\n")
	s.write(dirty.Worktree, "new", "x\n")
	s.log(busy, models.Event{Type: models.EventLaunched}, models.Event{Type: models.EventPrompt})
	unlock, err := store.TryLock(filepath.Join(string(s.folder(busy)), "alive.lock"))
	testkit.Must(t, err)
	defer unlock()
	s.gitIn(pulled.Worktree, "push", "-q", "origin", "pulled")
	s.Remotes.Pulls = func(context.Context, []forge.Branch) []forge.Lookup {
		return []forge.Lookup{{PR: &models.PullRequest{Number: 7, State: models.PullDraft}}}
	}
	orphan := s.worker("orphan")
	s.gitIn(orphan.Worktree, "checkout", "-q", "--orphan", "other")
	s.commit(orphan.Worktree, "Start again")
	s.expect(s.plan("",
		dirty, busy, pulled, orphan, s.worker("empty"),
		s.workerOf(models.Origin{Name: "tagged", Base: "v1"}, "t", "t\n"),
		s.workerOf(models.Origin{Name: "hashed", Base: s.git("rev-parse", "HEAD")}, "h", "h\n"),
	), "uncommitted changes", "middle of a turn", "open pull request #7", "shares no history", "no commits to land", "v1, which is no branch", "no branch to land on")
	s.hasSubjects("Start")
}

func TestOnlyOneSiblingLandsAndTheOthersAreNamed(t *testing.T) {
	s := open(t, "")
	one := s.workerOf(models.Origin{Name: "fix-one", Base: "main", Group: "fix"}, "a", "1\n")
	two := s.workerOf(models.Origin{Name: "fix-two", Base: "main", Group: "fix"}, "b", "2\n")
	s.expect(s.plan("", one, two), "same task as fix-two", "same task as fix-one")
	siblings := s.expect(s.plan("", two), "Landed")[0].Siblings
	if len(siblings) != 1 || siblings[0].ID != one.ID {
		t.Errorf("got %+v", siblings)
	}
	testkit.Contains(t, fmt.Sprint(s.plan("", one).Targets()[0].Warnings), "fix-two, which has landed")
}

func TestWhatMovesDuringTheCheckIsNeverLandedUnchecked(t *testing.T) {
	s := open(t, noneBroken)
	a, b, c := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n"), s.worker("c", "c", "c\n")
	s.meanwhile = func() { s.commit(a.Worktree, "More", "a", "unseen\n") }
	s.expect(s.plan("", a, b), "a has changed since the landing began", "Landed b")
	s.meanwhile = func() { s.commit(s.root, "Mine", "mine", "m\n") }
	s.lands(c)
	s.hasSubjects("Start", "Add b", "Mine", "Add c")
	testkit.Equal(t, "the last tree checked", s.git("rev-parse", s.checked[len(s.checked)-1]+"^{tree}"), s.git("rev-parse", "main^{tree}"))
}

func TestACancelledLandingLandsNothingAndBlamesNobody(t *testing.T) {
	s := open(t, "sleep 60")
	a := s.worker("a", "a", "a\n")
	ctx, cancel := context.WithCancel(t.Context())
	s.meanwhile = cancel
	if _, err := s.Landings.Land(ctx, s.plan("", a), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	s.hasSubjects("Start")
	testkit.Equal(t, "the message", s.letter(a), "")
}

func TestLandingsAtOnceTakeTurns(t *testing.T) {
	s := open(t, noneBroken)
	shared := s.worker("shared", "s", "s\n")
	var all sync.WaitGroup
	var plans []models.Landing
	for _, name := range []string{"a", "b", "c"} {
		plans = append(plans, s.plan("", shared, s.worker(name, name, name+"\n")))
	}
	for _, plan := range plans {
		all.Go(func() {
			result, err := enginetest.In(s.Engine, s.root).Landings.Land(t.Context(), plan, nil)
			if err != nil || result.Outcomes[0].Commit == "" || result.Outcomes[1].Commit == "" {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
	all.Wait()
	testkit.Equal(t, "commits", s.git("rev-list", "--count", "main"), "5")
	s.hasStatus("")
}

func TestWorkersLandEachOnItsOwnBase(t *testing.T) {
	s := open(t, "")
	testkit.Remote(t, s.root)
	s.git("push", "-q", "origin", "main:dev")
	s.expect(s.plan("", s.workerOf(models.Origin{Name: "a", Base: "origin/dev"}, "a", "a\n"), s.worker("b", "b", "b\n")), "Landed a on dev", "Landed b on main")
	testkit.Equal(t, "dev", s.git("log", "--format=%s", "dev@{upstream}..dev"), "Add a")
	s.hasSubjects("Start", "Add b")
}

func TestTheRepositorysCommitRulesApply(t *testing.T) {
	s := open(t, "")
	s.configure("", "[commits]\ntypes = ['feat']\n")
	a, b := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n")
	s.commit(b.Worktree, "feat: have b", "b", "bb\n")
	s.expect(s.plan(models.Rebase, b), "subjects that break")
	testkit.Contains(t, s.letter(b), "Add b: write it as")
	plan := s.plan("", a, b)
	s.expect(plan, "a needs another commit message", "Landed b")
	plan = s.plan("", a)
	plan.Candidates[0].Message = "feat: have a"
	s.expect(plan, "Landed")
	s.hasSubjects("Start", "feat: have b", "feat: have a")
}

func TestWorkLandsInABareRepository(t *testing.T) {
	s := open(t, noneBroken)
	s.git("clone", "-q", "--bare", ".", s.root+".git")
	s.root += ".git"
	s.Engine = enginetest.In(s.Engine, s.root)
	s.expect(s.plan("", s.worker("a", "hooks/a", "a\n"), s.worker("b", ".claude/settings.json", "{}\n")), "Landed", "guarded")
	s.hasSubjects("Start", "Add a")
}

func TestAFailureIsShortAndOneThatIsReusedSaysSo(t *testing.T) {
	s := open(t, "test ! -e a || { seq 5000; false; }")
	a := s.worker("a", "a", "a\n")
	output := s.expect(s.plan("", a), "fails the check")[0].Output
	testkit.Equal(t, "the first line, and the warnings", fmt.Sprint(strings.Fields(output)[0], s.warnings), "…4921[]")
	s.expect(s.plan("", a), "fails the check")
	testkit.Contains(t, fmt.Sprint(s.warnings), "jig check --again a")
}

func TestThePlanSaysIfTheCheckWouldRunUnconfined(t *testing.T) {
	s := open(t, "true")
	a := s.worker("a", "a", "a\n")
	s.Workers.Manager.Sandbox = func(context.Context) (string, error) { return "", errors.New("bwrap: not found") }
	testkit.Contains(t, fmt.Sprint(s.plan("", a).Targets()[0].Warnings), "unconfined")
}

func TestCommitsThatCancelOutAreNotCalledLanded(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	s.commit(a.Worktree, "Take it back", "a", "")
	s.expect(s.plan("", a), "add up to no change")
}
