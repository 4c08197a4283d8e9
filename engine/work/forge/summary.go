package forge

import (
	"strings"
	"time"

	"jig/models"
)

// A summary is asked for at every tick. It nests no connection in a long one,
// so it costs four fetches, and holds just enough to tell which details changed.
//
// The check runs have a rollup of their own: a token that may not read them
// turns the whole rollup around them to null.
const summaryFragment = `fragment Summary on PullRequest{
...Identity url title isDraft headRefOid baseRefName mergeable totalCommentsCount author{login}
tip:commits(last:1){totalCount nodes{commit{
  statusCheckRollup{state}
  runs:statusCheckRollup{contexts(first:100){totalCount
    checkRunCountsByState{state count} statusContextCountsByState{state count}
    nodes{...on CheckRun{id conclusion} ...on StatusContext{id state}}}}}}}
reviewThreads(last:100){totalCount nodes{isResolved isOutdated}}
latestOpinionatedReviews(last:100){totalCount nodes{id state}}}`

const identityFragment = `fragment Identity on PullRequest{
number state createdAt updatedAt isCrossRepository headRepositoryOwner{login}}`

// actor is the zero value for a deleted account.
type actor struct{ Login string }

// identity is what decides whether a pull request is a worker's.
type identity struct {
	Number               int
	State                string
	CreatedAt, UpdatedAt time.Time
	IsCrossRepository    bool
	HeadRepositoryOwner  actor
}

type summary struct {
	identity
	URL, Title, HeadRefOid, BaseRefName, Mergeable string

	IsDraft                  bool
	TotalCommentsCount       int
	Author                   actor
	Tip                      Page[struct{ Commit tip }]
	ReviewThreads            Page[struct{ IsResolved, IsOutdated bool }]
	LatestOpinionatedReviews Page[struct{ ID, State string }]
}

type tip struct {
	// State is empty for a commit with no checks.
	StatusCheckRollup struct{ State string }
	Runs              struct {
		Contexts struct {
			Page[struct{ ID, Conclusion, State string }]
			CheckRunCountsByState, StatusContextCountsByState []struct {
				State string
				Count int
			}
		}
	}
}

// hiddenRuns reports the refusal that a fine-grained token gets for check runs.
func hiddenRuns(f *Fault) bool { return f.Type == "FORBIDDEN" && f.step("runs") > 0 }

func (i identity) open() bool { return i.State == "OPEN" }

func (i identity) whole() bool {
	return i.Number > 0 && (i.open() || i.State == "MERGED" || i.State == "CLOSED")
}

// pushedFrom reports whether the pull request's branch lives where the
// checkout pushes.
func (i identity) pushedFrom(repo Repo) bool {
	oneOwner := repo.HeadOwner == "" || strings.EqualFold(repo.HeadOwner, repo.Owner)
	if !i.IsCrossRepository {
		// No login is compared, since a remote may still use a former owner's name.
		return oneOwner
	}
	forked := !oneOwner || repo.Remote == "upstream"
	return forked && repo.HeadOwner != "" && strings.EqualFold(i.HeadRepositoryOwner.Login, repo.HeadOwner)
}

// choose returns the index of the worker's pull request, or -1: an open one
// before a finished one, then the newest.
func choose(repo Repo, branch Branch, found []identity) (int, error) {
	// GitHub's times have whole seconds.
	since, best := branch.Since.Truncate(time.Second), -1
	for n, i := range found {
		switch {
		case !i.whole():
			return -1, ErrPartial
		case !i.pushedFrom(repo), !i.open() && i.CreatedAt.Before(since):
		case best < 0, i.open() && !found[best].open(), i.open() == found[best].open() && i.Number > found[best].Number:
			best = n
		}
	}
	return best, nil
}

func (s *summary) tip() tip {
	if len(s.Tip.Nodes) == 0 {
		return tip{}
	}
	return s.Tip.Nodes[0].Commit
}

// outline is the pull request without its details.
func (s *summary) outline() *models.PullRequest {
	pr := &models.PullRequest{
		Number: s.Number, URL: s.URL, Title: s.Title, State: models.PullReady,
		Head: s.HeadRefOid, Base: s.BaseRefName, Checks: models.Unchecked, Merges: models.Unsettled,
	}
	switch {
	case s.State == "MERGED":
		pr.State = models.PullMerged
	case s.State == "CLOSED":
		pr.State = models.PullClosed
	case s.IsDraft:
		pr.State = models.PullDraft
	}
	switch {
	case s.Mergeable == "MERGEABLE", pr.State.Ended():
		pr.Merges = models.Healthy
	case s.Mergeable == "CONFLICTING":
		pr.Merges = models.Unhealthy
	}
	for _, t := range s.ReviewThreads.Nodes {
		if !t.IsResolved && !t.IsOutdated {
			pr.Threads++
		}
	}
	if state := s.tip().StatusCheckRollup.State; state != "" {
		pr.Checks = verdict(state)
	}
	return pr
}
