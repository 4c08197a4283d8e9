package nudge

import (
	"strings"

	"jig/config"
)

// MessageProblem says how a commit's message breaks the rules, or is "" if it keeps them or there are none.
func MessageProblem(message string, rules config.Commits) string {
	if !rules.Checked {
		return ""
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return problemWith(subject, rules)
}
