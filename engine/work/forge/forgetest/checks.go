package forgetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// check is a check run, or with no workflow a commit status.
type check struct {
	id                    int
	workflow, name, state string
}

// RunCheck adds a run to the last commit, beside any earlier run of that name.
// The conclusion is one of GitHub's, or empty for a run that goes on, which the
// next run of that name replaces.
func (p *Pull) RunCheck(workflow, name, conclusion string) *Pull {
	return p.quietly(func() {
		p.checks = slices.DeleteFunc(p.checks, func(c check) bool {
			return c.workflow == workflow && c.name == name && (c.state == "" || workflow == "")
		})
		p.checks = append(p.checks, check{p.repo.server.nextSerial(), workflow, name, conclusion})
	})
}

// FailCheck adds a failed run.
func (p *Pull) FailCheck(name string) *Pull { return p.RunCheck("CI", name, "FAILURE") }

// PassCheck adds a successful run.
func (p *Pull) PassCheck(name string) *Pull { return p.RunCheck("CI", name, "SUCCESS") }

// StartCheck adds a run that has not finished.
func (p *Pull) StartCheck(name string) *Pull { return p.RunCheck("CI", name, "") }

// SetStatus sets a commit status to SUCCESS, PENDING, FAILURE or ERROR.
func (p *Pull) SetStatus(context, state string) *Pull { return p.RunCheck("", context, state) }

// renderRollup counts replaced runs in the state, which is the harder case for a client.
func (p *Pull) renderRollup() object {
	state, runs, statuses := "SUCCESS", map[string]int{}, map[string]int{}
	for _, c := range p.checks {
		switch c.state {
		case "SUCCESS", "NEUTRAL", "SKIPPED":
		case "", "PENDING", "EXPECTED":
			if state == "SUCCESS" {
				state = "PENDING"
			}
		default:
			state = "FAILURE"
		}
		if c.workflow == "" {
			statuses[c.state]++
		} else {
			runs[cmp.Or(c.state, "IN_PROGRESS")]++
		}
	}
	return object{"state": state, "contexts": func(args arguments) any {
		page := connection(p.repo.server, args, p.checks, p.renderCheck)
		page["checkRunCountsByState"], page["statusContextCountsByState"] = counts(runs), counts(statuses)
		return page
	}}
}

func counts(byState map[string]int) []object {
	var list []object
	for _, state := range slices.Sorted(maps.Keys(byState)) {
		list = append(list, object{"state": state, "count": byState[state]})
	}
	return list
}

func (p *Pull) renderCheck(c check) object {
	id, link := fmt.Sprint("check-", c.id), fmt.Sprintf("%s/runs/%d", p.repo.URL(), c.id)
	if c.workflow == "" {
		return object{"__typename": "StatusContext", "id": id, "context": c.name, "state": c.state, "targetUrl": link}
	}
	run := object{
		// Real ids have outgrown the schema's 32-bit Int.
		"__typename": "CheckRun", "id": id, "databaseId": 1<<35 + int64(c.id),
		"name": c.name, "conclusion": nil, "detailsUrl": link, "url": link,
		"checkSuite": object{
			"app":         object{"slug": "github-actions"},
			"workflowRun": object{"event": "pull_request", "workflow": object{"id": "workflow-" + c.workflow}},
		},
	}
	if c.state != "" {
		run["conclusion"] = c.state
	}
	if kind, hidden := p.repo.server.broken["CheckRun.conclusion"]; hidden {
		run["id"] = problem{Type: kind, Message: "Resource not accessible by personal access token"}
		run["name"] = run["id"]
	}
	return run
}
