package work

import (
	"context"
	"time"

	"jig/engine/work/land"
	"jig/engine/work/person"
	"jig/models"
)

// Landings puts workers' commits on their base. Only a person may use it.
type Landings struct {
	Workers *Workers
	Lander  land.Lander
	Marks   Marks
}

// Marks reads and marks a worker's change, wherever it runs.
type Marks interface {
	Load(ctx context.Context, id string, scope models.ReviewScope) (models.ReviewDiff, error)
	Mark(ctx context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error)
}

// Plan says what landing these workers, in this order, would do. With no strategy, the configured one holds.
func (ls *Landings) Plan(ctx context.Context, ids []string, strategy models.Strategy) (models.Landing, error) {
	if err := person.Only(ls.Workers.Dirs); err != nil {
		return models.Landing{}, err
	}
	return ls.Lander.Plan(ctx, ids, strategy)
}

// Land carries out a plan. An error is about a whole branch, and comes beside the outcomes.
func (ls *Landings) Land(ctx context.Context, plan models.Landing, report models.Reporter) (models.LandResult, error) {
	if err := person.Only(ls.Workers.Dirs); err != nil {
		return models.LandResult{}, err
	}
	ls.Workers.changes.RLock()
	defer ls.Workers.changes.RUnlock()
	result, err := ls.Lander.Land(ctx, plan, report)
	for i, o := range result.Outcomes {
		if o.Commit != "" && plan.Candidates[i].Unread() != "" {
			ls.markLanded(context.WithoutCancel(ctx), plan.Candidates[i])
		}
	}
	return result, err
}

// markLanded counts as read what a person has landed unread. The next landing
// then asks about exactly what it brings, even if that only undoes some of this one.
func (ls *Landings) markLanded(ctx context.Context, c models.Candidate) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	d, err := ls.Marks.Load(ctx, c.ID, models.ReviewScope{Kind: models.Unread})
	if err != nil || d.Change.Tree != c.Change.Tree {
		return
	}
	var all []models.Spot
	for i := range d.Files {
		all = append(all, models.Spot{File: i, Hunk: models.WholeFile})
	}
	_, _ = ls.Marks.Mark(ctx, d, all, true) // the work has landed all the same
}

// Commit commits what a candidate has left uncommitted, if its files are still as the plan saw them.
func (ls *Landings) Commit(ctx context.Context, c models.Candidate, message string, report models.Reporter) error {
	if err := person.Only(ls.Workers.Dirs); err != nil {
		return err
	}
	ls.Workers.changes.RLock()
	defer ls.Workers.changes.RUnlock()
	return ls.Lander.CommitChanges(ctx, c, message, report)
}

// MessageProblem says why a message cannot be that of a commit in a repository, or is "" if it can.
func (ls *Landings) MessageProblem(repo models.Repo, message string) string {
	return ls.Lander.MessageProblem(repo, message)
}
