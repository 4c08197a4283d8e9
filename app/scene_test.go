package app

import (
	"time"

	"jig/models"
)

func worker(name string, state models.State, since time.Duration, commits int, task string) models.Worker {
	return models.Worker{
		ID: name, RepoLabel: "shop", State: state, AgentState: state, Since: noon.Add(-since), Created: noon.Add(-12 * time.Minute),
		Origin:   models.Origin{Name: name, Repo: shop, Base: "origin/main", Agent: "claude", Task: task},
		Progress: &models.Progress{Commits: commits, Dirty: state == models.Running},
	}
}

func shellRequest(who, action, command string, since time.Duration) models.Request {
	return models.Request{
		ID: who + "-1", WorkerID: who, Who: who, Agent: "claude", Repo: shop, Since: noon.Add(-since),
		Tool: models.ToolBash, Subject: command, Approval: models.Review,
		Asks: []models.Finding{{
			Decision: models.Ask, Action: action, Environment: "external", Effect: models.Write, Origin: "default table",
			Part: command, Reason: "`" + command + "` is an external write",
			Grant: &models.Grant{Action: action}, Always: &models.Rule{Command: command},
		}},
	}
}

func questionRequest() models.Request {
	return models.Request{
		ID: "migrate-1", WorkerID: "migrate", Who: "migrate", Agent: "claude", Repo: shop, Since: noon.Add(-5 * time.Second),
		Tool: models.ToolQuestion, Approval: models.Form,
		Questions: []models.Question{
			{Text: "Which tables should move first?", Header: "Order", Multi: true, Options: []models.Option{
				{Label: "orders", Description: "The largest, and written all day"}, {Label: "users"},
			}},
			{Text: "Lock them meanwhile?", Options: []models.Option{{Label: "Yes"}, {Label: "No"}}},
		},
	}
}

func busyDay() models.Snapshot {
	ended := worker("old-spike", models.Exited, time.Hour, 1, "Try the new driver")
	ended.Note = "exit code 1"
	draft := worker("error-pages", models.Draft, time.Minute, 5, "Friendlier error pages (issue ENG-126)")
	draft.AgentState, draft.Issue, draft.Pull = models.Idle, "ENG-126", &models.PullRequest{
		Number: 43, Title: "Friendlier error pages", URL: "https://example.com/acme/shop/pull/43", State: models.PullDraft, Base: "main",
		Checks: models.Unhealthy, Merges: models.Healthy, Failures: []models.Check{{Name: "unit tests", URL: "https://example.com/runs/7"}},
		Comments: []models.Comment{{Author: "reviewer", Path: "errors.go", Line: 12, Body: "This hides the request id."}},
	}
	day := models.Snapshot{
		Daemon: 7,
		Workers: []models.Worker{
			worker("jwt-auth", models.Asking, 40*time.Second, 2, "Protect the API with JWTs"),
			worker("migrate", models.Asking, 5*time.Second, 1, "Move to the new schema"),
			worker("pagination", models.Stalled, 6*time.Minute, 0, "Paginate GET /orders"),
			worker("日本語-docs", models.Idle, 3*time.Minute, 5, "マニュアルを翻訳する"),
			worker("test-coverage", models.Running, time.Minute, 3, "Raise the coverage of the handlers"),
			draft, ended,
		},
		Requests: []models.Request{shellRequest("jwt-auth", "git push", "git push -u origin jwt-auth", 40*time.Second), questionRequest()},
	}
	all := day.Workers
	all[0].Doing, all[0].Change.Lines = "git push -u origin jwt-auth", models.Lines{Added: 129, Removed: 3}
	all[1].Doing, all[4].Doing = "Which tables should move first?", "go test ./handlers"
	all[3].Turn = models.Turn{Turns: 1, Ending: models.EndedQuestion, Said: "The manual is translated. Shall I do the API's pages too?"}
	all[3].Spend = models.Spend{Usage: models.Usage{Model: "claude-opus", Input: 1200, Output: 9400, CacheRead: 310_000}, Context: 82_000, Window: 200_000}
	return day
}

func pushPreview() models.Preview {
	return models.Preview{
		Summary: "push 2 commits to origin", Fingerprint: "seen",
		Facts: []models.Fact{{Label: "Remote", Value: "git@example.com:acme/shop.git"}, {Label: "Branch", Value: "jwt-auth -> jwt-auth (new branch)"}},
		Commits: []models.Commit{
			{Hash: "a1f3c20bb", Subject: "Verify token expiry", Added: 41, Removed: 3},
			{Hash: "9be77d1aa", Subject: "Add the JWT middleware", Added: 88},
		},
		Diff: "diff --git a/server.go b/server.go\nindex 1..2 100644\n--- a/server.go\n+++ b/server.go\n@@ -7,3 +7,3 @@\n" +
			" \tmux.HandleFunc(\"GET /orders\", listOrders)\n-\treturn mux\n+\treturn requireToken(mux)\n }\n",
	}
}

func agentScreen() []string {
	return []string{"", "\x1b[32m●\x1b[m I'll add the missing cases to the table.", "", "", "", "● Bash(go test ./...)", "  ⎿  ok  shop  0.41s", "", "❯ ", "", ""}
}
