package work

import (
	"context"

	"jig/engine/work/land"
	"jig/engine/work/person"
	"jig/models"
)

// Landings puts workers' commits on their base. Only a person may use it.
type Landings struct {
	Workers *Workers
	Lander  land.Lander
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
	return ls.Lander.Land(ctx, plan, report)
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
