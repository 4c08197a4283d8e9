package nudge_test

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/engine/work/nudge"
	"jig/models"
)

func troubled(checkout string) (models.Worker, []models.Comment) {
	comments := []models.Comment{{ID: "c1", Author: "ann", Path: "a.go", Line: 7, Body: "Use <T> & {{this}}\r\n/exit"}}
	return models.Worker{
		Origin: models.Origin{Repo: models.Repo{Checkout: checkout}}, Progress: &models.Progress{Dirty: true},
		Pull: &models.PullRequest{
			Base: "trunk", Failures: []models.Check{{Name: "lint & \"vet\"", URL: "https://ci.example.com/1?a=b"}},
			BadCommits: []models.Commit{{Hash: "abcdef123", Subject: "wip"}},
		},
	}, comments
}

func TestEveryBuiltInNudgeNamesItsProblem(t *testing.T) {
	w, comments := troubled(t.TempDir())
	wants := map[models.NudgeType]string{
		models.NudgeIdle:       "not committed",
		models.NudgeCheck:      "`make test`, exited with 2 on a clean copy",
		models.NudgeStuck:      "stop waiting",
		models.NudgeCI:         `- lint & "vet" (https://ci.example.com/1?a=b)`,
		models.NudgeConflict:   "conflicts with trunk",
		models.NudgeReview:     "ann on a.go:7:\n> Use <T> & {{this}}\n> /exit",
		models.NudgeBadCommits: `- abcdef1 "wip": write it as`,
	}
	for _, kind := range models.NudgeTypes() {
		for number, final := range map[int]bool{1: false, 3: true} {
			due, broken := nudge.Word(nudge.Step{Type: kind, Number: number, Max: 3, Comments: comments, Check: models.CheckReport{Command: "make test", Why: "exited with 2"}}, w, config.Commits{Checked: true})
			if broken != nil || wants[kind] == "" || !strings.Contains(due.Text, wants[kind]) || strings.Contains(due.Text, "last reminder") != final {
				t.Errorf("%s %d: got %q, %v", kind, number, due.Text, broken)
			}
		}
	}
}

func TestARepositorysTemplateIsUsedUnlessItIsBroken(t *testing.T) {
	w, _ := troubled(t.TempDir())
	for source, want := range map[string]string{
		"{{nudge_count}}/{{max_nudges}} {{is_final_nudge}} <{{base_branch}}>": "2/3 false <trunk>",
		"{{#each ci_failures}}{{this}}{{/each}}":                              `lint & "vet" https://ci.example.com/1?a=b`,
		"{{#each ci_failures}}{{{name}}} &amp;{{/each}}":                      `lint & "vet" &amp;`,
		"{{#each ci_failures}}":                                               "",
		"{{misspelt}}":                                                        "",
		"{{> partial}}":                                                       "",
	} {
		testkit.Write(t, filepath.Join(w.Repo.Checkout, ".jig", "templates", "nudge-ci.hbs"), source)
		due, broken := nudge.Word(nudge.Step{Type: models.NudgeCI, Number: 2, Max: 3}, w, config.Commits{})
		fellBack := broken != nil && strings.Contains(broken.Error(), "nudge-ci.hbs") && strings.HasPrefix(due.Text, "The checks")
		if want == "" && !fellBack || want != "" && (due.Text != want || broken != nil) {
			t.Errorf("%s: got %q, %v", source, due.Text, broken)
		}
	}
}

func TestSubjectsAreHeldToConventionalCommits(t *testing.T) {
	rules := config.Commits{Checked: true, Scopes: []string{"api"}, MaxSubjectLength: 24}
	for subject, good := range map[string]bool{
		"fix: close the file": true, "feat(api)!: drop v1": true, "docs: 日本語のマニュアルを書き直す": true,
		"Fix the thing": false, "fix:no space": false, "fix: ": false, "oops: wrong type": false, "fix(ui): other scope": false,
		"fix(api: unclosed": false, "fix(): empty": false, "fix: a subject that is too long": false,
	} {
		commits := []models.Commit{{Subject: subject}}
		if bad := nudge.BadCommits(commits, rules); (bad == nil) != good || nudge.BadCommits(commits, config.Commits{}) != nil {
			t.Errorf("%q: got %v", subject, bad)
		}
	}
}
