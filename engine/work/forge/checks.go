package forge

import (
	"cmp"
	"slices"

	"jig/models"
)

const checksField = `tip:commits(last:1){nodes{commit{runs:statusCheckRollup{
page:contexts(first:%s,after:%s){pageInfo{hasNextPage endCursor} nodes{` + checkFields + `}}}}}}`

// checkFields selects a checkNode.
const checkFields = `
  ...on CheckRun{databaseId name conclusion detailsUrl url checkSuite{app{slug} workflowRun{event workflow{id}}}}
  ...on StatusContext{context state targetUrl}`

// checkNode is a CheckRun or a StatusContext.
type checkNode struct {
	DatabaseID                        int64
	Name, Conclusion, DetailsURL, URL string
	CheckSuite                        suite

	Context, State, TargetURL string
}

// suite tells apart jobs of one name in different workflows.
type suite struct {
	App         struct{ Slug string }
	WorkflowRun struct {
		Event    string
		Workflow struct{ ID string }
	}
}

// verdict reads the state of a rollup or a status, or the conclusion of a run,
// which is empty while it goes on.
func verdict(state string) models.Health {
	switch state {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return models.Healthy
	case "FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "STARTUP_FAILURE", "ACTION_REQUIRED":
		return models.Unhealthy
	default:
		return models.Unsettled
	}
}

// checks is nil unless something has failed, which a pending rollup can hide.
func (s *summary) checks() *detail {
	last := s.tip()
	contexts := last.Runs.Contexts
	failed := verdict(last.StatusCheckRollup.State) == models.Unhealthy
	for _, group := range slices.Concat(contexts.CheckRunCountsByState, contexts.StatusContextCountsByState) {
		failed = failed || group.Count > 0 && verdict(group.State) == models.Unhealthy
	}
	if !failed {
		return nil
	}
	return &detail{subject: "checks", field: checksField, size: 100, stamp: stampOf(s.HeadRefOid, last), digest: typed(judge)}
}

// judge overrules the rollup where it can see every run, since the rollup still
// counts a failed run that a later one has replaced.
func judge(nodes []checkNode, gap bool) findings {
	f := findings{checks: models.Healthy}
	for _, node := range latest(nodes) {
		switch verdict(cmp.Or(node.Conclusion, node.State)) {
		case models.Unhealthy:
			f.failures = append(f.failures, models.Check{
				Name: cmp.Or(node.Name, node.Context),
				URL:  cmp.Or(node.DetailsURL, node.URL, node.TargetURL),
			})
		case models.Unsettled:
			f.checks = models.Unsettled
		}
	}
	switch {
	case len(f.failures) > 0:
		f.checks = models.Unhealthy
	case gap, len(nodes) == 0:
		f.checks = ""
	}
	slices.SortStableFunc(f.failures, func(a, b models.Check) int { return cmp.Compare(a.Name, b.Name) })
	return f
}

// latest keeps the newest run of each check. It goes by id, since a queued run
// has no start time.
func latest(nodes []checkNode) []checkNode {
	type check struct {
		name, context string
		suite         suite
	}
	var kept []checkNode
	index := map[check]int{}
	for _, node := range nodes {
		key := check{node.Name, node.Context, node.CheckSuite}
		if i, ok := index[key]; !ok {
			index[key], kept = len(kept), append(kept, node)
		} else if node.DatabaseID >= kept[i].DatabaseID {
			kept[i] = node
		}
	}
	return kept
}
