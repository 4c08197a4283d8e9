// Package template fills in the Handlebars texts that jig gives to agents. A
// repository can replace each of them.
//
// It reads Handlebars itself, and escapes nothing: a prompt is no page. The
// library, raymond, does work at package init, which every hook would pay for.
// The tests hold the two to the same output.
package template

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/assets"
)

// maxSize is the largest template that is read.
const maxSize = 16 << 10

// Render fills in the repository's template of that name. If there is none, or
// it is broken, the text comes from the built-in one; broken then says why.
// Check may refuse what a template gives.
func Render(checkout, name string, values any, check func(text string) error) (text string, broken error) {
	file := filepath.Join(checkout, ".jig", "templates", name)
	source, err := read(file)
	if err == nil {
		if text, err = fill(source, values); err == nil {
			err = check(text)
		}
	}
	if err == nil {
		return text, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		broken = fmt.Errorf("%s %w", file, err)
	}
	builtIn, _ := assets.Templates.ReadFile("templates/" + name)
	text, _ = fill(string(builtIn), values) // the tests fill in every built-in one
	return text, broken
}

func fill(source string, values any) (string, error) {
	var f filler
	nodes, err := parse(source)
	if err == nil {
		err = f.nodes(nodes, &scope{value: values})
	}
	if err != nil {
		return "", fmt.Errorf("is not valid Handlebars; mend or delete it: %w", err)
	}
	return strings.TrimSpace(f.out.String()), nil
}

func read(file string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return "", err
	}
	// Through a symlink, a repository could put any file of the user's in a prompt.
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", fmt.Errorf("must be an ordinary file of at most %d KiB", maxSize>>10)
	}
	data, err := os.ReadFile(file)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}
