package nudge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/template"
	"jig/models"
)

// A nudge names this many checks, comments or commits at most, and this much of
// a comment. Comments that are left out come with the next.
const (
	maxItems = 20
	maxQuote = 2000
	maxText  = 64 << 10
)

// Due is a nudge that is ready to be typed.
type Due struct {
	Type models.NudgeType
	Text string
	// Comments holds the ids of the feedback in it, or the tree whose check failed.
	Comments []string
}

type values struct {
	Count      int       `handlebars:"nudge_count"`
	Max        int       `handlebars:"max_nudges"`
	Final      bool      `handlebars:"is_final_nudge"`
	HasChanges bool      `handlebars:"has_changes"`
	Base       string    `handlebars:"base_branch"`
	Failures   []failure `handlebars:"ci_failures"`
	Comments   []comment `handlebars:"comments"`
	BadCommits []commit  `handlebars:"bad_commits"`
	Command    string    `handlebars:"check_command"`
	Failure    string    `handlebars:"check_failure"`
	Output     string    `handlebars:"check_output"`
}

// Each item has fields for a template to pick from, and a text for {{this}}.
type (
	failure struct {
		Name string
		URL  string `handlebars:"url"`
	}
	comment struct {
		Author, Path, Body, Quote string
		Line                      int
		URL                       string `handlebars:"url"`
	}
	commit struct{ Hash, Subject, Problem string }
)

func (f failure) String() string { return strings.TrimSpace(f.Name + " " + f.URL) }
func (c comment) String() string { return c.Author + ": " + c.Body }
func (c commit) String() string  { return c.Hash + " " + c.Subject }

// Word writes the nudge for a step. If the repository's template is broken, the
// built-in one is used, and broken says why.
func Word(step Step, w models.Worker, rules config.Commits) (due Due, broken error) {
	pr := cmp.Or(w.Pull, &models.PullRequest{})
	v := values{
		Count: step.Number, Max: step.Max, Final: step.Number == step.Max,
		HasChanges: w.Progress != nil && w.Progress.Dirty, Base: cmp.Or(pr.Base, w.Base),
	}
	for _, f := range first(pr.Failures) {
		v.Failures = append(v.Failures, failure{oneLine(f.Name), oneLine(f.URL)})
	}
	for _, c := range first(pr.BadCommits) {
		v.BadCommits = append(v.BadCommits, commit{fmt.Sprintf("%.7s", c.Hash), oneLine(c.Subject), problemWith(c.Subject, rules)})
	}
	for _, c := range first(step.Comments) {
		body := strings.TrimSpace(strings.ReplaceAll(fmt.Sprintf("%.*s", maxQuote, c.Body), "\r", ""))
		quote := "> " + strings.ReplaceAll(body, "\n", "\n> ")
		v.Comments = append(v.Comments, comment{c.Author, oneLine(c.Path), body, quote, c.Line, c.URL})
		if step.Type == models.NudgeReview {
			due.Comments = append(due.Comments, c.ID)
		}
	}
	if step.Type == models.NudgeCheck {
		v.Command, v.Failure, v.Output = oneLine(step.Check.Command), cmp.Or(step.Check.Why, "failed"), quoteEnd(step.Check.Output)
		due.Comments = []string{step.Check.Tree}
	}
	due.Type = step.Type
	due.Text, broken = template.Render(w.Repo.Checkout, "nudge-"+string(step.Type)+".hbs", v, func(text string) error {
		if text == "" || len(text) > maxText {
			return errors.New("gives no text, or over 64 KiB; mend or delete it")
		}
		return nil
	})
	return due, broken
}

// quoteEnd marks the last lines of a check's output as a quotation.
func quoteEnd(output string) string {
	const mostLines, mostCharacters = 100, 8000
	if output = strings.TrimSpace(output); output == "" {
		return ""
	}
	lines := strings.Split(chars.ClipStart(output, mostCharacters), "\n")
	return "> " + strings.Join(lines[max(0, len(lines)-mostLines):], "\n> ")
}

// CheckLetter is the key of the letter in which a person sends a tree's failed check.
func CheckLetter(tree string) string { return fmt.Sprintf("check-of-%.12s", tree) }

func first[T any](items []T) []T { return items[:min(len(items), maxItems)] }

func oneLine(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
