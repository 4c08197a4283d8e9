package nudge

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jig/config"
	"jig/models"
)

// BadCommits returns the commits whose subjects break the rules, if there are rules.
func BadCommits(commits []models.Commit, rules config.Commits) (bad []models.Commit) {
	for _, c := range commits {
		if rules.Checked && problemWith(c.Subject, rules) != "" {
			bad = append(bad, c)
		}
	}
	return bad
}

// problemWith holds a subject to "type(scope)!: description".
func problemWith(subject string, rules config.Commits) string {
	types := rules.Types
	if len(types) == 0 {
		types = strings.Fields("build chore ci docs feat fix perf refactor revert style test")
	}
	head, description, _ := strings.Cut(subject, ": ")
	kind, rest, scoped := strings.Cut(strings.TrimSuffix(head, "!"), "(")
	scope, closed := strings.CutSuffix(rest, ")")
	switch {
	case strings.TrimSpace(description) == "" || scoped && (!closed || scope == ""):
		return `write it as "type(scope): description", where the scope is optional`
	case !slices.Contains(types, kind):
		return "the type must be one of " + strings.Join(types, ", ")
	case scoped && len(rules.Scopes) > 0 && !slices.Contains(rules.Scopes, scope):
		return "the scope must be one of " + strings.Join(rules.Scopes, ", ")
	case rules.MaxSubjectLength > 0 && utf8.RuneCountInString(subject) > rules.MaxSubjectLength:
		return fmt.Sprintf("it can have %d characters", rules.MaxSubjectLength)
	}
	return ""
}
