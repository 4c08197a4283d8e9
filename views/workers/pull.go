package workers

import (
	"fmt"

	"jig/models"
	"jig/views/ui"
)

// pullContent shows what stands between a worker's pull request and its merge.
func pullContent(w models.Worker) content {
	return func(t *ui.Theme, size ui.Size) []string {
		pr, width := w.Pull, size.Width
		switch {
		case pr == nil && w.Doubt != "":
			return t.Empty(size, "jig cannot tell whether it has a pull request.", w.Doubt)
		case pr == nil:
			return t.Empty(size, "No pull request yet.", "Once the agent opens one on GitHub, its checks and comments show here.")
		}
		head := ui.Prose(t.Bold, fmt.Sprintf("#%d %s", pr.Number, pr.Title), width)
		head = append(head, ui.Prose(t.Dim, fmt.Sprintf("%s · into %s · %s", pr.State, pr.Base, pr.URL), width)...)
		if w.Doubt != "" {
			head = append(head, t.Warnings([]string{"This may be stale: " + w.Doubt}, width)...)
		}
		if pr.State.Ended() {
			return head
		}
		return ui.Paragraphs(head, pullHealth(t, *pr, width), pullComments(t, pr.Comments, width))
	}
}

func pullHealth(t *ui.Theme, pr models.PullRequest, width int) (lines []string) {
	verdict := func(health models.Health, good, pending, bad string) {
		switch health {
		case models.Healthy:
			lines = append(lines, t.Good.Paint("✓ ")+good)
		case models.Unhealthy:
			lines = append(lines, t.Bad.Paint("✗ "+bad))
		default:
			lines = append(lines, t.Dim.Paint("◌ "+pending))
		}
	}
	item := func(name, more string) {
		lines = append(lines, ui.Hang("  ", append(ui.Prose(t.Plain, name, width-2), ui.Prose(t.Dim, more, width-2)...))...)
	}
	pending := map[bool]string{true: "No checks", false: "Checks are running"}[pr.Checks == models.Unchecked]
	verdict(pr.Checks, "Checks pass", pending, "Checks fail")
	for _, check := range pr.Failures {
		item(check.Name, check.URL)
	}
	verdict(pr.Merges, "No conflicts", "Conflicts are not known yet", "It has conflicts")
	if len(pr.BadCommits) > 0 {
		verdict(models.Unhealthy, "", "", "Subjects break the rules")
	}
	for _, c := range pr.BadCommits {
		item(c.Subject, fmt.Sprintf("%.7s", c.Hash))
	}
	return lines
}

func pullComments(t *ui.Theme, comments []models.Comment, width int) (lines []string) {
	for _, c := range comments {
		who := c.Author
		if c.Path != "" {
			who = fmt.Sprintf("%s on %s:%d", c.Author, c.Path, c.Line)
		}
		lines = ui.Paragraphs(lines, append(ui.Prose(t.Warn, who, width), ui.Hang("  ", ui.Prose(t.Plain, c.Body, width-2))...))
	}
	return lines
}
