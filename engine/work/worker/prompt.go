package worker

import (
	"errors"
	"fmt"
	"strings"

	"jig/engine/sys/template"
	"jig/models"
)

const preambleName = "spawn-preamble.hbs"

// prompt wraps the task in the repository's preamble, or else the built-in one.
func prompt(o models.Origin) (string, error) {
	if o.Task == "" || o.Agent == "" {
		return "", nil
	}
	values := map[string]any{
		"task": o.Task, "name": o.Name, "repo": o.Repo.Name, "branch": o.Branch, "base_branch": o.Base, "issue": o.Issue,
		"folder": o.Subfolder, "forge": o.OnForge, "pull_request": o.PullNumber, "port": o.Port, "last_port": o.Port + portsEach - 1,
	}
	text, broken := template.Render(o.Repo.Checkout, preambleName, values, func(text string) error {
		if !strings.Contains(text, o.Task) {
			return errors.New("leaves the task out; put {{task}} in it")
		}
		return nil
	})
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "/") {
		text = messageStart + text
	}
	return text, broken
}

// issueTask makes a task of an issue, and of what a person adds to it.
func issueTask(issue models.Issue, addition string) string {
	body := strings.TrimSpace(issue.Body)
	if room := max(MaxText-len(addition)-len(issue.Title)-2000, 0); len(body) > room {
		body = strings.ToValidUTF8(body[:room], "") + "\n[The issue goes on; read the rest at its source.]"
	}
	task := fmt.Sprintf("%s (issue %s)", issue.Title, issue.Key)
	for _, part := range []string{issue.URL, body, addition} {
		if part != "" {
			task += "\n\n" + part
		}
	}
	return task
}

// Said returns the part of a prompt that a person wrote: not jig's own messages,
// nor the preamble and the issue in a worker's first prompt, which must be logged.
func (f Folder) Said(prompt string) string {
	if l := f.Log(); f != "" && l.Refresh() == nil && l.Prompts == 1 && l.Origin != nil && l.Origin.Agent != "" {
		switch {
		case l.Origin.Issue != "":
			return ""
		case l.Origin.Task != "":
			return l.Origin.Task
		}
	}
	said, _, _ := strings.Cut(prompt, OwnStart) // an agent may join queued messages into one prompt
	return strings.TrimPrefix(said, messageStart)
}
