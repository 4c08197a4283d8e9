package forge

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestAPullRequestIsFollowedFromDraftToMerge(t *testing.T) {
	w := newWorld(t)
	testkit.Equal(t, "before it is opened", w.number(Branch{Name: "work"}), 0)
	p := w.remote.OpenDraft("work", "a1").Into("trunk")
	testkit.Equal(t, "draft", *w.pull(), models.PullRequest{
		Number: 1, URL: p.URL(), Title: "Work on work", State: models.PullDraft, Head: "a1", Base: "trunk",
		Checks: models.Unchecked, Merges: models.Healthy, Commits: []models.Commit{{Hash: "a1", Subject: "feat: start"}},
	})
	p.SetMergeable("UNKNOWN")
	testkit.Equal(t, "still computed", w.pull().Merges, models.Unsettled)
	p.Conflict()
	testkit.Equal(t, "conflict", w.pull().Merges, models.Unhealthy)
	p.MarkReady()
	testkit.Equal(t, "ready", w.pull().State, models.PullReady)
	p.Close()
	testkit.Equal(t, "closed", w.pull().State, models.PullClosed)
	p.Reopen().Push("b2", "fix: it").Merge()
	testkit.Equal(t, "merged", w.pull().State, models.PullMerged)
	testkit.Equal(t, "merged head", w.pull().Head, "b2")
}

func TestOnlyTheWorkersOwnPullRequestCounts(t *testing.T) {
	w := newWorld(t)
	w.pass(400 * time.Millisecond)
	branch := Branch{Name: "work", Since: w.now()}
	old := w.remote.OpenDraft("work", "a").CreatedAt(w.now().Add(-time.Hour)).Merge()
	w.remote.OpenDraft("work", "b").FromFork("stranger")
	w.remote.OpenDraft("work", "c").FromFork("")
	w.remote.OpenDraft("work-2", "d")
	testkit.Equal(t, "old, forks and another branch", w.number(branch), 0)
	testkit.Equal(t, "no branch", w.number(Branch{}), 0)

	own := w.remote.OpenDraft("work", "e").Close()
	testkit.Equal(t, "finished within the worker's first second", w.number(branch), own.Number)
	old.Reopen()
	testkit.Equal(t, "open before finished", w.number(branch), old.Number)
	branch.Number = own.Number
	testkit.Equal(t, "pinned", w.number(branch), own.Number)
}

func TestACheckoutOfAForkOwnsOnlyWhatComesFromThatFork(t *testing.T) {
	w := newWorld(t)
	w.repo.HeadOwner, w.repo.Remote = "Me", "upstream"
	own := w.remote.OpenDraft("work", "a").FromFork("me")
	w.remote.OpenDraft("work", "b")
	w.remote.OpenDraft("work", "c").FromFork("stranger")
	testkit.Equal(t, "number", w.pull().Number, own.Number)
}

func TestACrowdedBranchNameIsSearchedOnlyWhenItChanges(t *testing.T) {
	w := newWorld(t)
	own := w.remote.OpenDraft("work", "a").CreatedAt(w.now().Add(-time.Hour)).Close()
	crowd := func() {
		for i := range 120 {
			w.remote.OpenDraft("work", "b").FromFork(fmt.Sprint("stranger", i))
		}
	}
	crowd()
	branch := Branch{Name: "work", Since: w.now()}
	testkit.Equal(t, "first", w.requests(func() { testkit.Equal(t, "number", w.number(branch), 0) }), 3)
	testkit.Equal(t, "unchanged", w.requests(func() { testkit.Equal(t, "number", w.number(branch), 0) }), 1)
	own.Reopen()
	testkit.Equal(t, "reopened", w.number(branch), own.Number)
	crowd()
	testkit.Equal(t, "buried", w.number(branch), own.Number)
}

func TestABranchNameIsOnlyEverAValue(t *testing.T) {
	w := newWorld(t)
	const name = `team/"日本語"){%s}$v0`
	w.remote.OpenDraft(name, "a")
	testkit.Equal(t, "number", w.number(Branch{Name: name}), 1)
}

func TestAQuietTickIsOneCheapRequestForARepository(t *testing.T) {
	for _, c := range []struct {
		workers int
		pinned  bool
		points  int
	}{{10, true, 1}, {10, false, 2}, {50, true, 2}, {50, false, 11}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			w := newWorld(t)
			branches := make([]Branch, c.workers)
			for i := range branches {
				branches[i].Name = fmt.Sprint("work-", i)
				p := w.remote.OpenDraft(branches[i].Name, "a").FailCheck(branches[i].Name).RequestChanges("ann", "no")
				p.Comment("ann", "a.go", 1, "why")
				if c.pinned {
					branches[i].Number = p.Number
				}
			}
			tick := func() {
				for i, found := range w.forge.PullRequests(t.Context(), w.repo, branches) {
					testkit.Must(t, found.Err)
					testkit.Equal(t, "failures", failures(found.PR), branches[i].Name)
					testkit.Equal(t, "comments", bodies(found.PR), "why, no")
					found.PR.Comments[0].Body = "changed by the caller"
				}
			}
			tick()
			w.pass(time.Hour)
			before := w.server.Points()
			testkit.Equal(t, "requests", w.requests(tick), 1)
			testkit.Equal(t, "points", w.server.Points()-before, c.points)
			testkit.Equal(t, "programs", len(w.ran), 1)
		})
	}
}

func TestAnyNumberOfBranchesIsAnsweredInOrder(t *testing.T) {
	w := newWorld(t)
	testkit.Equal(t, "requests for none", w.requests(func() { w.forge.PullRequests(t.Context(), w.repo, nil) }), 0)
	var branches []Branch
	for i := range 120 {
		branches = append(branches, Branch{Name: fmt.Sprint("work-", i)})
		w.remote.OpenDraft(branches[i].Name, "a")
	}
	var ticks sync.WaitGroup
	for range 3 {
		ticks.Go(func() {
			for i, found := range w.forge.PullRequests(t.Context(), w.repo, branches) {
				if found.PR == nil || found.PR.Number != i+1 {
					t.Errorf("branch %d: %+v", i, found)
				}
			}
		})
	}
	ticks.Wait()
	testkit.Equal(t, "programs", len(w.ran), 1)
}
