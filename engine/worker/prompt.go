package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymerick/raymond"

	"jig/assets"
	"jig/models"
)

const preambleName = "spawn-preamble.hbs"

// prompt wraps the task in the repository's preamble, or else the built-in one.
func prompt(o models.Origin) (string, error) {
	if o.Task == "" || o.Agent == "" {
		return "", nil
	}
	file := filepath.Join(o.Repo.Checkout, ".jig", "templates", preambleName)
	template, err := readTemplate(file)
	if errors.Is(err, fs.ErrNotExist) {
		template, err = assets.SpawnPreamble, nil
	}
	if err != nil {
		return "", err
	}
	// SafeString switches off HTML escaping: a prompt is no page.
	text, err := raymond.Render(template, map[string]raymond.SafeString{
		"task": raymond.SafeString(o.Task), "name": raymond.SafeString(o.Name), "repo": raymond.SafeString(o.Repo.Name),
		"branch": raymond.SafeString(o.Branch), "base_branch": raymond.SafeString(o.Base),
	})
	if err != nil {
		return "", fmt.Errorf("%s is not valid Handlebars; mend or delete it: %w", file, err)
	}
	if !strings.Contains(text, o.Task) {
		return "", fmt.Errorf("%s leaves the task out; put {{task}} in it", file)
	}
	if text = strings.TrimSpace(text); strings.ContainsAny(text[:1], "!/") {
		text = messageStart + text
	}
	return text, nil
}

func readTemplate(file string) (string, error) {
	const limit = 16 << 10
	info, err := os.Lstat(file)
	if err != nil {
		return "", err
	}
	// Through a symlink, a repository could put any file of the user's in a prompt.
	if !info.Mode().IsRegular() || info.Size() > limit {
		return "", fmt.Errorf("%s must be an ordinary file of at most %d KiB", file, limit>>10)
	}
	data, err := os.ReadFile(file)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}
