package worker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestTheTaskStaysTextInsideAnyPreamble(t *testing.T) {
	const task = `!Fix <b> & "{{name}}"`
	origin := models.Origin{Name: "api", Agent: "some", Task: task, Repo: models.Repo{Checkout: t.TempDir()}}
	file := filepath.Join(origin.Repo.Checkout, ".jig", "templates", preambleName)
	if got, err := prompt(origin); err != nil || !strings.HasSuffix(got, task) || !strings.Contains(got, `"api"`) {
		t.Errorf("built in: got %q, %v", got, err)
	}
	for template, want := range map[string]string{
		"\ufeff{{name}}:\r\n{{task}}\r\n": "api:\n" + task,
		"{{task}}":                        "Message: " + task,
		"{{tsak}}":                        "leaves the task out",
		"{{#if task}":                     "not valid Handlebars",
	} {
		testkit.Write(t, file, template)
		if got, err := prompt(origin); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %q", template, got, err, want)
		}
	}
	testkit.Must(t, os.Remove(file))
	testkit.Must(t, os.Symlink("/etc/hostname", file))
	if _, err := prompt(origin); err == nil || !strings.Contains(err.Error(), "ordinary file") {
		t.Errorf("a symlink was read: %v", err)
	}
}

func TestThePreambleSpeaksOnlyOfWhatTheWorkerHas(t *testing.T) {
	for want, o := range map[string]models.Origin{
		"":                  {},
		"gh pr create":      {OnForge: true},
		"pull request #7":   {OnForge: true, PullNumber: 7},
		"20010 to 20019":    {Port: 20010},
		"folder apps/web, ": {Subfolder: "apps/web"},
	} {
		o.Agent, o.Task, o.Repo.Checkout = "some", "Fix it", t.TempDir()
		text, err := prompt(o)
		testkit.Must(t, err)
		testkit.Contains(t, text, want, ".\n\nYour task:\n\nFix it")
		testkit.Equal(t, "speaks of pull requests", strings.Contains(text, "pull request"), o.OnForge)
		testkit.Equal(t, "speaks of ports", strings.Contains(text, "JIG_PORT"), o.Port != 0)
	}
}
